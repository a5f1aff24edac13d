// Package runs owns the starting, watching, answering and stopping of runs.
package runs

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/health"
	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
	"github.com/paddock-app/paddock/runtimes/tools"
	"github.com/paddock-app/paddock/runtimes/tools/mcp"
	"github.com/paddock-app/paddock/store"
)

// Launcher opens sessions as the user's settings, trust and history have them.
type Launcher struct {
	store    *store.Store
	registry *runtimes.Registry
	settings saved.Settings
	grants   workspace.Grants
	history  history.History
	doctor   health.Doctor
	memory   saved.Memory
	trust    workspace.Trust
	keys     saved.Keys
	agents   saved.Agents
	projects saved.Projects
	apis     saved.APIs
}

// NewLauncher takes a registry whose journal is the store.
func NewLauncher(db *store.Store, registry *runtimes.Registry, things saved.Things, doctor health.Doctor) Launcher {
	return Launcher{
		store: db, registry: registry, doctor: doctor,
		history: history.New(db, registry, things.Projects),
		trust:   workspace.NewTrust(db), grants: workspace.NewGrants(db),
		settings: things.Settings, keys: things.Keys, agents: things.Agents,
		projects: things.Projects, apis: things.APIs, memory: things.Memory,
	}
}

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
	// Origin is set if the session is to go on from another.
	Origin Origin

	takesModel bool
	tools      *tools.Catalog
}

// Prepare completes the options for a target, which is a saved agent, a
// runtime's id or a definition file. If resume names a session, the plan continues it.
// The apis are offered besides the target's own.
func (l Launcher) Prepare(ctx context.Context, target, resume string, opts runtimes.Options, apis ...string) (Plan, error) {
	definition, savedName, err := l.define(ctx, target)
	if err != nil {
		return Plan{}, err
	}
	runtime, err := l.registry.Lookup(definition.RuntimeID)
	if err != nil {
		return Plan{}, err
	}
	id := runtime.Describe().ID
	opts = definition.Under(opts)
	origin, err := l.resume(ctx, id, resume, &opts)
	if err != nil {
		return Plan{}, err
	}
	defaults, err := l.applyDefaults(ctx, id, &opts)
	if err != nil {
		return Plan{}, err
	}
	catalog, err := l.attach(ctx, slices.Concat(definition.APIs, apis), &opts)
	if err != nil {
		return Plan{}, err
	}
	setup, err := l.registry.Setup(ctx, id, opts)
	if err != nil {
		return Plan{}, err
	}
	can := runtime.Capabilities(ctx, setup)
	if opts.Tools != nil {
		can = can.WithTools()
	}
	if resume != "" && !can.SessionResume && !can.HistorySeed {
		return Plan{}, problem.Invalidf("%s keeps nothing from one run to the next, so there is nothing to resume", id)
	}
	plan := Plan{
		RuntimeID: id, Agent: savedName, Options: opts, Dir: setup.Dir,
		Origin: origin, takesModel: can.ModelSelection, tools: catalog,
	}
	err = l.applyPolicy(ctx, &plan, projectOf(runtime, setup), can, defaults.PermissionMode)
	return plan, err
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
	_, err = opts.Tools.Secrets(ctx) // One that is missing is the plan's fault, which the user can mend.
	return toolset.ForModels, problem.Invalid(err)
}

// applyDefaults adds the user's settings, linked keys and project to the options.
func (l Launcher) applyDefaults(ctx context.Context, id string, opts *runtimes.Options) (runtimes.Options, error) {
	defaults, settingsErr := l.settings.Defaults(ctx, id)
	linked, linksErr := l.keys.LinkedTo(ctx, id)
	project, projectErr := l.projects.Around(ctx, workspace.Resolve(opts.Dir))
	opts.Config, opts.Timeout = configinfo.Merge(defaults.Config, opts.Config), cmp.Or(opts.Timeout, defaults.Timeout)
	opts.Keys = slices.Concat(linked, project.Keys, opts.Keys)
	if project.Env != nil {
		maps.Copy(project.Env, opts.ProjectEnv)
		opts.ProjectEnv = project.Env
	}
	return defaults, errors.Join(settingsErr, linksErr, projectErr)
}

// define also returns the name of the saved agent, if the target is one.
func (l Launcher) define(ctx context.Context, target string) (_ saved.Definition, savedName string, _ error) {
	agents, err := l.agents.List(ctx)
	if err != nil {
		return saved.Definition{}, "", err
	}
	var names []string
	for _, agent := range agents {
		if names = append(names, agent.Name); strings.EqualFold(agent.Name, target) {
			return agent, agent.Name, nil
		}
	}
	if _, err := l.registry.Lookup(target); err == nil {
		return saved.Definition{RuntimeID: target}, "", nil
	}
	if _, err := os.Stat(target); err != nil {
		if err := l.agents.ExplainRemoved(ctx, target); err != nil {
			return saved.Definition{}, "", err
		}
	}
	if info, err := os.Stat(target); (err != nil || info.IsDir()) && filepath.Ext(target) == "" && filepath.Base(target) == target {
		for _, runtime := range l.registry.Runtimes() {
			names = append(names, runtime.Describe().ID)
		}
		return saved.Definition{}, "", problem.Invalid(suggest.Unknown("runtime or agent", target, names))
	}
	definition, err := l.agents.LoadToRun(target)
	return definition, "", err
}

func projectOf(runtime runtimes.Runtime, setup runtimes.Setup) runtimes.Project {
	if reader, ok := runtime.(runtimes.ProjectReader); ok {
		return reader.Project(setup)
	}
	return runtimes.Project{}
}

// applyPolicy settles the plan's trust and its permission mode.
func (l Launcher) applyPolicy(
	ctx context.Context, plan *Plan, project runtimes.Project, can runtimes.Capabilities, usual runtimes.PermissionMode,
) error {
	trusted, refused, err := l.trust.Decision(ctx, plan.Dir)
	if err != nil {
		return err
	}
	opts := &plan.Options
	opts.Distrusted = refused
	opts.Trusted = opts.Trusted || trusted || project.Trusted && !refused
	agentsMode := project.TrustedMode
	if !opts.Trusted {
		plan.Untrusted, agentsMode = project.Files, project.Mode
	}
	if opts.PermissionMode == "" && can.Permissions && slices.Contains(can.PermissionModes, usual) {
		opts.PermissionMode = usual
	}
	if len(can.PermissionModes) > 0 {
		plan.Mode = cmp.Or(opts.PermissionMode, agentsMode, runtimes.ModeAsk)
	}
	return nil
}

// Open opens the planned session.
func (l Launcher) Open(ctx context.Context, plan Plan) (*runtimes.Session, error) {
	plan.Options.ProjectRules = l.grants.In(plan.Dir)
	session, err := l.registry.Open(ctx, plan.RuntimeID, plan.Options)
	if err == nil {
		err = l.register(ctx, plan, session)
	}
	return session, err
}

// RunsPrompt reports whether the plan's runtime runs its prompt as a command.
func (l Launcher) RunsPrompt(plan Plan) bool {
	runtime, _ := l.registry.Lookup(plan.RuntimeID) // Prepare has found it.
	_, runs := runtime.(interface{ RunsPrompt() })
	return runs
}

// CheckModel refuses a plan whose model or effort the agent's own list rules out.
func (l Launcher) CheckModel(ctx context.Context, plan Plan) error {
	if !plan.takesModel {
		return nil
	}
	return l.doctor.CheckModel(ctx, plan.RuntimeID, plan.Options)
}
