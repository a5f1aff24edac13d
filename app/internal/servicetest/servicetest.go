// Package servicetest gives the services' tests a store, a home and runtimes of their own.
package servicetest

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// Store opens one in a new home folder, which it also returns.
func Store(t testing.TB) (db *store.Store, home string) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(name, home)
	}
	t.Setenv("PADDOCK_HOME", filepath.Join(home, "data"))
	t.Setenv("PADDOCK_OFFLINE", "1")
	db, err = store.Open(t.Context(), filepath.Join(home, "data"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db, home
}

// A Runtime does nothing, and has the keys of an agent's config.
type Runtime struct {
	ID  string
	Can runtimes.Capabilities
}

// Describe implements [runtimes.Runtime].
func (r Runtime) Describe() runtimes.Descriptor {
	const schema = `{"type": "object", "properties": {"model_id": {}, "binary_path": {}, "extra_args": {}, "env": {}}}`
	return runtimes.Descriptor{ID: r.ID, Name: r.ID, ConfigSchema: json.RawMessage(schema)}
}

// Capabilities implements [runtimes.Runtime].
func (r Runtime) Capabilities(context.Context, runtimes.Setup) runtimes.Capabilities { return r.Can }

// Turn implements [runtimes.Runtime].
func (Runtime) Turn(context.Context, *runtimes.Turn) (runtimes.Outcome, error) {
	return runtimes.Outcome{}, nil
}

// Registry has no journal, and no keyring.
func Registry(t testing.TB, all ...runtimes.Runtime) *runtimes.Registry {
	registry, err := runtimes.NewRegistry(runtimes.Host{}, all...)
	require.NoError(t, err)
	return registry
}

// WriteFile also makes the file's folder, and returns the path.
func WriteFile(t testing.TB, path, text string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// Repository lays out a main checkout and a linked worktree in dir, as git does. Each has a folder "web".
func Repository(t testing.TB, dir string) (main, worktree string) {
	main = filepath.Join(dir, "src", "shop")
	worktree = filepath.Join(dir, "trees", "fix")
	record := filepath.Join(main, ".git", "worktrees", "fix")
	WriteFile(t, filepath.Join(main, ".git", "HEAD"), "")
	WriteFile(t, filepath.Join(record, "gitdir"), filepath.Join(worktree, ".git"))
	WriteFile(t, filepath.Join(worktree, ".git"), "gitdir: "+record)
	WriteFile(t, filepath.Join(main, "web", "index.html"), "")
	WriteFile(t, filepath.Join(worktree, "web", "index.html"), "")
	return main, worktree
}
