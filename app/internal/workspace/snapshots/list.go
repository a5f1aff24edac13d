package snapshots

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/objects"
	"github.com/paddock-app/paddock/internal/git"
	"github.com/paddock-app/paddock/internal/gitignore"
	"github.com/paddock-app/paddock/internal/repo"
)

// unseen are the names that no snapshot has.
var unseen = []string{".git", ".hg", ".jj", ".svn", pendingName}

// installed are the ignored folders in which .worktreeinclude finds only what it names by
// its path. They are large, and hold nothing of the user's.
var installed = []string{"node_modules", ".venv", "venv", "target", "vendor", "__pycache__", ".gradle", ".next"}

// A listing walks the working files, and decides which belong in a snapshot. It asks git
// only what is tracked. So it needs no repository, sees into nested ones, and learns the
// names of what is ignored in the same pass.
type listing struct {
	ctx      context.Context
	git      git.Git
	store    *objects.Store
	snapshot Snapshot
	// own are the folders of Paddock's that may lie in the snapshot's.
	own []string
	// users are the user's patterns for every repository, and include is .worktreeinclude.
	users, include *gitignore.Rules

	group *errgroup.Group
	count atomic.Int64
}

// A place is a folder, with what it inherits.
type place struct {
	// prefix is "" for the top, else the path and a slash.
	prefix string
	rules  *gitignore.Rules
	// tracked lists the paths in its checkout's index, sorted.
	tracked func() []string
	// base returns its entries in [Scope.Base].
	base func() map[string]objects.Entry
	// ignored is set in an ignored folder, and included in one that .worktreeinclude names.
	ignored, included bool
}

func (s Snapshots) list(
	ctx context.Context, g git.Git, store *objects.Store, snapshot Snapshot, base objects.Hash,
) (*item, error) {
	l := &listing{git: g, store: store, snapshot: snapshot, users: gitignore.Read(snapshot.ExcludesFile, "", nil, nil)}
	included, _ := gitignore.Included(snapshot.Top) // A snapshot without those files is better than none.
	l.include = gitignore.Parse(included)
	if dataDir, err := filepath.EvalSymlinks(s.dataDir); err == nil {
		for _, dir := range []string{dataDir, filepath.Join(dataDir, "snapshots")} {
			if path, inside := snapshot.Relative(dir); inside {
				l.own = append(l.own, path)
			}
		}
	}
	l.group, l.ctx = errgroup.WithContext(ctx)
	l.group.SetLimit(workers())
	root := &item{mode: objects.Folder}
	top := place{rules: l.users, tracked: func() []string { return nil }}
	top.base = l.entriesOf(func() objects.Hash { return base })
	l.group.Go(func() error { return l.visit(root, top) })
	if err := l.group.Wait(); err != nil {
		return nil, err
	}
	if root.mode == modeUnreadable {
		return nil, fmt.Errorf("%s can't be read", snapshot.Top)
	}
	return root, ctx.Err()
}

func workers() int { return min(runtime.GOMAXPROCS(0), 8) }

func (l *listing) entriesOf(tree func() objects.Hash) func() map[string]objects.Entry {
	return sync.OnceValue(func() map[string]objects.Entry {
		entries, _ := l.store.Tree(tree()) // Without them, what is now ignored is skipped.
		return entries
	})
}

func (l *listing) visit(folder *item, p place) error {
	if err := l.ctx.Err(); err != nil {
		return err
	}
	dir := filepath.Join(l.snapshot.Top, p.prefix)
	children, err := readFolder(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		folder.skip(modeUnreadable)
		return nil
	}
	if l.count.Add(int64(len(children))) > MaxFiles {
		return fmt.Errorf("the folder has more than %d files", MaxFiles)
	}
	has := func(name string) bool {
		return slices.ContainsFunc(children, func(it item) bool { return it.name == name })
	}
	if has(".git") && repo.Checkout(dir) == dir {
		folder.isCheckout = true
		p = l.enterCheckout(p, dir)
	}
	if has(".gitignore") {
		p.rules = gitignore.Read(filepath.Join(dir, ".gitignore"), p.prefix, p.rules, nil)
	}
	folder.children = children
	for i := range children {
		child := &children[i]
		inner := l.judge(child, p)
		if child.mode != objects.Folder {
			continue
		}
		inner.prefix = p.prefix + child.name + "/"
		inner.base = l.folderIn(p.base, child.name)
		if err := l.descend(child, inner); err != nil {
			return err
		}
	}
	return nil
}

// descend leaves the folder to another worker if one is free.
func (l *listing) descend(folder *item, p place) error {
	if l.group.TryGo(func() error { return l.visit(folder, p) }) {
		return nil
	}
	return l.visit(folder, p)
}

func (l *listing) folderIn(parent func() map[string]objects.Entry, name string) func() map[string]objects.Entry {
	return l.entriesOf(func() objects.Hash { return treeOf(parent()[name]) })
}

// enterCheckout starts afresh, as git does in a nested repository.
func (l *listing) enterCheckout(p place, dir string) place {
	p.rules = gitignore.Read(filepath.Join(repo.SharedGitDir(dir), "info", "exclude"), p.prefix, l.users, nil)
	if p.ignored {
		return p
	}
	p.tracked = sync.OnceValue(func() []string {
		paths := trackedIn(l.ctx, l.git, l.store, dir)
		for i := range paths {
			paths[i] = p.prefix + paths[i]
		}
		return paths
	})
	return p
}

// judge drops or skips an item that does not belong. It returns what a folder passes on.
func (l *listing) judge(it *item, p place) place {
	path := p.prefix + it.name
	isFolder := it.mode == objects.Folder
	isOnTheWay := isFolder && l.snapshot.leadsInto(path+"/")
	if isOnTheWay {
		if p.rules.Match(path, it.name, true) {
			p.rules = l.users // Someone who works in an ignored folder wants its files.
		}
		return p
	}
	if it.mode == 0 || slices.Contains(unseen, it.name) || slices.Contains(l.own, path) || !l.snapshot.Covers(path) {
		it.mode = 0
		return p
	}
	p.included = p.included || l.include.Match(path, it.name, isFolder)
	p.ignored = !p.included && (p.ignored || p.rules.Match(path, it.name, isFolder))
	if p.ignored {
		_, isTracked := slices.BinarySearch(p.tracked(), path) // A submodule is.
		p.ignored = !isTracked
	}
	if p.ignored && !l.isWanted(it, p) {
		it.skip(modeIgnored)
	}
	return p
}

// isWanted reports whether an ignored item is in the base, or is a folder that may hold
// something tracked or included.
func (l *listing) isWanted(it *item, p place) bool {
	if before := p.base()[it.name]; before.Mode != 0 && reasonFor(before.Mode) == "" {
		return true
	}
	if it.mode != objects.Folder {
		return false
	}
	prefix := p.prefix + it.name + "/"
	tracked := p.tracked()
	if i, _ := slices.BinarySearch(tracked, prefix); i < len(tracked) && strings.HasPrefix(tracked[i], prefix) {
		return true
	}
	may, named := l.include.ReachesInto(prefix)
	return named || may && !slices.Contains(installed, it.name)
}
