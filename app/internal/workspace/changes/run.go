package changes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
	"github.com/paddock-app/paddock/store"
)

// A Run is what is known of one run's changes.
type Run struct {
	ID     string `json:"id"`
	Number int    `json:"number"`
	// Problem says why it has no changes to show or undo, or is "".
	Problem string `json:"problem"`
	// Live is set while it goes on.
	Live bool `json:"live"`
	// Interrupted is set if Paddock died during it, so that After was taken later.
	Interrupted bool `json:"interrupted"`
	Undone      bool `json:"undone"`
	Totals

	// Start is the files as the run found them, and has no ID if it was not taken. Before also has
	// what others changed during the run. After has an ID if there is no Problem.
	Start  snapshots.Snapshot `json:"-"`
	Before snapshots.Snapshot `json:"-"`
	After  snapshots.Snapshot `json:"-"`

	record snapshots.Record
	notes  runNotes
}

// Totals are the size of some changes, in files and lines.
type Totals struct {
	Files   int `json:"files"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// runNotes are the data of a run's record.
type runNotes struct {
	Problem     string `json:"problem,omitzero"`
	Interrupted bool   `json:"interrupted,omitzero"`
	// Edited lists what the agent's edit tools wrote, by absolute paths.
	Edited      []string `json:"edited,omitzero"`
	RanCommands bool     `json:"ranCommands,omitzero"`
	// ByOthers lists the files of which a change during the run was not the run's, and is left
	// out. Mixed lists those where such a change is in the run's own lines, and so is included.
	ByOthers []string `json:"byOthers,omitzero"`
	Mixed    []string `json:"mixed,omitzero"`
	// DeletedFolder is set if the run's whole folder was gone at its end.
	DeletedFolder bool `json:"deletedFolder,omitzero"`
	// MovedIn lists the added files that an undo leaves: see [snapshots.MovedIn]. They are
	// bytes, since a name need not be UTF-8.
	MovedIn [][]byte `json:"movedIn,omitzero"`
	// Totals are counted when they are first asked for.
	Totals *Totals `json:"totals,omitzero"`
}

const noRecord = "it has no snapshots on this machine. They were off, are not taken for its runtime, " +
	"or were dropped for the disk limit"

// RunID returns the id of a session's run, counting from 1.
func RunID(sessionID string, number int) string { return sessionID + ":run" + strconv.Itoa(number) }

func splitRunID(id string) (sessionID string, number int) {
	i := strings.LastIndex(id, ":run")
	if i < 0 {
		return id, 0
	}
	number, _ = strconv.Atoi(id[i+len(":run"):])
	return id[:i], number
}

func runName(number int) string { return fmt.Sprintf("run-%06d", number) }

// withNotes returns the run's record as it is to be stored.
func (r Run) withNotes() snapshots.Record {
	r.record.Data, _ = json.Marshal(r.notes)
	return r.record
}

// Runs returns all runs of a session, oldest first. A run is complete before its last event.
func (c Changes) Runs(ctx context.Context, sessionID string) ([]Run, error) {
	runs, err := c.runs(ctx, sessionID)
	for i := range runs {
		if err := c.count(ctx, &runs[i]); err != nil && ctx.Err() != nil {
			return nil, err
		} else if err != nil {
			runs[i].Problem = err.Error()
		}
	}
	return runs, err
}

// Run returns one run, without its totals.
func (c Changes) Run(ctx context.Context, runID string) (Run, error) {
	sessionID, _ := splitRunID(runID)
	runs, err := c.runs(ctx, sessionID)
	if err != nil {
		return Run{}, err
	}
	return pick(runs, runID)
}

func pick(runs []Run, runID string) (Run, error) {
	if i := slices.IndexFunc(runs, func(r Run) bool { return r.ID == runID }); i >= 0 {
		return runs[i], nil
	}
	_, number := splitRunID(runID)
	if len(runs) == 0 {
		return Run{}, ErrNoRuns
	}
	return Run{}, problem.Invalidf("the session has no run %d: its last is run %d", number, runs[len(runs)-1].Number)
}

// ErrNoRuns is the error for a session that was only imported.
var ErrNoRuns = errors.New("the session has no snapshots, because it did not run in Paddock")

// runs leaves out the totals.
func (c Changes) runs(ctx context.Context, sessionID string) ([]Run, error) {
	if _, err := c.store.LiveRuns(ctx); err != nil { // It ends those of a Paddock that has died.
		return nil, err
	}
	if err := c.store.RequireHere(ctx, sessionID); err != nil {
		return nil, err
	}
	stored, err := c.store.Runs(ctx, sessionID)
	if err != nil {
		return nil, err
	}
	steps, err := c.steps(sessionID)
	if err != nil {
		return nil, err
	}
	undone := steps.undoneRuns()
	runs := make([]Run, len(stored))
	for i, run := range stored {
		if runs[i], err = c.load(ctx, run.ID, run.Status == store.StatusRunning); err != nil {
			return nil, err
		}
		runs[i].Undone = undone[run.ID]
	}
	return runs, nil
}

// load takes the second snapshot of a run that was killed without one.
func (c Changes) load(ctx context.Context, runID string, live bool) (Run, error) {
	sessionID, number := splitRunID(runID)
	run := Run{ID: runID, Number: number, Live: live}
	var err error
	run.record, err = c.snapshots.Record(ownerOf(sessionID), runName(number))
	if err == nil {
		_ = json.Unmarshal(run.record.Data, &run.notes) // The record was valid JSON.
		err = c.open(ctx, &run)
	}
	switch {
	case err != nil && !errors.Is(err, snapshots.ErrMissing):
		return Run{}, err
	case live && c.soFar && run.record.Busy && err == nil:
		keepsNothing := func(snapshots.Snapshot) error { return nil }
		run.After, err = c.snapshots.Capture(ctx, snapshots.Scope{Base: run.Before}, keepsNothing)
		return run, err
	case live:
		run.Problem = "it is still going on"
	case err != nil:
		run.Problem = noRecord
	case run.record.Busy:
		run.Problem = c.settle(ctx, &run)
	default:
		run.Problem = run.notes.Problem
	}
	run.Interrupted = run.notes.Interrupted
	return run, ctx.Err()
}

func (c Changes) open(ctx context.Context, run *Run) (err error) {
	ids := run.record.Snapshots
	if len(ids) > 0 {
		run.Before, err = c.snapshots.Open(ctx, ids[0])
	}
	if len(ids) > 1 && err == nil {
		run.After, err = c.snapshots.Open(ctx, ids[1])
	}
	run.Start = run.Before
	if len(ids) > 2 && err == nil {
		run.Start, err = c.snapshots.Open(ctx, ids[2])
	}
	return err
}

// settle skips the files that changed after the run had died, which are not its work. It
// returns a problem, or "".
func (c Changes) settle(ctx context.Context, run *Run) string {
	_, err := os.Stat(run.Before.Top)
	if err == nil {
		run.notes.Interrupted = true
		_, err = c.finish(ctx, run, snapshots.Scope{Base: run.Before, Until: run.record.Touched.Add(c.lastWrites)}, nil)
	}
	if err != nil {
		return "it was interrupted, and its folder could not be recorded afterwards: " + err.Error()
	}
	return ""
}

// finish takes a run's second snapshot, and returns what the run has changed. Without a
// witness, that is all that differs.
func (c Changes) finish(
	ctx context.Context, run *Run, scope snapshots.Scope, w *witness,
) (diff snapshots.Diff, err error) {
	run.After, err = c.snapshots.Capture(ctx, scope, func(after snapshots.Snapshot) error {
		run.record.Snapshots = []snapshots.ID{run.Before.ID, after.ID}
		run.record.Busy = false
		run.notes.DeletedFolder = isGone(after.Top)
		return c.snapshots.Update(run.withNotes())
	})
	if err != nil {
		return diff, err
	}
	if diff, err = c.snapshots.Diff(run.Before, run.After); err != nil {
		return diff, err
	}
	if w != nil && len(diff.All()) > 0 {
		if err := c.leaveOutOthers(ctx, run, w, diff); err != nil {
			return diff, err
		}
		if diff, err = c.snapshots.Diff(run.Before, run.After); err != nil {
			return diff, err
		}
	}
	for _, path := range snapshots.MovedIn(run.After.Top, diff.Changes, run.record.At) {
		run.notes.MovedIn = append(run.notes.MovedIn, []byte(path))
	}
	if len(run.notes.MovedIn) > 0 {
		err = c.snapshots.Update(run.withNotes())
	}
	return diff, err
}

// movedIn returns the paths of the files that the run brought from where no snapshot reaches.
func (r Run) movedIn() map[string]bool {
	paths := map[string]bool{}
	for _, path := range r.notes.MovedIn {
		paths[string(path)] = true
	}
	return paths
}

func (c Changes) count(ctx context.Context, run *Run) error {
	if run.Problem != "" || run.Live || run.Before.Tree == run.After.Tree {
		return nil
	}
	if run.notes.Totals == nil {
		diff, err := c.diffOf(ctx, *run)
		if err != nil {
			return err
		}
		run.notes.Totals = &diff.Totals
		_ = c.snapshots.Update(run.withNotes()) // Or they are counted again.
	}
	run.Totals = *run.notes.Totals
	return nil
}
