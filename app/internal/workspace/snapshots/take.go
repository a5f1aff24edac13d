package snapshots

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v3/disk"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/objects"
	"github.com/paddock-app/paddock/internal/git"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/repo"
)

// ErrHome is the error for the home folder, and the folders above it.
var ErrHome = errors.New("snapshots are never taken of the home folder or a folder above it")

// A Scope says what a snapshot covers.
type Scope struct {
	// Dir is absolute, with links resolved. Those of ExtraDirs in its checkout are covered too.
	Dir       string
	ExtraDirs []string
	// Base, if set, gives the folders instead. What it holds is recorded again, even if
	// that is now ignored.
	Base Snapshot
	// Until, if set, skips the files that changed after it.
	Until time.Time
}

// Take records a folder now, and keeps the snapshot until its owner, such as "worktree:ID",
// is released. The disk limit never drops it. See [Snapshots.Files] for what it skipped.
func (s Snapshots) Take(ctx context.Context, dir, owner string) (Snapshot, error) {
	if _, err := os.Stat(dir); err != nil {
		return Snapshot{}, err
	}
	return s.Capture(ctx, Scope{Dir: dir}, func(taken Snapshot) error { return s.Put(pin(owner, taken.ID)) })
}

// Capture takes a snapshot, whole or not at all. It lasts if keep puts it in a record.
func (s Snapshots) Capture(ctx context.Context, scope Scope, keep func(Snapshot) error) (Snapshot, error) {
	snapshot, err := scope.resolve()
	if err != nil {
		return Snapshot{}, err
	}
	g, err := git.Find(os.Environ())
	if err != nil {
		return Snapshot{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, MaxTime, fmt.Errorf("the snapshot took more than %s", MaxTime))
	defer cancel()
	name := cmp.Or(scope.Base.ID.store(), storeFor(snapshot.Top))
	err = s.withStore(ctx, name, false, func(store *objects.Store) error {
		if err := s.record(ctx, g, store, scope, &snapshot); err != nil {
			return err
		}
		if snapshot.ID, err = putSnapshot(store, name, snapshot); err != nil {
			return err
		}
		return keep(snapshot)
	})
	if err != nil {
		return Snapshot{}, cmp.Or(context.Cause(ctx), err)
	}
	return snapshot, nil
}

func putSnapshot(store *objects.Store, storeName string, snapshot Snapshot) (ID, error) {
	doc, _ := json.Marshal(snapshot)
	hash := objects.HashOf(doc)
	return ID(storeName + "-" + hash.String()), store.Put(hash, doc)
}

// resolve returns a snapshot that has only its folders.
func (scope Scope) resolve() (Snapshot, error) {
	if scope.Base.Top != "" {
		return Snapshot{Top: scope.Base.Top, Folders: scope.Base.Folders}, nil
	}
	home := proc.Home(os.Environ())
	if repo.CoversOnlyItself(scope.Dir, home) {
		return Snapshot{}, ErrHome
	}
	snapshot := Snapshot{Top: repo.Checkout(scope.Dir)}
	if snapshot.Top == "" || repo.CoversOnlyItself(snapshot.Top, home) {
		snapshot.Top = scope.Dir
	}
	for _, dir := range append([]string{scope.Dir}, scope.ExtraDirs...) {
		if path, inside := snapshot.Relative(dir); inside {
			snapshot.Folders = append(snapshot.Folders, strings.TrimPrefix(path+"/", "./"))
		}
	}
	slices.Sort(snapshot.Folders)
	snapshot.Folders = slices.Compact(snapshot.Folders)
	return snapshot, nil
}

// Relative turns an absolute path into one of the snapshot's, if it lies in Top.
func (s Snapshot) Relative(absolute string) (path string, inside bool) {
	path, err := filepath.Rel(s.Top, absolute)
	return filepath.ToSlash(path), err == nil && filepath.IsLocal(path)
}

// Covers reports whether a path lies in one of the snapshot's folders.
func (s Snapshot) Covers(path string) bool {
	return slices.ContainsFunc(s.Folders, func(folder string) bool { return strings.HasPrefix(path, folder) })
}

// leadsInto reports whether a folder, with its slash, is or holds one of the snapshot's.
func (s Snapshot) leadsInto(prefix string) bool {
	return slices.ContainsFunc(s.Folders, func(folder string) bool { return strings.HasPrefix(folder, prefix) })
}

// record fills in all but the snapshot's folders and id.
func (s Snapshots) record(ctx context.Context, g git.Git, store *objects.Store, scope Scope, snapshot *Snapshot) error {
	started := time.Now()
	snapshot.ExcludesFile = scope.Base.ExcludesFile
	if snapshot.ExcludesFile == "" {
		snapshot.ExcludesFile = excludesFileOf(ctx, g, snapshot.Top)
	}
	var asking sync.WaitGroup
	var head string
	var known *hashCache
	asking.Go(func() { known = loadHashCache(store, *snapshot) })
	asking.Go(func() { head = headOf(ctx, g, snapshot.Top) })
	root, err := s.list(ctx, g, store, *snapshot, scope.Base.Tree)
	asking.Wait()
	if err != nil {
		return err
	}
	snapshot.Head = head

	r := reading{top: snapshot.Top, store: store, known: known, until: scope.Until, lenient: scope.Base.Top != ""}
	r.room.Store(s.room())
	err = r.readAll(ctx, root)
	known.save(root, started) // Also after a time-out, so that the next snapshot gets further.
	if err != nil {
		return err
	}
	snapshot.Tree, err = putTree(store, root)
	return err
}

// room is how many bytes one snapshot may add.
func (s Snapshots) room() int64 {
	room := s.DiskLimit
	if usage, err := disk.Usage(s.dataDir); err == nil && usage.Total > 0 {
		room = min(room, int64(usage.Free)) //nolint:gosec // No disk is that large.
	}
	return room / 2
}

func putTree(store *objects.Store, folder *item) (objects.Hash, error) {
	entries := make([]objects.Entry, 0, len(folder.children))
	for i := range folder.children {
		child := &folder.children[i]
		var err error
		if child.mode == objects.Folder {
			child.hash, err = putTree(store, child)
		}
		if err != nil {
			return objects.Hash{}, err
		}
		if child.mode != 0 {
			entries = append(entries, objects.Entry{Name: child.name, Mode: child.mode, Hash: child.hash})
		}
	}
	return store.PutTree(entries)
}
