package runs

import (
	"context"
	"iter"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/httpapi"
)

// Served names what the HTTP API offers.
type Served struct {
	// Agents are saved agents, runtimes' ids or definition files. They work in Dir.
	Agents []string
	Dir    string
	APIs   []string
}

// Handler completes the options with what is served. It fails now for whatever
// would fail each call, such as a missing secret.
func (l Launcher) Handler(ctx context.Context, served Served, options httpapi.Options) (*httpapi.Handler, error) {
	if len(served.Agents)+len(served.APIs) == 0 {
		return nil, problem.Invalidf("there is nothing to serve: name an agent or an API")
	}
	// A caller may repeat the token in a prompt.
	if err := l.store.Known().Learn(ctx, []string{options.Token}); err != nil && len(served.Agents) > 0 {
		return nil, err
	}
	toolset, err := l.apis.Toolset(ctx, served.APIs, saved.ToolOptions{Logger: options.Logger})
	if err != nil {
		return nil, err
	}
	if _, err := toolset.All.Secrets(ctx, ""); err != nil {
		return nil, problem.Invalid(err)
	}
	options.Tools = toolset.All
	options.Registry = l.registry
	options.Agents = map[string]httpapi.Agent{}
	plans := map[string]Plan{}
	for _, name := range served.Agents {
		plan, err := l.planServed(ctx, name, served.Dir, options.RemoteApprovals)
		if err != nil {
			return nil, err
		}
		plans[name] = plan
		options.Agents[name] = httpapi.Agent{Runtime: plan.RuntimeID, Options: plan.Options, Tools: plan.tools}
	}
	options.OnSession = func(ctx context.Context, agent string, session *runtimes.Session) error {
		return l.register(ctx, plans[agent], session)
	}
	options.Follow = func(started httpapi.Started) iter.Seq[runtimes.Event] {
		return l.keepServed(plans[started.Agent], started)
	}
	handler, err := httpapi.New(ctx, options)
	return handler, problem.Invalid(err)
}

// planServed leaves out what the owner allows without asking, which is not for callers.
func (l Launcher) planServed(ctx context.Context, name, dir string, asks bool) (Plan, error) {
	spec, err := l.Identify(ctx, Spec{Target: name, Options: runtimes.Options{Dir: dir}, OnLimit: LimitFail})
	if err != nil {
		return Plan{}, err
	}
	spec.Options.ID = "" // Each caller's session has its own.
	if asks {
		spec.OnPermission = Ask
	}
	plan, err := l.Prepare(ctx, spec)
	plan.Options.AllowedTools = nil
	if plan.Options.PermissionMode != runtimes.ModePlan {
		plan.Options.PermissionMode = ""
		plan.Mode = runtimes.ModeAsk
	}
	return plan, err
}

// keepServed gives a caller's run a keeper, so that the owner can watch, answer and stop it.
func (l Launcher) keepServed(plan Plan, started httpapi.Started) iter.Seq[runtimes.Event] {
	k := l.foregroundKeeper(context.Background(), started.Session.ID())
	k.mu.Lock()
	k.spec = plan.spec
	k.spec.Options.ID = k.id
	t := k.beginTurn(k.spec)
	context.AfterFunc(t.ctx, started.Run.Cancel)
	prompt := runtimes.UserInput{Text: started.Input.Text, Images: started.Input.Images}
	k.adopt(t, plan, started.Session, started.Run, prompt)
	k.mu.Unlock()
	watch := k.watch(Receipt{})
	return func(yield func(runtimes.Event) bool) {
		defer watch.Close()
		for step := range watch.Steps(context.Background()) {
			if step.Event != nil && !yield(*step.Event) {
				return
			}
		}
	}
}
