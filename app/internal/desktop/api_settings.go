package desktop

import (
	"context"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/workspace"
)

// Settings lists the defaults for runs.
func (a *API) Settings(ctx context.Context, _ None) ([]saved.Setting, error) {
	return a.services.Settings.List(ctx)
}

// ChangeSetting sets one, or restores its default if the value is empty.
func (a *API) ChangeSetting(ctx context.Context, p struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}) (None, error) {
	return None{}, a.services.Settings.Set(ctx, p.Name, p.Value)
}

// TrustedFolders lists them.
func (a *API) TrustedFolders(ctx context.Context, _ None) ([]string, error) {
	folders, err := a.services.Trust.List(ctx)
	return append([]string{}, folders...), err
}

// DistrustFolder takes the trust in a folder back.
func (a *API) DistrustFolder(ctx context.Context, dir string) (None, error) {
	return None{}, a.services.Trust.Remove(ctx, dir)
}

// Grants lists the standing rules of projects and sessions.
func (a *API) Grants(ctx context.Context, _ None) ([]workspace.Grant, error) {
	return a.services.Grants.List(ctx)
}

// RevokeGrant takes one back.
func (a *API) RevokeGrant(ctx context.Context, id string) (None, error) {
	_, err := a.services.Grants.Remove(ctx, id)
	return None{}, err
}
