package desktop

import (
	"context"
	"os"

	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/runtimes"
)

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

// InspectFolder fails if the folder can't be used.
func (a *API) InspectFolder(ctx context.Context, settings runs.Settings) (Folder, error) {
	opts := runtimes.Options{Dir: workspace.ExpandHome(settings.Dir)}
	plan, err := a.services.Launcher.Prepare(ctx, settings.Target(), "", opts)
	home, _ := os.UserHomeDir()
	return Folder{
		Dir: plan.Dir, Skipped: append([]string{}, plan.Untrusted...),
		Refused: plan.Options.Distrusted, Alone: repo.CoversOnlyItself(plan.Dir, home),
	}, err
}

// TrustFolder trusts a folder from now on.
func (a *API) TrustFolder(ctx context.Context, dir string) (None, error) {
	return None{}, a.services.Trust.Add(ctx, dir)
}

// ChatDefaults returns what a chat gets besides what its pickers choose.
func (a *API) ChatDefaults(ctx context.Context, settings runs.Settings) (runs.ChatDefaults, error) {
	return a.services.Launcher.Defaults(ctx, settings)
}
