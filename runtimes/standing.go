package runtimes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/rules"
	"github.com/paddock-app/paddock/internal/suggest"
)

// ProjectRules holds the rules that the user granted for every session of a project.
type ProjectRules interface {
	// Rules is called for each request, so that a revoked rule ends at once.
	Rules(ctx context.Context) ([]string, error)
	Grant(ctx context.Context, rule string) error
}

// action describes a request as rules see it.
func (r *Run) action(request PermissionRequest) rules.Action {
	action := rules.Action{
		Tool: request.ToolName, Command: request.Command, CommandDir: request.Dir, Paths: request.Paths,
		Target:  request.Target,
		Folders: rules.Folders{Dir: r.request.Dir, Extra: r.request.ExtraDirs, Home: proc.Home(r.request.Environ)},
	}
	if rules.Family(request.ToolName) == rules.Fetch {
		// By its exact key: a struct would also take "URL", which the agent does not fetch.
		var input map[string]any
		_ = json.Unmarshal(request.Input, &input)
		fetched, _ := input["url"].(string)
		if address, err := url.Parse(fetched); err == nil && address.Hostname() != "" {
			action.Target = "domain:" + address.Hostname()
		}
	}
	return action
}

// standingRules are the decisions that hold at one moment.
type standingRules struct{ allowed, denied []rules.Rule }

// rulesFor collects the rules that bear on a request. The caller holds mu.
func (r *Run) rulesFor(request PermissionRequest) standingRules {
	var granted []string
	var denied []rules.Rule
	for rule, kind := range r.log.State().Standing {
		if kind == AllowAlways {
			granted = append(granted, rule)
		} else {
			denied = append(denied, rules.Rule{Tool: rule}) // A tool's name may be any text.
		}
	}
	if project := r.session.options.ProjectRules; project != nil {
		ofProject, _ := project.Rules(r.ctx) // Without them, the user is asked.
		granted = append(granted, ofProject...)
	}
	if r.planning(request) {
		granted = nil
	}
	granted = append(granted, r.request.AllowedTools...)
	return standingRules{allowed: withToolbox(rules.ParseAll(granted)), denied: withToolbox(denied)}
}

// planning reports whether a request could change something in a run that only plans.
// An earlier "always" does not undo the choice of that mode.
func (r *Run) planning(request PermissionRequest) bool {
	tool := rules.Family(request.ToolName)
	return tool != rules.Read && tool != rules.Fetch && r.mode() == ModePlan
}

// mode returns the mode of an accepted plan, else the run's, else the one in the agent's
// own settings. The caller holds mu.
func (r *Run) mode() PermissionMode {
	if r.planMode != "" {
		return r.planMode
	}
	reader, ok := r.session.runtime.Runtime.(ProjectReader)
	if !ok || r.request.PermissionMode != "" {
		return r.request.PermissionMode
	}
	project := reader.Project(r.request.Setup)
	if r.request.Trusted || project.Trusted && !r.session.options.Distrusted {
		return project.TrustedMode
	}
	return project.Mode
}

// withToolbox repeats each rule under the name that an agent gives a toolbox's tool.
func withToolbox(given []rules.Rule) (all []rules.Rule) {
	for _, rule := range given {
		all = append(all, rule, rules.Rule{Tool: toolPrefix + rule.Tool, Pattern: rule.Pattern})
	}
	return all
}

// decide returns the decision that already holds for a request, if one does.
func (s standingRules) decide(request PermissionRequest, action rules.Action) (Decision, bool) {
	switch {
	case len(request.Questions) > 0:
		return Decision{}, false
	case rules.Cover(s.denied, action):
		const reason = "The user has denied this tool for the session."
		return Decision{Kind: RejectOnce, Reason: reason, Automatic: true}, true
	default:
		return Decision{Kind: AllowOnce}, !request.AlwaysAsk && rules.Cover(s.allowed, action)
	}
}

// offer returns the rule that "always" would grant, or "" if there is none to offer.
func (r *Run) offer(request PermissionRequest, standing standingRules, action rules.Action) string {
	if request.AlwaysAsk || len(request.Questions) > 0 || r.planning(request) {
		return ""
	}
	rule := rules.Join(rules.Suggest(standing.allowed, action))
	if r.session.redactor.String(rule) != rule {
		return ""
	}
	return rule
}

// checkGrant refuses an "always" that can't be kept as the user gave it.
func (r *Run) checkGrant(decision Decision) error {
	if decision.Scope != "" {
		if err := suggest.Check("scope", decision.Scope, []Scope{ScopeSession, ScopeProject}); err != nil {
			return err
		}
	}
	switch {
	case decision.Scope == ScopeProject && r.session.options.ProjectRules == nil:
		return errors.New("this session can't keep a rule for its project")
	case decision.Rule == "":
		return nil
	case r.session.redactor.String(decision.Rule) != decision.Rule:
		return errors.New("a rule can't hold a secret: put * in its place")
	}
	_, err := rules.Parse(decision.Rule)
	return err
}

// grant keeps the rules of an "always". The caller holds mu.
func (r *Run) grant(decision Decision) error {
	if err := r.checkGrant(decision); err != nil {
		return err
	}
	granted, err := rules.Parse(decision.Rule)
	for _, rule := range granted {
		if decision.Scope == ScopeProject {
			err = errors.Join(err, r.session.options.ProjectRules.Grant(r.ctx, rule.String()))
		} else {
			r.keepForSession(rule.String(), AllowAlways)
		}
	}
	return err
}

func (r *Run) keepForSession(rule string, kind OptionKind) {
	standing := map[string]OptionKind{}
	maps.Copy(standing, r.log.State().Standing)
	standing[rule] = kind
	r.state.Standing = standing
	r.log.Save(r.state)
}

// remember keeps an "always", and settles the open requests that it covers. The
// caller holds mu.
func (r *Run) remember(pending *pendingRequest, decision Decision) {
	if decision.Kind == RejectAlways {
		r.keepForSession(pending.ToolName, RejectAlways)
	} else if err := r.grant(decision); err != nil {
		r.stream.add(Notice{Code: NoticeWarning, Message: fmt.Sprintf("This was allowed only once: %v.", err)})
	}
	for _, other := range r.pending {
		if !other.open() {
			continue
		}
		if decision, ok := r.rulesFor(other.PermissionRequest).decide(other.PermissionRequest, other.action); ok {
			r.settle(other, decision)
		}
	}
}

// checkAllowedTools refuses a rule that is mistyped, which would cover nothing.
func checkAllowedTools(texts []string) error {
	for _, text := range texts {
		if _, err := rules.Parse(text); err != nil && strings.TrimSpace(text) != "" {
			return err
		}
	}
	return nil
}
