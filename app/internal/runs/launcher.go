package runs

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/paddock-app/paddock/app/internal/health"
	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/runs/socket"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
	"github.com/paddock-app/paddock/store"
)

// A Launcher starts runs as the user's settings, trust and history have them.
type Launcher struct {
	program  Program
	store    *store.Store
	registry *runtimes.Registry
	// unrecorded has no journal.
	unrecorded *runtimes.Registry
	settings   saved.Settings
	grants     workspace.Grants
	history    history.History
	doctor     health.Doctor
	trust      workspace.Trust
	keys       saved.Keys
	agents     saved.Agents
	accounts   saved.Accounts
	projects   saved.Projects
	apis       saved.APIs
}

// NewLauncher takes a registry whose journal is the store.
func NewLauncher(
	program Program, db *store.Store, registry *runtimes.Registry, things saved.Things, doctor health.Doctor,
) Launcher {
	return Launcher{
		program: program, store: db, registry: registry, doctor: doctor,
		history: history.New(db, registry, things.Projects).WithTransforms(things.Transforms),
		trust:   workspace.NewTrust(db), grants: workspace.NewGrants(db),
		settings: things.Settings, keys: things.Keys, agents: things.Agents,
		projects: things.Projects, apis: things.APIs, accounts: things.Accounts,
	}
}

func (l Launcher) sockets() socket.Dir {
	return socket.Dir(filepath.Join(filepath.Dir(l.store.Path()), "keepers"))
}

// start opens the planned session, and starts its run.
func (l Launcher) start(
	ctx context.Context, plan Plan, input runtimes.Input,
) (*runtimes.Session, *runtimes.Run, error) {
	session, err := l.registry.Open(ctx, plan.RuntimeID, plan.Options)
	if err != nil {
		return nil, nil, err
	}
	if err := l.register(ctx, plan, session); err != nil {
		return nil, nil, err
	}
	run, err := session.Run(ctx, input)
	return session, run, err
}

// register tells the store what it must know of a session before a run.
func (l Launcher) register(ctx context.Context, plan Plan, session *runtimes.Session) error {
	spec, id := plan.spec, session.ID()
	if spec.Origin.Kind == store.Handoff && !session.Capabilities().HistorySeed {
		return problem.Invalidf("%s holds no conversation, so none can be handed to it", plan.RuntimeID)
	}
	var linkErr, picksErr, importErr error
	switch {
	case !spec.Origin.Before.IsZero():
		linkErr = l.store.LinkForkBefore(ctx, id, spec.Origin.SessionID, spec.Origin.Before)
	case spec.Origin.SessionID != "":
		linkErr = l.store.Link(ctx, id, spec.Origin.SessionID, spec.Origin.Kind)
	}
	if spec.Options.Interactive || plan.Agent != "" {
		picks := spec.Settings().picks()
		picks.Agent = cmp.Or(plan.Agent, picks.Agent)
		picksErr = l.store.SetPicks(ctx, id, picks)
	}
	if hasOwnSecrets(plan) {
		importErr = l.store.RestrictImport(ctx, id)
	}
	return errors.Join(linkErr, picksErr, importErr)
}

// hasOwnSecrets reports whether runs get any that a later import may not know.
func hasOwnSecrets(plan Plan) bool {
	opts := plan.Options
	found := len(opts.Keys) > 0 || plan.tools != nil || len(opts.MCPServers) > 0
	for _, env := range []runtimes.Env{opts.Env, opts.ProjectEnv} {
		for name, value := range env {
			found = found || value != nil && redact.IsSecret(name, *value)
		}
	}
	for name := range configinfo.Env(opts.Config) {
		found = found || redact.IsSecret(name, "")
	}
	return found
}
