package changes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
)

// The errors for a session that has nothing to take back.
var (
	ErrNothingToUndo = errors.New("there is nothing to undo: every run has been undone")
	ErrNothingToRedo = errors.New("there is nothing to redo")
)

// An Action is a change to the working files that has yet to be made. Pass it to
// [Changes.Preview] or [Changes.Do].
type Action struct {
	sessionID string
	plan      func(context.Context, Changes, steps) (intent, error)
	// key is that of the preview that it must match, or "".
	key string
	// kept has the files and folders that it leaves as they are.
	kept []string
}

// AsIn makes the action fail if it has come to mean another step than a preview showed, as
// when another run has ended since. Only the preview's Key is needed.
func (a Action) AsIn(preview Preview) Action {
	a.key = preview.Key
	return a
}

func (in intent) key() string { return fmt.Sprint(in.step.Number, in.step.Redoes, in.step.Runs) }

// An intent is an action, worked out for the session as it is.
type intent struct {
	step step
	// changes are to be merged with the files, in order.
	changes []snapshots.Change
	// runs are those that it takes back.
	runs []Run
	// resumes is set if step is stored already, and abandons if the changes take it back.
	resumes, abandons bool
}

// Undo takes back runs as one step, in a session that is told so and can redo it. They may be
// those of the session that it was forked from, and are given newest first. With none, it
// takes back the last run that has not been undone.
func Undo(sessionID string, runIDs ...string) Action {
	return Action{sessionID: sessionID, plan: func(ctx context.Context, c Changes, all steps) (intent, error) {
		if last, ok := all.unfinished(); ok {
			if in, ok := resume(last, runIDs); ok {
				return in, nil
			}
		}
		runs, err := c.runsToUndo(ctx, sessionID, all, runIDs)
		if err != nil {
			return intent{}, err
		}
		return c.undoing(all.next(sessionID), runs)
	}}
}

// resume finishes an undo that a kill has stopped, or takes back such a redo, unless other
// runs are asked for.
func resume(last step, runIDs []string) (intent, bool) {
	if len(runIDs) > 0 && !slices.Equal(runIDs, last.From) {
		return intent{}, false
	}
	if last.Redoes == 0 {
		return intent{step: last, changes: last.record.Changes, resumes: true}, true
	}
	return intent{step: last, changes: reversed(last.record.Changes), resumes: true, abandons: true}, true
}

func (c Changes) runsToUndo(ctx context.Context, sessionID string, all steps, runIDs []string) ([]Run, error) {
	own, err := c.runs(ctx, sessionID)
	if err != nil {
		return nil, err
	}
	if len(runIDs) == 0 {
		return lastNotUndone(own)
	}
	bySession := map[string][]Run{sessionID: own}
	undone := all.undoneRuns()
	var runs []Run
	for _, id := range runIDs {
		owner, _ := splitRunID(id)
		if bySession[owner] == nil {
			if bySession[owner], err = c.runs(ctx, owner); err != nil {
				return nil, err
			}
		}
		run, err := pick(bySession[owner], id)
		if err != nil {
			return nil, err
		}
		if !run.Undone && !undone[id] {
			runs = append(runs, run)
		} else if len(runIDs) == 1 {
			return nil, alreadyUndone(run.Number)
		}
	}
	if len(runs) == 0 {
		return nil, ErrNothingToUndo
	}
	return runs, nil
}

type alreadyUndone int

func (n alreadyUndone) Error() string { return fmt.Sprintf("run %d has already been undone", int(n)) }
func (alreadyUndone) Unwrap() error   { return ErrNothingToUndo }

func lastNotUndone(runs []Run) ([]Run, error) {
	if len(runs) == 0 {
		return nil, ErrNoRuns
	}
	for _, run := range slices.Backward(runs) {
		if !run.Undone {
			return []Run{run}, nil
		}
	}
	return nil, ErrNothingToUndo
}

func (c Changes) undoing(s step, runs []Run) (intent, error) {
	in := intent{step: s, runs: runs}
	for _, run := range runs {
		if run.Problem != "" {
			return intent{}, fmt.Errorf("run %d can't be undone: %s", run.Number, run.Problem)
		}
		if run.After.Top != runs[0].After.Top {
			return intent{}, errors.New("these runs worked in different folders: undo them one by one")
		}
		diff, err := c.snapshots.Diff(run.After, run.Before)
		if err != nil {
			return intent{}, fmt.Errorf("run %d can't be undone: %w", run.Number, err)
		}
		movedIn := run.movedIn()
		for _, change := range diff.All() {
			if !movedIn[change.Path] {
				in.changes = append(in.changes, change)
			}
		}
		in.step.Runs = append(in.step.Runs, run.ID)
	}
	in.step.From = in.step.Runs
	in.step.Top = runs[0].After.Top
	in.step.Label = "the file changes of run " + strconv.Itoa(runs[0].Number)
	if len(runs) > 1 {
		in.step.Label = fmt.Sprintf("the file changes of %d runs", len(runs))
	}
	return in, nil
}

// Redo takes back the session's last undo or revert that has not been redone.
func Redo(sessionID string) Action {
	return Action{sessionID: sessionID, plan: func(_ context.Context, _ Changes, all steps) (intent, error) {
		if last, ok := all.unfinished(); ok && last.Redoes != 0 {
			return intent{step: last, changes: last.record.Changes, resumes: true}, nil
		}
		standing := all.standing()
		if len(standing) == 0 {
			return intent{}, ErrNothingToRedo
		}
		undo := standing[len(standing)-1]
		in := intent{step: all.next(sessionID), changes: reversed(undo.record.Changes)}
		in.step.Redoes = undo.Number
		in.step.Label = undo.Label
		in.step.Top = undo.Top
		in.step.From = undo.From
		return in, nil
	}}
}

// Revert merges changes with the files in root, as a step that can be redone. To take back
// a [File], pass its change reversed. The label follows "undid" for the agent and the user,
// as in "a change to main.go".
func Revert(sessionID, root, label string, changes ...snapshots.Change) Action {
	return Action{sessionID: sessionID, plan: func(_ context.Context, _ Changes, all steps) (intent, error) {
		in := intent{step: all.next(sessionID), changes: changes}
		in.step.Label = label
		in.step.Top = root
		return in, nil
	}}
}

// SetAside is [Revert] for changes that the agent neither made nor saw. It is not told, and the
// session's diff stays as it is.
func SetAside(sessionID, root, label string, changes ...snapshots.Change) Action {
	revert := Revert(sessionID, root, label, changes...)
	return Action{sessionID: sessionID, plan: func(ctx context.Context, c Changes, all steps) (intent, error) {
		in, err := revert.plan(ctx, c, all)
		in.step.Aside = true
		return in, err
	}}
}

func reversed(changes []snapshots.Change) []snapshots.Change {
	back := make([]snapshots.Change, len(changes))
	for i, change := range changes {
		back[i] = change.Reversed()
	}
	return back
}
