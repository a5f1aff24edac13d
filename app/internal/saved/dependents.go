package saved

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/store"
)

// The kinds of saved things that [Things.Dependents] knows.
const (
	KindKey       = "key"
	KindAgent     = "agent"
	KindAPI       = "API"
	KindTransform = "transform"
	KindProject   = "project"
)

// KindAccount is not among them, since an account's name is not unique: see [Accounts.Dependents].
const KindAccount = "account"

// Dependents names what would stop working, or change, if a saved thing were
// removed. Each item is a phrase, such as `the agent "reviewer"`.
func (s Things) Dependents(ctx context.Context, kind, name string) ([]string, error) {
	agents, agentsErr := s.Agents.List(ctx)
	apis, apisErr := s.APIs.List(ctx)
	projects, projectsErr := s.Projects.collection().list(ctx)
	if err := errors.Join(agentsErr, apisErr, projectsErr); err != nil {
		return nil, err
	}
	d := &dependents{Things: s, agents: agents, apis: apis, projects: projects, found: []string{}}
	finders := map[string]func(context.Context, string) error{
		KindKey:       d.ofKey,
		KindAgent:     d.ofAgent,
		KindAPI:       d.ofAPI,
		KindTransform: d.ofTransform,
		KindProject:   d.ofProject,
	}
	find, ok := finders[kind]
	if !ok {
		return nil, problem.Invalid(suggest.Unknown("kind", kind, nil))
	}
	err := find(ctx, name)
	return d.found, err
}

// dependents collects the things that use one saved thing.
type dependents struct {
	Things
	agents   []Definition
	apis     []APIInfo
	projects []Project
	found    []string
}

func (d *dependents) add(kind, name string) {
	if phrase := fmt.Sprintf("the %s %q", kind, name); !slices.Contains(d.found, phrase) {
		d.found = append(d.found, phrase)
	}
}

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

func (d *dependents) ofKey(ctx context.Context, name string) error {
	key, err := d.Keys.find(ctx, name)
	if err != nil {
		return err
	}
	for _, id := range key.Links {
		d.found = append(d.found, "every run of "+id)
	}
	for _, agent := range d.agents {
		review := d.Agents.Review(agent)
		sends := slices.ContainsFunc(review.Sends, func(send Send) bool { return send.Name == name })
		if sends || slices.Contains(review.Keys, name) {
			d.add(KindAgent, agent.Name)
		}
	}
	for _, project := range d.projects {
		if slices.Contains(project.Keys, name) {
			d.add(KindProject, project.Name)
		}
	}
	for _, api := range d.apis {
		if api.usesKey(name) {
			d.add(KindAPI, api.Name)
			d.addAgentsWith(api.Name)
		}
	}
	return nil
}

func (a API) usesKey(name string) bool {
	for _, value := range a.Headers {
		if strings.Contains(value, "${"+name+"}") {
			return true
		}
	}
	return a.Auth != nil && slices.Contains([]string{a.Auth.Env, a.Auth.UserEnv, a.Auth.PassEnv}, name)
}

func (d *dependents) addAgentsWith(api string) {
	for _, agent := range d.agents {
		if hasName(agent.APIs, api) {
			d.add(KindAgent, agent.Name)
		}
	}
}

func (d *dependents) ofAgent(ctx context.Context, name string) error {
	if _, err := d.Agents.Get(ctx, name); err != nil {
		return err
	}
	return d.addChats(ctx, store.Filter{Agent: name})
}

func (d *dependents) ofAPI(ctx context.Context, name string) error {
	if _, err := d.APIs.Get(ctx, name); err != nil {
		return err
	}
	d.addAgentsWith(name)
	return d.addChats(ctx, store.Filter{API: name})
}

func (d *dependents) ofTransform(ctx context.Context, name string) error {
	if _, err := d.Transforms.collection().get(ctx, name); err != nil {
		return err
	}
	for _, agent := range d.agents {
		if hasName(d.Agents.Review(agent).Transforms, name) {
			d.add(KindAgent, agent.Name)
		}
	}
	for _, api := range d.apis {
		if strings.EqualFold(api.ResponseTransform, name) {
			d.add(KindAPI, api.Name)
			d.addAgentsWith(api.Name)
		}
	}
	return d.addSourcesWith(ctx, name)
}

// ofProject finds what gets its variables and keys, or its trust.
func (d *dependents) ofProject(ctx context.Context, name string) error {
	project, err := d.Projects.Get(ctx, name)
	if err != nil || len(project.Env) == 0 && len(project.Keys) == 0 && !project.Trusted {
		return err
	}
	for _, inner := range d.projects {
		if inner.Name != project.Name && repo.Holds(project.Dir, inner.Dir) {
			d.add(KindProject, inner.Name)
		}
	}
	return d.addChats(ctx, store.Filter{Project: project.Dir})
}

// chatsNamed is how many chats are listed by their titles.
const chatsNamed = 5

func (d *dependents) addChats(ctx context.Context, filter store.Filter) error {
	filter.Machine = store.ThisMachine
	filter.Limit = chatsNamed + 1
	sessions, err := d.store.Sessions(ctx, filter)
	for _, session := range sessions[:min(len(sessions), chatsNamed)] {
		d.found = append(d.found, fmt.Sprintf("the chat %q", session.Title))
	}
	if len(sessions) > chatsNamed {
		d.found = append(d.found, "more chats")
	}
	return err
}

// ExplainRemoved says how to resume the chats of an agent that is no longer saved.
// It returns nil if no chat had an agent of this name.
func (a Agents) ExplainRemoved(ctx context.Context, name string) error {
	sessions, err := a.store.Sessions(ctx, store.Filter{Agent: name, Limit: 1})
	if err != nil || len(sessions) == 0 {
		return err
	}
	return problem.Invalidf("the agent %q was removed. "+
		"To resume one of its chats, save an agent of that name again, "+
		"or hand the chat to another agent: “Hand over” in History, or paddock run AGENT --from SESSION", name)
}
