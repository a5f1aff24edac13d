package store

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock-app/paddock/internal/datadir"
)

// WorktreesRootFile holds the path of a repository's main checkout. It lies beside the worktrees
// that Paddock made of that repository.
const WorktreesRootFile = ".root"

// WorktreesDir returns the resolved folder that has a folder of worktrees for each repository.
func WorktreesDir() string {
	data := datadir.Join(os.Environ())
	if resolved, err := filepath.EvalSymlinks(data); err == nil {
		data = resolved
	}
	return filepath.Join(data, datadir.Worktrees)
}

// A WorktreePlace is a folder in a worktree that Paddock made.
type WorktreePlace struct {
	// Root is the repository's main checkout, and Path the worktree's top folder.
	Root, Path string
	// InRoot is the same folder in the main checkout.
	InRoot string
}

// WorktreeAt goes by a resolved folder's path, so it also knows a worktree that has been removed.
func WorktreeAt(dir string) (_ WorktreePlace, found bool) {
	if !strings.Contains(dir, datadir.Worktrees) {
		return WorktreePlace{}, false
	}
	all := WorktreesDir()
	relative, err := filepath.Rel(all, dir)
	parts := strings.Split(relative, string(filepath.Separator))
	if err != nil || !filepath.IsLocal(relative) || len(parts) < 2 {
		return WorktreePlace{}, false
	}
	root, err := os.ReadFile(filepath.Join(all, parts[0], WorktreesRootFile))
	return WorktreePlace{
		Root: string(root), Path: filepath.Join(all, parts[0], parts[1]),
		InRoot: filepath.Join(string(root), filepath.Join(parts[2:]...)),
	}, err == nil
}
