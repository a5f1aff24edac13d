package store

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"

	"github.com/paddock-app/paddock/internal/folders"
	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/store/usage"
)

// A Workspace says where a session works. Policy and history go by the root, so a
// worktree has its repository's trust and totals.
type Workspace struct {
	// Machine is empty for this one.
	Machine string
	// Root is the main checkout of the folder's repository, else the folder itself.
	Root string
	// Dir is the folder that the agent runs in.
	Dir string
}

// WorkspaceAt returns the workspace of a folder on this machine. The path is absolute,
// with links resolved.
func WorkspaceAt(dir string) Workspace {
	workspace := Workspace{Root: dir, Dir: dir}
	if !filepath.IsAbs(dir) {
		return workspace
	}
	if place, found := WorktreeAt(dir); found {
		workspace.Root = place.Root
		return workspace
	}
	// A repository of dotfiles must not make one project of every folder in the home.
	home, _ := os.UserHomeDir()
	if root := repo.Root(dir); !repo.CoversOnlyItself(root, home) {
		workspace.Root = root
	}
	return workspace
}

// rootOfRecorded is for a folder that a transcript or a backup names. A network share is not
// looked at, since that would connect to whatever host the file says.
func rootOfRecorded(dir string) string {
	if folders.IsShare(dir) {
		return dir
	}
	return WorkspaceAt(dir).Root
}

// fillRoots gives a root to the sessions that were stored without one.
func fillRoots(ctx context.Context, tx *sql.Tx) error {
	dirs, err := query(ctx, tx, single[string], `SELECT DISTINCT cwd FROM sessions WHERE root = '' AND cwd != ''`)
	if err != nil {
		return err
	}
	w := newScript(ctx, tx)
	for _, dir := range dirs {
		w.exec(`UPDATE sessions SET root = ? WHERE cwd = ? AND +root = '' AND machine = ''`, rootOfRecorded(dir), dir)
	}
	return w.err
}

// Folders lists the folders of this machine in which sessions have worked.
func (s *Store) Folders(ctx context.Context) ([]string, error) {
	dirs, err := query(ctx, s.db, single[string],
		`SELECT DISTINCT cwd FROM sessions WHERE cwd != '' AND machine = '' ORDER BY cwd`)
	return dirs, during("list folders", err)
}

// Roots lists the roots in which sessions have worked. Another machine's are as [usage.ProjectKey] gives them.
func (s *Store) Roots(ctx context.Context) ([]string, error) {
	roots := []string{}
	var machine, root string
	err := each(ctx, s.db, []any{&machine, &root}, func() bool {
		roots = append(roots, usage.ProjectKey(machine, root))
		return true
	}, `SELECT DISTINCT machine, root FROM sessions WHERE root != '' ORDER BY machine, root`)
	return roots, during("list projects", err)
}
