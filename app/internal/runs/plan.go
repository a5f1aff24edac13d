package runs

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/paddock-app/paddock/app/internal/history/memory"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/tools"
	"github.com/paddock-app/paddock/runtimes/tools/mcp"
	"github.com/paddock-app/paddock/store"
)

// A Plan is a session that is ready to be opened.
type Plan struct {
	RuntimeID string
	// Agent is the saved agent's name, if it is one.
	Agent   string
	Options runtimes.Options
	// Dir is the working folder, resolved.
	Dir string
	// Untrusted lists the folder's own configuration that the runs would skip.
	Untrusted []string
	// Mode is the permission mode that will be in force, if the runtime has modes.
	Mode runtimes.PermissionMode

	spec Spec
	can  runtimes.Capabilities
	// ownMode is the saved agent's.
	ownMode runtimes.PermissionMode
	// tools are those of the APIs.
	tools *tools.Catalog
	// login hears how the run ends, for the doctor.
	login doctor.LoginRecord
}

// Prepare completes a spec with the user's settings, keys and trust. It starts nothing.
// A [*TrustError] or a [*runtimes.ConsentError] is a question for the user.
func (l Launcher) Prepare(ctx context.Context, spec Spec) (Plan, error) {
	t, err := l.target(ctx, spec.Target)
	if err != nil {
		return Plan{}, err
	}
	plan, err := l.prepare(ctx, t, spec)
	if err != nil {
		return plan, err
	}
	err = l.observe(ctx, &plan)
	return plan, err
}

func (l Launcher) prepare(ctx context.Context, t target, spec Spec) (Plan, error) {
	plan := Plan{RuntimeID: t.id, Agent: t.agent, spec: spec, ownMode: t.PermissionMode}
	if spec.Origin.Unattended {
		t.Definition = t.WithoutPermissions()
	}
	plan.Options = t.Under(spec.Options)
	opts := &plan.Options
	var err error
	if opts.OnPermission, err = spec.OnPermission.decider(); err != nil {
		return Plan{}, err
	}
	if opts.Account, err = l.accountFor(ctx, t, spec); err != nil {
		return Plan{}, err
	}
	defaults, err := l.applyDefaults(ctx, t.id, opts)
	if err != nil {
		return Plan{}, err
	}
	if plan.tools, err = l.attach(ctx, slices.Concat(t.APIs, spec.APIs), opts); err != nil {
		return Plan{}, err
	}
	setup, err := l.registry.Setup(ctx, t.id, *opts)
	if err != nil {
		return Plan{}, err
	}
	plan.Dir = setup.Dir
	if opts.Profile == "" { // A profile may choose another provider.
		plan.login = doctor.RecordOf(t.runtime, setup)
	}
	plan.can = t.runtime.Capabilities(ctx, setup)
	if err := l.attachHistory(&plan); err != nil {
		return Plan{}, err
	}
	if opts.Tools != nil {
		plan.can = plan.can.WithTools()
	}
	opts.ProjectRules = l.grants.In(plan.Dir)
	opts.KeepProcesses = spec.Chat
	seedIfNoFork(&plan)
	if spec.Trust {
		if err := l.trust.Add(ctx, plan.Dir); err != nil {
			return Plan{}, err
		}
	}
	if err := l.applyPolicy(ctx, &plan, projectOf(t.runtime, setup), defaults.PermissionMode); err != nil {
		return Plan{}, err
	}
	return plan, l.check(ctx, plan)
}

func (l Launcher) check(ctx context.Context, plan Plan) error {
	spec, can := plan.spec, plan.can
	switch {
	case spec.Resume != "" && !can.SessionResume && !can.HistorySeed:
		return problem.Invalidf("%s keeps nothing from one run to the next, so there is nothing to resume",
			plan.RuntimeID)
	case spec.AskTrust && len(plan.Untrusted) > 0:
		return &TrustError{Dir: plan.Dir, Files: plan.Untrusted}
	case spec.CheckModel && can.ModelSelection:
		return l.doctor.CheckModel(ctx, plan.RuntimeID, plan.Options)
	}
	return nil
}

// seedIfNoFork leaves it to the journal, which gives a fork its parent's messages.
func seedIfNoFork(plan *Plan) {
	opts := &plan.Options
	forks := opts.NativeID != "" && plan.can.SessionFork && (opts.ForkBefore.IsZero() || plan.can.ForkBefore)
	if plan.spec.Origin.MaySeed && !forks {
		opts.NativeID = ""
		opts.Fork = false
		opts.ForkBefore = time.Time{}
	}
}

