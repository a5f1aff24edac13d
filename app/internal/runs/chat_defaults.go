package runs

import (
	"context"
	"os"

	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/runtimes"
)

// ChatDefaults are what a chat gets besides what its pickers choose.
type ChatDefaults struct {
	// Mode is in force while none is chosen, and Modes are those to choose from.
	Mode  runtimes.PermissionMode   `json:"mode,omitempty"`
	Modes []runtimes.PermissionMode `json:"modes"`
	// APIs are those of the saved agent.
	APIs []string `json:"apis"`
}

// Defaults answers as Prepare would, but reads no key.
func (l Launcher) Defaults(ctx context.Context, settings Settings) (ChatDefaults, error) {
	definition, _, err := l.define(ctx, settings.Target())
	if err != nil {
		return ChatDefaults{}, err
	}
	runtime, err := l.registry.Lookup(definition.RuntimeID)
	if err != nil {
		return ChatDefaults{}, err
	}
	id := runtime.Describe().ID
	opts := definition.Under(runtimes.Options{Dir: workspace.ExpandHome(settings.Dir)})
	defaults, err := l.applyDefaults(ctx, id, &opts)
	if err != nil {
		return ChatDefaults{}, err
	}
	setup := runtimes.Setup{Config: opts.Config, Environ: os.Environ()}
	if _, ok := runtime.(runtimes.ProjectReader); ok {
		opts.Keys = nil
		if setup, err = l.registry.Setup(ctx, id, opts); err != nil {
			return ChatDefaults{}, err
		}
	}
	can := runtime.Capabilities(ctx, setup)
	if len(definition.APIs) > 0 || len(settings.APIs) > 0 {
		can = can.WithTools()
	}
	plan := Plan{Options: opts, Dir: setup.Dir}
	err = l.applyPolicy(ctx, &plan, projectOf(runtime, setup), can, defaults.PermissionMode)
	return ChatDefaults{
		Mode:  plan.Mode,
		Modes: append([]runtimes.PermissionMode{}, can.PermissionModes...),
		APIs:  append([]string{}, definition.APIs...),
	}, err
}
