package blame

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/app/internal/workspace/worktrees"
	"github.com/paddock-app/paddock/internal/folders"
	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/store"
)

// A place is a file in a project. It is the same file in each checkout of that project.
type place struct {
	// root is the main checkout, top the checkout that has this copy, and name the path in that.
	root, top, name string
	path            string
	// wasMoved is set where top is an earlier place of the main checkout.
	wasMoved bool
}

func same(a, b string) bool { return folders.Key(a) == folders.Key(b) }

// isCopyOf reports whether two places are one file, in any checkouts.
func (p place) isCopyOf(other place) bool {
	return same(filepath.Join(p.root, p.name), filepath.Join(other.root, other.name))
}

// A locator finds the places of the paths that sessions name, and remembers their folders.
type locator struct {
	// volume is the one network share that may be looked at.
	volume  string
	folders map[string]place
	merged  map[string]func(time.Time) bool
	// movedTo has, for each earlier place of a repository, its root today.
	movedTo map[string]string
}

func newLocator(volume string) locator {
	return locator{
		volume: volume, folders: map[string]place{}, merged: map[string]func(time.Time) bool{},
		movedTo: map[string]string{},
	}
}

// locate takes a path as a session spelled it. The file and its checkout may be gone.
func (l locator) locate(author store.Author, path string) place {
	if !filepath.IsAbs(path) {
		path = filepath.Join(author.Dir, workspace.ExpandHome(path))
	}
	// Looking at a share would connect to whatever host a transcript names.
	if !filepath.IsAbs(path) || folders.IsShare(path) && !same(filepath.VolumeName(path), l.volume) {
		return place{name: path, path: path}
	}
	dir, name := filepath.Split(filepath.Clean(path))
	if _, known := l.folders[dir]; !known {
		l.folders[dir] = locateFolder(filepath.Clean(dir))
	}
	found := l.folders[dir]
	found.path = filepath.Join(found.path, name)
	if found.top == "" {
		found.top, found.root = outsideRepository(author, found.path)
	}
	found = l.afterMoves(found)
	found.name, _ = filepath.Rel(found.top, found.path)
	return found
}

// locateFolder leaves top and root empty for a folder that is in no repository.
func locateFolder(dir string) place {
	dir = resolve(dir)
	if tree, found := store.WorktreeAt(dir); found {
		return place{root: tree.Root, top: tree.Path, path: dir}
	}
	top := repo.Checkout(dir)
	if top == "" {
		return place{path: dir}
	}
	return place{root: repo.Root(top), top: cmp.Or(removedWorktree(top, dir), top), path: dir}
}

// removedWorktree finds one that an agent made inside the checkout, as in ".agent/worktrees/NAME".
func removedWorktree(checkout, dir string) string {
	for ; len(dir) > len(checkout); dir = filepath.Dir(dir) {
		parent, _ := filepath.Rel(checkout, filepath.Dir(dir))
		if strings.HasPrefix(parent, ".") && strings.HasSuffix(parent, "worktrees") {
			return dir
		}
	}
	return ""
}

// outsideRepository allows for a worktree that has been removed since its session was stored.
func outsideRepository(author store.Author, path string) (top, root string) {
	if author.Root != author.Dir && folders.Within(path, []string{author.Dir}) && !workspace.IsFolder(author.Dir) {
		return author.Dir, author.Root
	}
	return filepath.Dir(path), filepath.Dir(path)
}

// resolve follows the links in as much of a path as exists.
func resolve(path string) string {
	if _, err := os.Lstat(path); err != nil && filepath.Dir(path) != path {
		return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
	}
	return workspace.Resolve(path)
}

// Resolve returns the absolute path that blame would read.
func Resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return resolve(path)
}

// hasReached reports whether a change to one copy of a file is known to be in another.
func (l locator) hasReached(from, to place, at time.Time) bool {
	if same(from.top, to.top) || from.top == from.root && !same(from.root, to.root) {
		return true
	}
	if tree, found := worktrees.At(to.top); found && same(from.top, tree.Origin) {
		return at.Before(tree.CreatedAt)
	}
	if l.merged[from.top] == nil {
		l.merged[from.top] = worktrees.MergedWork(from.top)
	}
	return l.merged[from.top](at)
}