func (p Policy) decider() (runtimes.PermissionFunc, error) {
	switch p {
	case "":
		return nil, nil
	case Ask:
		return runtimes.AwaitAnswer, nil
	case Allow:
		return allowAllButPlans, nil
	case Deny:
		return denyAll, nil
	default:
		return nil, problem.Invalid(suggest.Check("policy", p, []Policy{Ask, Allow, Deny}))
	}
}

// allowAllButPlans keeps a run in plan mode to reading and planning.
func allowAllButPlans(_ context.Context, request runtimes.PermissionRequest) runtimes.Decision {
	if request.Plan != "" {
		return runtimes.Decision{Reason: "Nobody is there to accept the plan.", Automatic: true}
	}
	return runtimes.Decision{Kind: runtimes.AllowOnce}
}

func denyAll(context.Context, runtimes.PermissionRequest) runtimes.Decision {
	return runtimes.Decision{Reason: "This run denies every request.", Automatic: true}
}

// attach returns nil where there are no APIs.
func (l Launcher) attach(ctx context.Context, apis []string, opts *runtimes.Options) (*tools.Catalog, error) {
	if len(apis) == 0 {
		return nil, nil
	}
	toolset, err := l.apis.Toolset(ctx, apis, saved.ToolOptions{Agreed: opts.AgreedKeys})
	if err != nil {
		return nil, err
	}
	opts.Tools = mcp.Toolbox(toolset.ForModels, "")
	_, err = opts.Tools.Secrets(ctx) // The user can fix a missing one before the run.
	return toolset.ForModels, problem.Invalid(err)
}

// attachHistory offers the history tools beside those of the APIs. An agent that
// takes over from another goes without them if it takes no tools.
func (l Launcher) attachHistory(plan *Plan) error {
	takesTools := plan.can.MCPServers || plan.can.CallsTools
	switch {
	case !plan.spec.History, !takesTools && plan.spec.Origin.Kind == store.Handoff:
		return nil
	case !takesTools:
		return problem.Invalidf("%s takes no tools, so it can't be given the history", plan.RuntimeID)
	}
	catalog, err := memory.New(l.store, l.history).Catalog(
		memory.Scope{Dir: plan.Dir, SessionID: plan.Options.ID}, plan.tools)
	if err != nil {
		return err
	}
	plan.Options.Tools = mcp.Toolbox(catalog, "")
	return nil
}

// applyDefaults adds the user's settings, linked keys and project to the options.
func (l Launcher) applyDefaults(ctx context.Context, id string, opts *runtimes.Options) (runtimes.Options, error) {
	defaults, settingsErr := l.settings.Defaults(ctx, id)
	linked, linksErr := l.keys.LinkedTo(ctx, id)
	project, projectErr := l.projects.Around(ctx, workspace.Resolve(opts.Dir))
	opts.Config = configinfo.Merge(defaults.Config, opts.Config)
	opts.Timeout = cmp.Or(opts.Timeout, defaults.Timeout)
	opts.Keys = slices.Concat(linked, project.Keys, opts.Keys)
	if project.Env != nil {
		maps.Copy(project.Env, opts.ProjectEnv)
		opts.ProjectEnv = project.Env
	}
	addWorktreeEnv(opts)
	return defaults, errors.Join(settingsErr, linksErr, projectErr)
}

func projectOf(runtime runtimes.Runtime, setup runtimes.Setup) runtimes.Project {
	if reader, ok := runtime.(runtimes.ProjectReader); ok {
		return reader.Project(setup)
	}
	return runtimes.Project{}
}

// applyPolicy settles the plan's trust and its permission mode.
func (l Launcher) applyPolicy(
	ctx context.Context, plan *Plan, project runtimes.Project, usual runtimes.PermissionMode,
) error {
	trusted, refused, err := l.trust.Decision(ctx, plan.Dir)
	if err != nil {
		return err
	}
	opts, can := &plan.Options, plan.can
	opts.Distrusted = refused
	opts.Trusted = opts.Trusted || trusted || project.Trusted && !refused
	agentsMode := project.TrustedMode
	if !opts.Trusted {
		plan.Untrusted = project.Files
		agentsMode = project.Mode
	}
	if opts.PermissionMode == "" && can.Permissions && slices.Contains(can.PermissionModes, usual) {
		opts.PermissionMode = usual
	}
	if len(can.PermissionModes) > 0 {
		plan.Mode = cmp.Or(opts.PermissionMode, agentsMode, runtimes.ModeAsk)
	}
	return nil
}
