package desktop

import (
	"context"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// No call returns a secret's value.

// Keys lists the keys.
func (a *API) Keys(ctx context.Context, _ None) ([]saved.KeyInfo, error) {
	return a.services.Keys.List(ctx)
}

// SetKey stores or replaces a key.
func (a *API) SetKey(ctx context.Context, p struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}) (None, error) {
	return None{}, a.services.Keys.Set(ctx, p.Name, p.Value)
}

// RemoveKey removes one.
func (a *API) RemoveKey(ctx context.Context, name string) (None, error) {
	return None{}, a.services.Keys.Remove(ctx, name)
}

// TestKey asks the key's provider.
func (a *API) TestKey(ctx context.Context, name string) (doctor.Check, error) {
	return a.services.Keys.Test(ctx, name, saved.KeyService{})
}

// LinkKey links a key to a runtime, or unlinks it.
func (a *API) LinkKey(ctx context.Context, p struct {
	Name    string `json:"name"`
	Runtime string `json:"runtime"`
	Linked  bool   `json:"linked"`
	// With a Machine, Runtime may be empty: the key then goes there with the runs that get it here.
	Machine string `json:"machine,omitempty"`
}) (None, error) {
	if p.Machine != "" {
		return None{}, a.services.Keys.LinkToMachine(ctx, p.Name, p.Runtime, p.Machine, p.Linked)
	}
	return None{}, a.services.Keys.Link(ctx, p.Name, p.Runtime, p.Linked)
}

// RevokeHost stops a key from going to a host.
func (a *API) RevokeHost(ctx context.Context, p struct {
	Name string `json:"name"`
	Host string `json:"host"`
}) (None, error) {
	return None{}, a.services.Keys.Revoke(ctx, p.Name, p.Host)
}

// FindKeys names the keys in a .env file, or with no path in the environment.
func (*API) FindKeys(_ context.Context, path string) (saved.FoundKeys, error) {
	return saved.FindKeys(path)
}

// ImportKeys stores some of those.
func (a *API) ImportKeys(ctx context.Context, p struct {
	Path  string   `json:"path"`
	Names []string `json:"names"`
}) (None, error) {
	return None{}, a.services.Keys.Import(ctx, p.Path, p.Names)
}
