package runs

import (
	"context"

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
	options.Tools, options.Registry, options.Agents = toolset.All, l.registry, map[string]httpapi.Agent{}
	plans := map[string]Plan{}
	options.OnSession = func(ctx context.Context, agent string, session *runtimes.Session) error {
		return l.register(ctx, plans[agent], session)
	}
	for _, name := range served.Agents {
		plan, err := l.Prepare(ctx, name, "", runtimes.Options{Dir: served.Dir})
		if err != nil {
			return nil, err
		}
		if plan.Options.PermissionMode != runtimes.ModePlan {
			plan.Options.PermissionMode = "" // The owner's default is not for callers.
		}
		plan.Options.AllowedTools = nil // Nor are a saved agent's rules.
		plans[name] = plan
		options.Agents[name] = httpapi.Agent{Runtime: plan.RuntimeID, Options: plan.Options, Tools: plan.tools}
	}
	handler, err := httpapi.New(ctx, options)
	return handler, problem.Invalid(err)
}
