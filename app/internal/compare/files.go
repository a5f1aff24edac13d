package compare

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/workspace/changes"
	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
	"github.com/paddock-app/paddock/app/internal/workspace/worktrees"
	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/store"
)

func snapshotOwner(id string) string { return "comparison:" + id }

// capture takes a snapshot that lasts while a comparison runs. One that a kill leaves is
// not pinned, so the disk limit drops it.
func (c Comparisons) capture(ctx context.Context, id string, scope snapshots.Scope) (snapshots.Snapshot, error) {
	all := c.changes.Snapshots()
	return all.Capture(ctx, scope, func(taken snapshots.Snapshot) error {
		return all.Put(snapshots.Record{
			Owner: snapshotOwner(id), Name: string(taken.ID), At: time.Now(), Busy: true,
			Snapshots: []snapshots.ID{taken.ID},
		})
	})
}

// startOf returns the snapshot that every entry starts from.
func (c Comparisons) startOf(ctx context.Context, comparison Comparison, replay *runs.PastRun) (snapshots.ID, error) {
	if replay == nil {
		now, err := c.capture(ctx, comparison.ID, snapshots.Scope{Dir: repo.Checkout(comparison.Dir)})
		if err != nil {
			return "", fmt.Errorf("can't record the files to start from: %w", err)
		}
		return now.ID, nil
	}
	before, err := c.before(ctx, *replay)
	return before.ID, err
}

// hashOfFiles is the same on every machine that has the same files.
func (c Comparisons) hashOfFiles(ctx context.Context, id snapshots.ID) (string, error) {
	snapshot, err := c.changes.Snapshots().Open(ctx, id)
	return fmt.Sprint(snapshot.Tree), err
}

func (c Comparisons) before(ctx context.Context, past runs.PastRun) (snapshots.Snapshot, error) {
	run, err := c.changes.Run(ctx, past.ID)
	if err == nil && run.Start.ID == "" {
		err = problem.Invalidf("run %d can't be replayed, because its files are not known: %s", run.Number, run.Problem)
	}
	return run.Start, err
}

// FolderOf returns the folder that a replay of a run is for. It fails if the run has no snapshot.
func (c Comparisons) FolderOf(ctx context.Context, past runs.PastRun) (string, error) {
	before, err := c.before(ctx, past)
	if err != nil {
		return "", err
	}
	dir := past.Dir
	if !repo.Holds(before.Top, dir) { // The session has moved since.
		dir = filepath.Join(before.Top, before.Folders[0])
	}
	if tree, found := worktrees.At(dir); found && tree.RemovedAt != nil {
		subfolder, err := filepath.Rel(tree.Path, dir)
		return filepath.Join(tree.Origin, subfolder), err
	}
	return dir, nil
}

// moveIn makes the entry's worktree, sets it up, and records what it then holds.
func (e *entrant) moveIn(ctx context.Context) error {
	start := worktrees.Start{Snapshot: e.plan.Start}
	tree, err := e.launcher.Worktrees().Open(ctx, e.plan.Comparison.Dir, e.entry.Worktree, start)
	if err != nil {
		return err
	}
	e.entry.Path = tree.Path
	e.entry.Notes = tree.Notes
	e.spec.Options.Dir = tree.Dir
	if err := e.save(ctx, e.plan.Comparison.ID, e.entry); err != nil {
		return err
	}
	note := func(text string) { e.entry.Notes = append(e.entry.Notes, text) }
	e.spec, err = e.launcher.EnterWorktree(ctx, e.spec, note)
	if err != nil {
		return err
	}
	e.first, err = e.capture(ctx, e.plan.Comparison.ID, snapshots.Scope{Dir: tree.Path})
	e.latest = e.first
	return err
}

// measure records the worktree after a run, and sums up how it differs from the start.
func (e *entrant) measure(ctx context.Context) (err error) {
	e.latest, err = e.capture(ctx, e.plan.Comparison.ID, snapshots.Scope{Base: e.first})
	if err != nil {
		return fmt.Errorf("can't record its changes: %w", err)
	}
	all := e.changes.Snapshots()
	diff, err := all.Diff(e.first, e.latest)
	if err != nil {
		return err
	}
	counts, err := all.CountLines(ctx, diff.Changes)
	var files []change
	for _, c := range diff.Changes {
		count := counts[c.Path]
		files = append(files, change{
			path: c.Path, isNew: !c.Old.Exists(), added: count.Added, removed: count.Removed,
			inlineTests: changesInlineTests(ctx, all, c),
		})
	}
	for _, skipped := range diff.Skipped {
		files = append(files, change{path: skipped.Path})
	}
	e.entry.Diff = summarise(files, judgeFor(e.plan.Comparison))
	return err
}

// takeBack puts the worktree's files back as the last run left them. Ignored ones stay.
func (e *entrant) takeBack(ctx context.Context) error {
	checked, err := e.capture(ctx, e.plan.Comparison.ID, snapshots.Scope{Base: e.latest})
	if err != nil {
		return err
	}
	continued, err := e.hasLaterRun(ctx, e.entry)
	if err != nil {
		return err
	}
	if continued {
		return errors.New("the session was given another turn meanwhile, whose changes must stay")
	}
	diff, err := e.changes.Snapshots().Diff(checked, e.latest)
	if err != nil || len(diff.All()) == 0 {
		return err
	}
	// The user's edits of that time can't be told from the check's, so all of it can be redone.
	const label = "what changed during the check"
	_, err = e.changes.Do(ctx, changes.SetAside(e.entry.SessionID, checked.Top, label, diff.All()...))
	return err
}

func (c Comparisons) hasLaterRun(ctx context.Context, entry Entry) (bool, error) {
	recorded, err := c.store.Runs(ctx, entry.SessionID)
	return len(recorded) > 0 && recorded[len(recorded)-1].ID != entry.LastRunID, err
}

func judgeFor(comparison Comparison) judge {
	dir, _ := filepath.Rel(repo.Checkout(comparison.Dir), comparison.Dir)
	return judgeOf(comparison.CheckCommand, filepath.ToSlash(dir))
}

// lookAtFiles adds what only the disk knows: where the worktrees are now, and the changes
// that a kill kept from being recorded, or that later turns made.
func (c Comparisons) lookAtFiles(ctx context.Context, comparison Comparison) Comparison {
	for i := range comparison.Entries {
		entry := &comparison.Entries[i]
		if entry.Machine != "" {
			continue
		}
		tree, found := worktrees.At(entry.Path)
		entry.PutAway = found && tree.RemovedAt != nil
		if !found {
			entry.Path = ""
		}
		if entry.Status != store.StatusRunning && !entry.unmeasured {
			entry.Continued, _ = c.hasLaterRun(ctx, *entry) // The store has just been read.
		}
		if !entry.unmeasured && !entry.Continued {
			continue
		}
		diff, _ := c.changes.SessionDiff(ctx, entry.SessionID) // Without it, the last figures stay.
		var files []change
		for _, f := range diff.Files {
			isNew := f.Status == changes.Added
			files = append(files, change{
				path: f.Path, isNew: isNew, added: f.Added, removed: f.Removed,
				inlineTests: changesInlineTests(ctx, c.changes.Snapshots(), f.Change()),
			})
		}
		if len(files) > 0 {
			entry.Diff = summarise(files, judgeFor(comparison))
		}
	}
	return comparison
}
