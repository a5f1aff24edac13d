package blame

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/paddock-app/paddock/app/internal/workspace/changes"
	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
	"github.com/paddock-app/paddock/internal/edits"
	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/store"
)

// A snapshotRun is a run whose snapshots have one file. They also show what the user and
// other agents did to it meanwhile.
type snapshotRun struct {
	changes.Run
	endedAt time.Time
	// versions are the file before and after the run.
	versions [2]snapshots.Version
	hunk     hunk
	// edits are the run's calls that edit the file.
	edits []*store.Edit
	calls calls
	// ranCommands is set if it may have written the file in another way than by those calls.
	ranCommands bool
	// shared has the lines that a run of another session may have written just as well.
	shared map[string]bool
}

// runsChanging returns the runs that may have changed a file, and were not undone, with their copies of it.
func (c *collector) runsChanging(ctx context.Context, file place) (found []*change, _ error) {
	runs, err := c.store.ChangingRuns(ctx, filepath.Base(file.name), c.filter)
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		if run.Files == nil && same(run.Root, file.root) {
			checkout := c.locate(run.Author, filepath.Join(run.Dir, "file")).top
			run.Files = []string{filepath.Join(checkout, file.name)}
		}
		for _, path := range run.Files {
			if edits.Name(path) != edits.Name(file.name) || !c.locate(run.Author, path).isCopyOf(file) {
				continue
			}
			undone, err := c.isUndone(ctx, run.ID)
			if err != nil {
				return nil, err
			}
			if !undone {
				recorded := &snapshotRun{Run: changes.Run{ID: run.ID}, endedAt: run.EndedAt}
				where := c.locate(run.Author, path)
				found = append(found, &change{Author: run.Author, at: run.StartedAt, place: where, run: recorded})
			}
		}
	}
	return found, nil
}

// recordedChanges returns those runs whose snapshots differ in a file.
func (c *collector) recordedChanges(ctx context.Context, file place) ([]*change, error) {
	history, err := c.runsChanging(ctx, file)
	if err != nil {
		return nil, err
	}
	var opening errgroup.Group
	opening.SetLimit(runtime.GOMAXPROCS(0))
	for _, change := range history {
		opening.Go(func() error { return c.open(ctx, change) })
	}
	err = opening.Wait()
	isUnchanged := func(c *change) bool { return c.run.versions[0].Hash == c.run.versions[1].Hash }
	return slices.DeleteFunc(history, isUnchanged), err
}

// open leaves the versions empty where the snapshots are gone, or lack the file.
func (c *collector) open(ctx context.Context, change *change) error {
	run := change.run
	recorded, found, err := c.changes.Recorded(ctx, run.ID)
	name, inside := recorded.After.Relative(change.place.path)
	if !found || !inside {
		return err
	}
	run.Run = recorded
	before, skippedBefore, beforeErr := c.changes.Snapshots().Lookup(run.Before, name)
	after, skippedAfter, afterErr := c.changes.Snapshots().Lookup(run.After, name)
	if err := errors.Join(beforeErr, afterErr); err != nil || skippedBefore != "" || skippedAfter != "" {
		return unlessMissing(err)
	}
	run.versions = [2]snapshots.Version{before, after}
	calls, err := c.store.RunCalls(ctx, run.ID)
	run.ranCommands = mayWrite(calls)
	return err
}

func unlessMissing(err error) error {
	if errors.Is(err, snapshots.ErrMissing) {
		return nil
	}
	return err
}

var (
	bringsOthersLines = lazyregexp.New(
		`\bgit\s+(?:-C\s+\S+\s+)?(?:pull|merge|rebase|cherry-pick|revert|checkout|switch|reset|restore|stash)(?:\s|$)`)
	startsBranch = lazyregexp.New(`\bgit\s+(?:checkout\s+-b|switch\s+-c)\b`)
)

// mayWrite is false for a run that had git change the files, since those lines are not its work.
func mayWrite(calls []store.Message) (may bool) {
	for _, call := range calls {
		if bringsOthersLines().MatchString(startsBranch().ReplaceAllString(call.Command, "")) {
			return false
		}
		may = may || call.Command != "" || !edits.OnlyReads(call.ToolName) && len(edits.Of(call.Call())) == 0
	}
	return may
}

// snapshotChanges is recordedChanges, with the lines that differ.
func (c *collector) snapshotChanges(ctx context.Context, file place) ([]*change, error) {
	history, err := c.recordedChanges(ctx, file)
	if err != nil {
		return nil, err
	}
	var versions []snapshots.Version
	for _, change := range history {
		versions = append(versions, change.run.versions[:]...)
	}
	keys, err := c.readKeys(ctx, versions)
	if err != nil { // Without the snapshots, the runs' edits are matched.
		return nil, unlessMissing(err)
	}
	for _, change := range history {
		run := change.run
		run.hunk = compare(keys[run.versions[0].Hash], keys[run.versions[1].Hash])
	}
	return history, nil
}

// eachFileBeside visits the other files that a run changed while it added one of the samples,
// with the lines that they had before it.
func (c *collector) eachFileBeside(
	ctx context.Context, history []*change, samples []string, visit func(store.Author, string, []string),
) error {
	const mostFiles = 100
	wanted := newSequence(samples)
	for _, change := range slices.Backward(history) {
		if change.run == nil || !change.run.hunk.takeAdded(wanted) {
			continue
		}
		diff, err := c.changes.Snapshots().Diff(change.run.Before, change.run.After)
		if err != nil {
			return unlessMissing(err)
		}
		var versions []snapshots.Version
		files := slices.DeleteFunc(diff.Changes, func(file snapshots.Change) bool { return !file.Old.Exists() })
		files = files[:min(len(files), mostFiles)]
		for _, file := range files {
			versions = append(versions, file.Old)
		}
		keys, err := c.readKeys(ctx, versions)
		if err != nil {
			return unlessMissing(err)
		}
		for _, file := range files {
			if had := keys[file.Old.Hash]; had != nil {
				visit(change.Author, filepath.Join(change.run.After.Top, file.Path), had)
			}
		}
	}
	return nil
}

// takeAdded reports whether the hunk adds any of the wanted lines, which are then no longer wanted.
func (h hunk) takeAdded(wanted sequence) (found bool) {
	for i, key := range h.after {
		if h.isNew[i] && wanted.has(key) {
			delete(wanted.places, key)
			found = true
		}
	}
	return found
}
