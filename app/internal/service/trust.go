package service

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/paddock-app/paddock/internal/store"
)

// Trust remembers the folders whose own hooks, plugins and MCP servers may run.
// Trust in a folder covers the folders inside it.
type Trust struct{ store *store.Store }

// List returns the trusted folders.
func (t Trust) List(ctx context.Context) ([]string, error) { return t.store.TrustedFolders(ctx) }

// Covers reports whether a resolved folder is trusted.
func (t Trust) Covers(ctx context.Context, dir string) (bool, error) {
	folders, err := t.List(ctx)
	return slices.ContainsFunc(folders, func(folder string) bool { return holds(folder, dir) }), err
}

// holds reports whether dir is the folder, or lies inside it.
func holds(folder, dir string) bool {
	relative, err := filepath.Rel(folder, dir)
	return err == nil && filepath.IsLocal(relative)
}

// Add trusts a folder.
func (t Trust) Add(ctx context.Context, dir string) error {
	if !isFolder(dir) {
		return Invalidf("%s is not a folder", dir)
	}
	return t.store.SetTrusted(ctx, resolve(dir), true)
}

// Remove takes the trust in a folder back.
func (t Trust) Remove(ctx context.Context, dir string) error {
	folders, err := t.List(ctx)
	if err != nil {
		return err
	}
	if dir = resolve(dir); !slices.Contains(folders, dir) {
		return Invalidf("%s is not in the list of trusted folders", dir)
	}
	return t.store.SetTrusted(ctx, dir, false)
}

// isFolder is false also for a current folder that has been removed.
func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() && filepath.IsAbs(resolve(path))
}

// resolve returns a path as a session has it, as far as it still exists.
func resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
