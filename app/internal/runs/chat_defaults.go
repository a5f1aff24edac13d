package runs

import (
	"cmp"
	"context"
	"os"

	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/app/internal/workspace/worktrees"
	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
)

// ChatDefaults are what a chat gets besides what its pickers choose.
type ChatDefaults struct {
	// Mode is in force while none is chosen, and Modes are those to choose from.
	Mode  runtimes.PermissionMode   `json:"mode,omitempty"`
	Modes []runtimes.PermissionMode `json:"modes"`
	// Model and Effort are empty where they are left to the agent.
	Model  string `json:"model,omitempty"`
	Effort string `json:"effort,omitempty"`
	// Account is the one in force, chosen or not. It is empty for the agent's default one.
	Account string `json:"account,omitempty"`
	// APIs are those of the saved agent.
	APIs []string `json:"apis"`
}

// Defaults answers as Prepare would, but reads no key.
func (l Launcher) Defaults(ctx context.Context, settings Settings) (ChatDefaults, error) {
	t, err := l.target(ctx, settings.Target())
	if err != nil {
		return ChatDefaults{}, err
	}
	dir := workspace.ExpandHome(settings.Dir)
	if tree, found := worktrees.At(dir); found && !workspace.IsFolder(tree.Path) {
		dir = tree.Origin // A message will restore the worktree.
	}
	opts := t.Under(runtimes.Options{Dir: dir})
	if opts.Account, err = l.accountFor(ctx, t, Spec{}.With(settings)); err != nil {
		return ChatDefaults{}, err
	}
	defaults, err := l.applyDefaults(ctx, t.id, &opts)
	if err != nil {
		return ChatDefaults{}, err
	}
	setup := runtimes.Setup{Config: opts.Config, Environ: os.Environ()}
	if _, ok := t.runtime.(runtimes.ProjectReader); ok {
		opts.Keys = nil
		if setup, err = l.registry.Setup(ctx, t.id, opts); err != nil {
			return ChatDefaults{}, err
		}
	}
	plan := Plan{Options: opts, Dir: setup.Dir, can: t.runtime.Capabilities(ctx, setup)}
	if len(t.APIs) > 0 || len(settings.APIs) > 0 || settings.History {
		plan.can = plan.can.WithTools()
	}
	err = l.applyPolicy(ctx, &plan, projectOf(t.runtime, setup), defaults.PermissionMode)
	return ChatDefaults{
		Mode: plan.Mode, Modes: append([]runtimes.PermissionMode{}, plan.can.PermissionModes...),
		Model: cmp.Or(opts.Model, configinfo.Model(opts.Config)), Effort: opts.Effort,
		Account: opts.Account.Name, APIs: append([]string{}, t.APIs...),
	}, err
}

// Folder is a working folder as a runtime would use it.
type Folder struct {
	Dir string `json:"dir"`
	// Skipped lists its own configuration that stays off without trust.
	Skipped []string `json:"skipped"`
	// Refused is set where the user has said not to trust it.
	Refused bool `json:"refused"`
	// Alone is set where trust would not cover the folders inside.
	Alone bool `json:"alone"`
}

// InspectFolder fails if a chat with these settings can't start. It is asked before a message is
// sent, so it restores a worktree that was removed.
func (l Launcher) InspectFolder(ctx context.Context, settings Settings) (Folder, error) {
	if err := l.restoreWorktreeAt(ctx, settings.Dir, func(string) {}); err != nil {
		return Folder{}, err
	}
	plan, err := l.Prepare(ctx, Spec{}.With(settings))
	home, _ := os.UserHomeDir()
	return Folder{
		Dir: plan.Dir, Skipped: append([]string{}, plan.Untrusted...),
		Refused: plan.Options.Distrusted, Alone: repo.CoversOnlyItself(plan.Dir, home),
	}, err
}
