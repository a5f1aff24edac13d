// Package worktrees owns the git worktrees that Paddock makes: creating them, merging their
// work back, and removing them in a way that can be undone.
//
// They live in the data folder, each with a record of what it was made from. A step that
// takes several moves is noted in that record first, so the next call finishes one that a
// kill cut short. A repository's hooks and filters run only if it is trusted.
package worktrees

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/store"
)

// Worktrees works on those of the repository that holds the folder which a method is given.
type Worktrees struct {
	store     *store.Store
	trust     workspace.Trust
	snapshots snapshots.Snapshots
	// rest ends a session's idle agent, which would keep its folder in use.
	rest func(ctx context.Context, sessionID string)
}

// New takes a function that ends the idle agent of a session.
func New(db *store.Store, rest func(ctx context.Context, sessionID string)) Worktrees {
	snaps := snapshots.New(filepath.Dir(db.Path()))
	return Worktrees{store: db, trust: workspace.NewTrust(db), snapshots: snaps, rest: rest}
}

// A Worktree is one that Paddock made.
type Worktree struct {
	// ID tells apart removed worktrees that had the same name. It serves as a name too.
	ID   string `json:"id"`
	Name string `json:"name"`
	Path string `json:"path"`
	// Branch is empty for a detached HEAD.
	Branch string `json:"branch"`
	// Origin is the checkout that it was made from, and is merged into.
	Origin    string     `json:"origin"`
	Port      int        `json:"port"`
	CreatedAt time.Time  `json:"createdAt"`
	RemovedAt *time.Time `json:"removedAt,omitempty"`
	// DeletedOutside is set if its folder was deleted outside Paddock. Only its commits can be restored.
	DeletedOutside bool `json:"deletedOutside,omitempty"`

	// List and Get set these. Commits counts those that the origin lacks. The size of a
	// removed worktree is that of the files kept outside its snapshot.
	Dirty     bool  `json:"dirty"`
	Commits   int   `json:"commits"`
	Running   bool  `json:"running"`
	SizeBytes int64 `json:"sizeBytes"`

	// Dir is the folder that was asked about, as it is in the worktree.
	Dir string `json:"-"`
	// NeedsSetup is true until [Worktrees.MarkSetUp].
	NeedsSetup bool `json:"-"`
	// Notes say what the user should know about the call that returned it.
	Notes []string `json:"-"`
}

// Env returns the variables that every run in it gets.
func (t Worktree) Env() map[string]string {
	return map[string]string{
		"PADDOCK_WORKTREE": t.Name, "PADDOCK_PORT": strconv.Itoa(t.Port), "PADDOCK_MAIN_CHECKOUT": t.Origin,
	}
}

// At returns the worktree that holds a resolved folder, or else the last one that did.
func At(dir string) (_ Worktree, found bool) {
	place, ok := store.WorktreeAt(dir)
	if !ok {
		return Worktree{}, false
	}
	records, _ := readRecords(filepath.Dir(place.Path)) // Listing them reports a damaged one.
	r := named(records, filepath.Base(place.Path))
	if r == nil {
		return Worktree{}, false
	}
	tree := r.worktree()
	tree.Dir = dir
	return tree, true
}

// List returns a repository's worktrees, the newest first, and the removed ones last.
func (w Worktrees) List(ctx context.Context, dir string) ([]Worktree, error) {
	r, err := w.lock(ctx, dir)
	if err != nil {
		return nil, err
	}
	r.unlock()
	trees := []Worktree{}
	for _, record := range r.records {
		tree, err := r.describe(ctx, record)
		if err != nil {
			return nil, err
		}
		if record.State == removed {
			tree.SizeBytes = sizeOf(record.leftovers())
		} else {
			tree.SizeBytes = sizeOf(record.path())
		}
		trees = append(trees, tree)
	}
	return trees, nil
}

// Get is List for one, without its size.
func (w Worktrees) Get(ctx context.Context, dir, name string) (Worktree, error) {
	r, err := w.lock(ctx, dir)
	if err != nil {
		return Worktree{}, err
	}
	r.unlock()
	record, err := r.find(name)
	if err != nil {
		return Worktree{}, err
	}
	return r.describe(ctx, record)
}

// MarkSetUp notes that a worktree needs no set-up command any more.
func (w Worktrees) MarkSetUp(ctx context.Context, tree Worktree) error {
	r, record, err := w.lockLive(ctx, tree.Path, tree.ID)
	if err != nil {
		return err
	}
	defer r.unlock()
	record.SetUp = true
	return record.save()
}

// Sessions returns those that last worked in a worktree, the latest first.
func (w Worktrees) Sessions(ctx context.Context, tree Worktree) ([]store.Session, error) {
	return w.store.Sessions(ctx, store.Filter{Machine: store.ThisMachine, Project: tree.Path, Since: tree.CreatedAt})
}

func (r *repository) describe(ctx context.Context, record *record) (Worktree, error) {
	tree := record.worktree()
	tip := record.Head
	if record.State == ready && record.checkOwned() == nil {
		files := r.checkout(record.path())
		changes, err := files.changes(ctx)
		if err != nil {
			return tree, err
		}
		tree.Dirty = len(changes) > 0
		tip, _ = files.head(ctx) // An orphan branch has no commits to count.
	}
	if count, err := r.originOf(record).Line(ctx, "rev-list", "--count", "HEAD.."+tip, "--"); err == nil {
		tree.Commits, _ = strconv.Atoi(count)
	}
	live, err := r.liveIn(ctx, record)
	tree.Running = record.State == ready && slices.ContainsFunc(live, isRunning)
	return tree, err
}

func isRunning(run store.Run) bool { return run.Status == store.StatusRunning }

// liveIn includes the runs that have ended, but left a background job.
func (r *repository) liveIn(ctx context.Context, record *record) ([]store.Run, error) {
	runs, err := r.store.LiveRuns(ctx)
	return slices.DeleteFunc(runs, func(run store.Run) bool { return !repo.Holds(record.path(), run.Dir) }), err
}

func (r *repository) checkIdle(ctx context.Context, record *record, jobsToo bool) error {
	runs, err := r.liveIn(ctx, record)
	for _, run := range runs {
		if isRunning(run) {
			return fmt.Errorf("a run is live in the worktree %s: wait for it, or end it with \"paddock stop %s\"",
				record.Name, run.SessionID)
		}
		if jobsToo {
			return fmt.Errorf("a background job is live in the worktree %s: end it with \"paddock stop %s\"",
				record.Name, run.SessionID)
		}
	}
	return err
}

func (r *repository) find(name string) (*record, error) {
	if record := named(r.records, name); record != nil {
		return record, nil
	}
	return nil, problem.Invalidf(`Paddock has made no worktree named %q in %s: see "paddock worktrees list"`,
		name, r.root)
}

// sizeOf follows no link.
func sizeOf(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil //nolint:nilerr // What can't be read is not counted.
		}
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		return nil
	})
	return size
}
