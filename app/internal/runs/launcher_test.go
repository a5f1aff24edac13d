package runs

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/health"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/builtin"
	"github.com/paddock-app/paddock/store"
)

// openLauncher has the built-in runtimes, and a home and a store in dir.
func openLauncher(t testing.TB, dir string) Launcher {
	t.Setenv("HOME", dir)
	t.Setenv("PADDOCK_HOME", filepath.Join(dir, "data"))
	db, err := store.Open(t.Context(), filepath.Join(dir, "data"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	registry := builtin.Registry(runtimes.Host{Secrets: db.Vault(), KnownSecrets: db.Vault(), Ledger: db, Journal: db})
	things := saved.New(db, registry, saved.NewTransforms(db, nil))
	return NewLauncher(db, registry, things, health.NewDoctor(db, registry, things))
}
