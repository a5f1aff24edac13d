package worktrees

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/app/internal/problem"
)

// A Removal is what removing a worktree did, or would do.
type Removal struct {
	Worktree Worktree `json:"worktree"`
	// Dropped lists the ignored folders of dependencies and caches. They are all that a restore
	// does not bring back.
	Dropped []string `json:"dropped"`
}

// PreviewRemoval returns what Remove would, and changes nothing.
func (w Worktrees) PreviewRemoval(ctx context.Context, dir, name string) (Removal, error) {
	r, record, err := w.lockLive(ctx, dir, name)
	if err != nil {
		return Removal{}, err
	}
	defer r.unlock()
	return r.planRemoval(ctx, record)
}

// Remove takes a worktree out of git and off its path. Its files go into a snapshot, and what
// that leaves out is set aside. Its branch goes too, unless it has commits that the origin lacks.
func (w Worktrees) Remove(ctx context.Context, dir, name string) (Removal, error) {
	r, record, err := w.lockLive(ctx, dir, name)
	if err != nil {
		return Removal{}, err
	}
	defer r.unlock()
	removal, err := r.planRemoval(ctx, record)
	if err != nil {
		return removal, err
	}
	sessions, err := r.Sessions(ctx, removal.Worktree)
	if err != nil {
		return removal, err
	}
	for _, session := range sessions {
		r.rest(ctx, session.ID)
	}
	record.RemovedAt = new(time.Now())
	record.Dropped = removal.Dropped
	snapshot, err := r.snapshots.Take(ctx, record.path(), record.owner())
	if err == nil {
		err = r.snapshots.Sync(ctx, snapshot.ID, record.owner())
	}
	if err != nil {
		return removal, fmt.Errorf("the worktree %s stays, because no snapshot of it was made: %w", record.Name, err)
	}
	record.Snapshot = snapshot.ID
	ctx = context.WithoutCancel(ctx)
	if err := r.keepCommits(ctx, record); err != nil {
		return removal, err
	}
	if err := record.enter(removing); err != nil {
		return removal, err
	}
	leave(record.path(), r.root)
	if err := move(record.path(), record.leftovers()); err != nil {
		err = fmt.Errorf("the worktree %s stays: close the programs that use it: %w", record.Name, err)
		return removal, errors.Join(err, r.markReady(ctx, record))
	}
	removal.Worktree.RemovedAt = record.RemovedAt
	return removal, r.finishRemoval(ctx, record)
}

func (r *repository) planRemoval(ctx context.Context, record *record) (removal Removal, err error) {
	if err := r.checkIdle(ctx, record, true); err != nil {
		return removal, err
	}
	if exists(filepath.Join(record.admin(), "locked")) {
		return removal, fmt.Errorf(`the worktree %s is locked: see "git worktree unlock"`, record.Name)
	}
	if removal.Worktree, err = r.describe(ctx, record); err != nil {
		return removal, err
	}
	removal.Dropped, err = r.checkout(record.path()).rebuildable(ctx)
	return removal, err
}

// keepCommits saves the worktree's commits and staged files from git's garbage collection,
// which will no longer see its HEAD and index.
func (r *repository) keepCommits(ctx context.Context, record *record) error {
	own := r.git.WithEnv("GIT_DIR=" + record.admin())
	if head, err := own.Line(ctx, "rev-parse", "--verify", "HEAD"); err == nil {
		record.Head = head
	}
	refs := "update " + record.ref("head") + " " + record.Head + "\n"
	for _, name := range []string{"MERGE_HEAD", "ORIG_HEAD"} {
		if commit, err := own.Line(ctx, "rev-parse", "--verify", "--quiet", name+"^{commit}"); err == nil {
			refs += "update " + record.ref(strings.ToLower(name)) + " " + commit + "\n"
		}
	}
	if staged, err := own.Line(ctx, "write-tree"); err == nil { // It fails in a conflict.
		refs += "update " + record.ref("index") + " " + staged + "\n"
	}
	_, err := r.git.Feed(ctx, refs, "update-ref", "--stdin")
	return err
}

