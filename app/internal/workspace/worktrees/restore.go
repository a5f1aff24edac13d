package worktrees

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/paddock-app/paddock/app/internal/plural"
)

// Restore brings back the worktree of this name that was removed last, at its old path.
func (w Worktrees) Restore(ctx context.Context, dir, name string) (Worktree, error) {
	r, record, err := w.lockRemoved(ctx, dir, name)
	if err != nil {
		return Worktree{}, err
	}
	defer r.unlock()
	if exists(record.path()) {
		return Worktree{}, fmt.Errorf("%s is in use again: remove that worktree, and then restore %s",
			record.path(), record.ID)
	}
	notes, err := r.restore(ctx, record)
	if err != nil {
		return Worktree{}, fmt.Errorf("restore the worktree %s: %w", record.Name, err)
	}
	tree := record.worktree()
	tree.Notes = notes
	return tree, nil
}

func (r *repository) restore(ctx context.Context, record *record) (notes []string, err error) {
	// A deletion by hand leaves this, and so may an attempt that was killed.
	if err := os.RemoveAll(record.admin()); err != nil {
		return nil, err
	}
	if notes, err = r.restoreBranch(ctx, record); err != nil {
		return nil, err
	}
	switch {
	case record.Snapshot == "":
		notes = append(notes, "Its folder was deleted outside Paddock, so only what was committed is back.")
		record.SetUp = false
		if _, err = r.checkOut(ctx, record); err == nil {
			err = includeIgnored(ctx, r.originOf(record), r.checkout(record.staging()), record)
		}
		record.Start, record.StartOn = "", ""
	case !exists(record.removedAdmin()):
		if err = r.register(ctx, record); err == nil {
			_, err = r.git.In(record.staging()).Run(ctx, "read-tree", "--no-recurse-submodules", "HEAD")
		}
	}
	if err == nil && record.Snapshot != "" {
		err = r.writeSnapshot(ctx, record.Snapshot, record.staging())
	}
	if err != nil {
		return nil, err
	}
	// The files that were set aside are never older than the snapshot's.
	if err := moveMissing(record.staging(), record.leftovers()); err != nil {
		return nil, err
	}
	if len(record.Dropped) > 0 {
		notes = append(notes, "These were not kept, so install or build them again: "+plural.List(record.Dropped))
		record.SetUp = false
	}
	if err := record.enter(restoring); err != nil {
		return nil, err
	}
	return notes, r.finishRestore(context.WithoutCancel(ctx), record)
}

// restoreBranch makes the worktree's branch again. It takes a new one if the old has moved or is
// checked out elsewhere, because the worktree's files would then undo those commits.
func (r *repository) restoreBranch(ctx context.Context, record *record) (notes []string, err error) {
	branch := record.Branch
	hasAdmin := exists(record.removedAdmin())
	if hasAdmin {
		if branch = branchIn(record.removedAdmin()); branch == "" {
			return nil, nil
		}
	}
	state, err := r.git.Line(ctx, "for-each-ref", "--format=%(objectname)%(worktreepath)", "refs/heads/"+branch)
	if err != nil || state == record.Head {
		return nil, err
	}
	if state != "" {
		old := branch
		if branch, err = r.freeBranch(ctx, record.Name); err != nil {
			return nil, err
		}
		notes = []string{fmt.Sprintf("The branch %s has moved or is in use, so the worktree is on %s.", old, branch)}
	}
	if _, err := r.git.Run(ctx, "branch", "--no-track", "--", branch, record.Head); err != nil {
		return nil, err
	}
	if state != "" {
		record.Branch = branch
	}
	if hasAdmin {
		_, err = r.git.WithEnv("GIT_DIR="+record.removedAdmin()).Run(ctx, "symbolic-ref", "HEAD", "refs/heads/"+branch)
	}
	return notes, errors.Join(err, record.save())
}

// finishRestore can be repeated. All of the files are in place by now.
func (r *repository) finishRestore(ctx context.Context, record *record) error {
	if err := move(record.removedAdmin(), record.admin()); err != nil {
		return err
	}
	if err := move(record.leftovers(), record.path()); err != nil {
		return err
	}
	if err := record.link(record.path()); err != nil {
		return err
	}
	r.checkout(record.path()).refreshIndex(ctx)
	return r.markReady(ctx, record)
}

// markReady drops what a removal has noted and kept.
func (r *repository) markReady(ctx context.Context, record *record) error {
	record.RemovedAt, record.Snapshot, record.Dropped = nil, "", nil
	if err := record.enter(ready); err != nil {
		return err
	}
	return r.snapshots.Release(ctx, record.owner())
}
