package httpapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/tools"
	"github.com/paddock-app/paddock/runtimes/tools/mcp"
)

// An Agent is a runtime with the options of each session that a caller starts.
type Agent struct {
	Runtime string
	// Options name no conversation to continue. Their OnPermission and ProjectRules are not used.
	Options runtimes.Options
	// Tools are offered to its runs as the calling user.
	Tools *tools.Catalog
}

// vetted returns the agent in a mode that asks, whatever its own settings say.
func (a Agent) vetted(ctx context.Context, registry *runtimes.Registry) (Agent, error) {
	if registry == nil {
		return a, errors.New("there is no registry")
	}
	session, err := registry.Open(ctx, a.Runtime, a.optionsFor(a.Tools, ""))
	if err != nil {
		return a, err
	}
	defer session.Close()
	can, o := session.Capabilities(), a.Options
	if len(can.PermissionModes) > 0 {
		a.Options.PermissionMode = cmp.Or(o.PermissionMode, runtimes.ModeAsk)
	}
	switch {
	case can.Workspace && (!can.Permissions || len(can.PermissionModes) == 0):
		return a, errors.New("it would run commands or edit files for a caller without asking")
	case o.PermissionMode == runtimes.ModeBypass || o.PermissionMode == runtimes.ModeAcceptEdits:
		return a, fmt.Errorf("its permission mode %s would let a caller act without asking", o.PermissionMode)
	case can.Workspace && slices.ContainsFunc(o.AllowedTools, func(name string) bool { return !a.has(ctx, name) }):
		return a, errors.New("its pre-approved tools would let a caller act without asking")
	case o.ID != "" || o.NativeID != "" || len(o.History) > 0:
		return a, errors.New("it would give callers one of the owner's conversations")
	}
	return a, checkArguments(o.Config)
}

func (a Agent) has(ctx context.Context, name string) bool {
	hasName := func(tool tools.Tool) bool { return tool.Name == name }
	return a.Tools != nil && slices.ContainsFunc(a.Tools.List(ctx, ""), hasName)
}

// checkArguments refuses any extra_args, since every agent has flags of its own that
// switch its questions off. An ACP agent needs its args, so those are only searched.
func checkArguments(config runtimes.Config) error {
	var given struct {
		Extra []string `json:"extra_args"`
		Args  []string `json:"args"`
	}
	_ = config.Decode(&given)
	if len(given.Extra) > 0 {
		return errors.New("its extra_args could bypass permissions")
	}
	for _, arg := range given.Args {
		for _, sign := range []string{"yolo", "dangerous", "bypass", "approv", "allow", "trust"} {
			if arg == "-y" || strings.Contains(strings.ToLower(arg), sign) {
				return errors.New("its args look as if they bypass permissions")
			}
		}
	}
	return nil
}

func (a Agent) optionsFor(catalog *tools.Catalog, user string) runtimes.Options {
	options := a.Options
	options.OnPermission, options.KeepProcesses = nil, false
	options.ProjectRules = nil // What the owner has granted is not for callers.
	if catalog != nil {
		options.Tools = mcp.Toolbox(catalog, user)
	}
	return options
}

func (h *Handler) open(ctx context.Context, name, user string) (*session, error) {
	agent, served := h.options.Agents[name]
	if !served {
		return nil, notFound("agent")
	}
	options := agent.optionsFor(h.allowed(agent.Tools), user)
	if h.options.RemoteApprovals {
		options.OnPermission = runtimes.AwaitAnswer
	}
	opened, err := h.options.Registry.Open(ctx, agent.Runtime, options)
	if err != nil { // The fault is the owner's, and so are the details.
		return nil, errors.New("the agent " + name + " can't be opened: " + err.Error())
	}
	if h.options.OnSession != nil {
		if err := h.options.OnSession(ctx, name, opened); err != nil {
			opened.Close()
			return nil, errors.New("the session of " + name + " was refused: " + err.Error())
		}
	}
	return &session{Session: opened, agent: name, user: user}, nil
}
