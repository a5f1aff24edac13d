package desktop

import (
	"context"

	"github.com/paddock-app/paddock/app/internal/runs"
)

// InspectFolder fails if the folder can't be used.
func (a *API) InspectFolder(ctx context.Context, settings runs.Settings) (runs.Folder, error) {
	return a.services.Launcher.InspectFolder(ctx, settings)
}

// TrustFolder trusts a folder from now on.
func (a *API) TrustFolder(ctx context.Context, dir string) (None, error) {
	return None{}, a.services.Trust.Add(ctx, dir)
}

// ChatDefaults returns what a chat gets besides what its pickers choose.
func (a *API) ChatDefaults(ctx context.Context, settings runs.Settings) (runs.ChatDefaults, error) {
	return a.services.Launcher.Defaults(ctx, settings)
}
