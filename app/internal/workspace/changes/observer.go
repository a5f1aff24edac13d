package changes

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/paddock-app/paddock/app/internal/plural"
	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
	"github.com/paddock-app/paddock/runtimes"
)

// The codes of the notices that a run may get.
const (
	NoticeNoUndo  = "no_undo"
	NoticeSkipped = "files_skipped"
)

// heartbeat is how often a live run touches its record, which dates a kill.
const heartbeat = 500 * time.Millisecond

// Observer returns what records runs. With snapshots off, it still tells the agent of undos.
func (c Changes) Observer(takesSnapshots bool) runtimes.Observer {
	return observer{Changes: c, takesSnapshots: takesSnapshots}
}

type observer struct {
	Changes
	takesSnapshots bool
}

func (o observer) Note(sessionID string) string {
	// A run does not fail for its note.
	inherited, _ := o.inherited(context.Background(), sessionID)
	own, _ := o.steps(sessionID)
	return append(inherited, own...).note()
}

func (o observer) Before(ctx context.Context, observed runtimes.Observed) func(runtimes.Observation) []string {
	started := time.Now()
	var after func(runtimes.Observation) []string
	if o.takesSnapshots {
		after = o.record(ctx, observed)
	}
	return func(seen runtimes.Observation) []string {
		if seen.NoteRead {
			o.markTold(observed.SessionID, started)
		}
		if after == nil {
			return seen.Edited
		}
		return after(seen)
	}
}

// record takes a run's first snapshot, and returns what takes the second. If it fails, it
// says so and returns nil.
func (c Changes) record(ctx context.Context, observed runtimes.Observed) func(runtimes.Observation) []string {
	_, number := splitRunID(observed.RunID)
	if number > 1 { // If that run was killed, this is the last chance to see what it left.
		_, _ = c.load(ctx, RunID(observed.SessionID, number-1), false)
	}
	run := Run{record: snapshots.Record{Owner: ownerOf(observed.SessionID), Name: runName(number), At: time.Now()}}
	var err error
	scope := snapshots.Scope{Dir: observed.Dir, ExtraDirs: observed.ExtraDirs}
	run.Before, err = c.snapshots.Capture(ctx, scope, func(before snapshots.Snapshot) error {
		run.record.Snapshots = []snapshots.ID{before.ID}
		run.record.Busy = true
		return c.snapshots.Put(run.withNotes())
	})
	lasting := context.WithoutCancel(ctx)
	if err != nil {
		if ctx.Err() != nil {
			err = errors.New("it was stopped before it began")
			observed.Notify = func(runtimes.Notice) {}
		}
		c.giveUp(lasting, run, observed, err)
		return nil
	}
	run.Start = run.Before
	var w *witness
	onBeat := func() {}
	if observed.Follow != nil {
		w = c.newWitness(run, observed.Dir)
		observed.Follow(w.follow)
		onBeat = func() {
			observed.Follow(w.follow) // This waits for as long as an event holds the run up.
			w.noteAwake()
		}
	}
	stop := c.beat(run.record, onBeat)
	return func(seen runtimes.Observation) []string {
		stop()
		onBeat()
		run.notes.RanCommands = seen.RanCommands
		for _, path := range seen.Edited {
			run.notes.Edited = append(run.notes.Edited, resolve(observed.Dir, path))
		}
		run.notes.Edited = slices.Compact(slices.Sorted(slices.Values(run.notes.Edited)))
		diff, err := c.finish(lasting, &run, snapshots.Scope{Base: run.Before}, w)
		if err != nil {
			c.giveUp(lasting, run, observed, err)
			return seen.Edited
		}
		noteSkipped(observed, diff.Skipped)
		files := c.filesChanged(run, diff)
		c.trim(lasting)
		return files
	}
}

// resolve returns the path that an edit tool really wrote to.
func resolve(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func (c Changes) giveUp(ctx context.Context, run Run, observed runtimes.Observed, cause error) {
	observed.Notify(runtimes.Notice{Code: NoticeNoUndo, Message: fmt.Sprintf("This run can't be undone: %v.", cause)})
	run.record.Busy = false
	run.notes.Problem = cause.Error()
	_ = c.snapshots.Put(run.withNotes()) // On a full disk, the notice has said it.
	c.trim(ctx)
}

func (c Changes) trim(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, snapshots.MaxTime)
	defer cancel()
	_ = c.snapshots.Trim(ctx) // The next run tries again.
}

// beat touches a record and calls onBeat, until it is stopped.
func (c Changes) beat(record snapshots.Record, onBeat func()) (stop func()) {
	stopped := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(heartbeat):
				_ = c.snapshots.Touch(record.Owner, record.Name)
				onBeat()
			}
		}
	})
	return func() {
		close(stopped)
		beating.Wait()
	}
}

// noteSkipped is silent about ignored files and sockets, which builds and servers change
// all the time. An undo names them.
func noteSkipped(observed runtimes.Observed, skipped []snapshots.Skipped) {
	var names []string
	for _, file := range skipped {
		if file.Reason != snapshots.Ignored && file.Reason != snapshots.Special {
			names = append(names, fmt.Sprintf("%s (%s)", file.Path, file.Reason))
		}
	}
	if len(names) > 0 {
		message := "Changes to these files can't be undone: " + plural.List(names) + "."
		observed.Notify(runtimes.Notice{Code: NoticeSkipped, Message: message})
	}
}

// filesChanged lists absolute paths: what differs, and what edit tools wrote unseen.
func (c Changes) filesChanged(run Run, diff snapshots.Diff) []string {
	var files []string
	for _, change := range diff.Changes {
		files = append(files, filepath.Join(run.After.Top, change.Path))
	}
	for _, file := range diff.Skipped {
		if file.Reason == snapshots.TooLarge {
			files = append(files, filepath.Join(run.After.Top, file.Path))
		}
	}
	outside, skipped := c.unseenEdits(run)
	for _, file := range skipped {
		files = append(files, filepath.Join(run.After.Top, file.Path))
	}
	return slices.Compact(slices.Sorted(slices.Values(append(files, outside...))))
}

// unseenEdits returns what a run's edit tools wrote where its snapshots don't reach.
func (c Changes) unseenEdits(run Run) (outside []string, skipped []snapshots.Skipped) {
	for _, absolute := range run.notes.Edited {
		path, inside := run.After.Relative(absolute)
		if !inside || !run.After.Covers(path) {
			outside = append(outside, absolute)
		} else if _, reason, _ := c.snapshots.Lookup(run.After, path); reason != "" {
			skipped = append(skipped, snapshots.Skipped{Path: path, Reason: reason})
		}
	}
	return outside, skipped
}