// finishRemoval can be repeated, and the worktree can be restored at any point of it.
func (r *repository) finishRemoval(ctx context.Context, record *record) error {
	if err := move(record.admin(), record.removedAdmin()); err != nil {
		return err
	}
	if r.originOf(record).isAncestor(ctx, "refs/heads/"+record.Branch, "HEAD") {
		_, _ = r.git.Run(ctx, "branch", "--delete", "--force", "--", record.Branch) // Unless it is checked out.
	}
	if files, err := r.filesIn(ctx, record.Snapshot); err == nil {
		saved := map[string]bool{}
		for _, file := range files {
			saved[file.Path] = true
		}
		thinOut(record, saved)
	}
	return record.enter(removed)
}

// thinOut deletes from a removed worktree the files that its snapshot has, and the dropped
// folders. It enters no link or junction. What it can't delete only takes room.
func thinOut(record *record, saved map[string]bool) {
	if !isRealFolder(record.leftovers()) {
		return
	}
	root, err := os.OpenRoot(record.leftovers())
	if err != nil {
		return
	}
	defer root.Close()
	dropped := setOf(record.Dropped)
	// A later write may be missing from the snapshot. File times lag the clock a little.
	settled := record.RemovedAt.Add(-50 * time.Millisecond)
	var folders []string
	emptied := map[string]bool{}
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.Type() == fs.ModeDir && dropped[name]:
			emptied[path.Dir(name)] = root.RemoveAll(name) == nil
			return fs.SkipDir
		case entry.Type() == fs.ModeDir:
			folders = append(folders, name)
		case saved[name]:
			if info, err := entry.Info(); err == nil && info.ModTime().Before(settled) && info.Mode().IsRegular() {
				emptied[path.Dir(name)] = root.Remove(name) == nil
			}
		}
		return nil
	})
	for _, name := range slices.Backward(folders) {
		if emptied[name] && name != "." && root.Remove(name) == nil {
			emptied[path.Dir(name)] = true
		}
	}
}

// noteDeleted is for a worktree whose folder the user has deleted or moved. Git's folder for
// it stays, since a moved one still uses that.
func (r *repository) noteDeleted(ctx context.Context, record *record) error {
	back, _ := os.ReadFile(filepath.Join(record.admin(), "gitdir"))
	if exists(strings.TrimSpace(string(back))) { // After "git worktree move", it is the user's.
		return r.forget(ctx, record)
	}
	if tip, err := r.git.Line(ctx, "rev-parse", "--verify", "refs/heads/"+record.Branch); err == nil {
		record.Head = tip
	}
	_ = r.keepCommits(ctx, record) // They are gone if the whole repository was made anew.
	record.RemovedAt = new(time.Now())
	return record.enter(removed)
}

// Purge deletes for good what is kept of a removed worktree. Its branch stays, if it has one.
func (w Worktrees) Purge(ctx context.Context, dir, name string) error {
	r, record, err := w.lockRemoved(ctx, dir, name)
	if err != nil {
		return err
	}
	defer r.unlock()
	if err := record.enter(purging); err != nil {
		return err
	}
	return r.finishPurge(context.WithoutCancel(ctx), record)
}

func (r *repository) finishPurge(ctx context.Context, record *record) error {
	// What can't be deleted, such as a container's files, must not hold up the other worktrees.
	if move(record.leftovers(), record.staging()) == nil {
		_ = os.RemoveAll(record.staging())
	}
	if err := errors.Join(os.RemoveAll(record.removedAdmin()), r.snapshots.Release(ctx, record.owner())); err != nil {
		return err
	}
	return r.forget(ctx, record)
}

// lockRemoved finds the worktree of this name that was removed last.
func (w Worktrees) lockRemoved(ctx context.Context, dir, name string) (*repository, *record, error) {
	r, err := w.lock(ctx, dir)
	if err != nil {
		return nil, nil, err
	}
	isLive := func(record *record) bool { return record.State != removed }
	if record := named(slices.DeleteFunc(slices.Clone(r.records), isLive), name); record != nil {
		return r, record, nil
	}
	r.unlock()
	if _, err := r.find(name); err != nil {
		return nil, nil, err
	}
	return nil, nil, problem.Invalidf("the worktree %s has not been removed", name)
}
