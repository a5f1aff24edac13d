package changes

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
	"github.com/paddock-app/paddock/internal/edits"
	"github.com/paddock-app/paddock/runtimes"
)

// maxSeenBytes bounds the memory for the versions that a witness keeps.
const maxSeenBytes = 32 << 20

// A witness tells a run's own changes from those that the user, or another program, made
// while it went on. Two snapshots can't, so it compares the time at which a file changed with
// the times at which the agent's tools ran. When in doubt, a change is the run's.
type witness struct {
	before  snapshots.Snapshot
	dir     string
	started time.Time

	mu       sync.Mutex
	activity activity
	// named has the files that each unfinished call reads or edits.
	named map[string][]string
	// asking has the call of each request that waits for an answer.
	asking map[string]string
	// seen has the versions that files had around those calls, oldest first.
	seen      map[string][]datedVersion
	seenBytes int64
}

type datedVersion struct {
	snapshots.Version
	changed time.Time
}

func (c Changes) newWitness(run Run, dir string) *witness {
	return &witness{
		before: run.Before, dir: dir, started: run.record.At.Add(-c.eventLag),
		activity: activity{lag: c.eventLag, calls: map[string]*period{}, awake: time.Now()},
		named:    map[string][]string{}, asking: map[string]string{}, seen: map[string][]datedVersion{},
	}
}

func (w *witness) follow(event runtimes.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch body := event.Body.(type) {
	case runtimes.ToolStarted:
		w.activity.start(body, time.Now())
		w.named[body.ID] = w.filesOf(callOf(body))
		w.look(body.ID)
	case runtimes.PermissionRequest:
		w.asking[body.ID] = body.ToolID
		w.activity.pause(body.ToolID, time.Now())
	case runtimes.PermissionResolved:
		w.activity.resume(w.asking[body.ID], time.Now())
		w.look(w.asking[body.ID])
		delete(w.asking, body.ID)
	case runtimes.ToolFinished:
		w.activity.finish(body.ID, time.Now())
		w.look(body.ID)
		delete(w.named, body.ID)
	}
}

func (w *witness) noteAwake() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.activity.noteAwake(time.Now())
}

func (w *witness) filesOf(call edits.Call) (paths []string) {
	spelled := []string{edits.FileRead(call)}
	for _, edit := range edits.Of(call) {
		spelled = append(spelled, edit.Path)
	}
	for _, name := range spelled {
		if path, inside := w.before.Relative(resolve(w.dir, name)); name != "" && inside {
			paths = append(paths, path)
		}
	}
	return paths
}

// look keeps the versions of a call's files that have changed since it last looked.
func (w *witness) look(callID string) {
	files := snapshots.NewWorkingFiles(w.before.Top)
	for _, path := range w.named[callID] {
		last := w.started
		if seen := w.seen[path]; len(seen) > 0 {
			last = seen[len(seen)-1].changed
		}
		changed, size, found := files.Stat(path)
		if !found || !changed.After(last) || w.seenBytes+size > maxSeenBytes {
			continue
		}
		version, err := files.Read(path)
		// A tool may be writing it. Then the time is not that of what was read.
		if again, _, _ := snapshots.NewWorkingFiles(w.before.Top).Stat(path); err == nil && again.Equal(changed) {
			w.seen[path] = append(w.seen[path], datedVersion{Version: version, changed: changed})
			w.seenBytes += size
		}
	}
}

// byOthers returns the steps of a file's change that the run did not make, in their order.
func (w *witness) byOthers(
	change snapshots.Change, edited bool, files *snapshots.WorkingFiles,
) (others []snapshots.Change, all bool) {
	if !edited && !w.activity.wroteAnywhere() {
		return []snapshots.Change{change}, true
	}
	changed, _, found := files.Stat(change.Path)
	if !found { // A deletion has no time.
		return nil, false
	}
	own := 0
	previous := change.Old
	for _, next := range append(w.seen[change.Path], datedVersion{Version: change.New, changed: changed}) {
		// A file in a folder that was moved keeps its time, and a server's clock may be wrong.
		isInRun := next.changed.After(w.started) && !next.changed.After(time.Now())
		switch {
		case next.Identical(previous):
		case isInRun && !w.activity.covers(next.changed):
			others = append(others, snapshots.Change{Path: change.Path, Old: previous, New: next.Version})
		default:
			own++
		}
		previous = next.Version
	}
	if own == 0 && edited {
		return nil, false
	}
	return others, own == 0
}

// leaveOutOthers puts the changes that others made during a run into its first snapshot, so
// that its diff and its undo have only its own.
func (c Changes) leaveOutOthers(ctx context.Context, run *Run, w *witness, diff snapshots.Diff) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	files := snapshots.NewWorkingFiles(run.After.Top)
	amended := map[string]snapshots.Version{}
	for _, change := range diff.All() {
		_, edited := slices.BinarySearch(run.notes.Edited, filepath.Join(run.After.Top, change.Path))
		others, all := w.byOthers(change, edited, files)
		if all {
			amended[change.Path] = change.New
			continue
		}
		version := change.Old
		for _, other := range others {
			merged, clean, err := c.snapshots.Merge(ctx, other, version)
			if err != nil {
				return err
			}
			if clean {
				version = merged
				amended[change.Path] = merged
			} else {
				run.notes.Mixed = append(run.notes.Mixed, change.Path)
			}
		}
	}
	run.notes.Mixed = slices.Compact(run.notes.Mixed)
	run.notes.ByOthers = slices.Sorted(maps.Keys(amended))
	if len(amended) == 0 && len(run.notes.Mixed) == 0 {
		return nil
	}
	before, err := c.snapshots.Amend(ctx, run.Start, amended, func(before snapshots.Snapshot) error {
		run.record.Snapshots = []snapshots.ID{before.ID, run.After.ID, run.Start.ID}
		return c.snapshots.Update(run.withNotes())
	})
	run.Before = before
	return err
}
