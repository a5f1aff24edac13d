package changes

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/store"
)

// A Preview is what an action would do, or has done.
type Preview struct {
	// Label says what is taken back or brought back, such as "the file changes of run 2".
	Label string `json:"label"`
	Root  string `json:"root"`
	// Files go from the working files to what they will be.
	Files []File `json:"files"`
	// With any conflict, nothing is done.
	Conflicts []snapshots.Conflict `json:"conflicts"`
	// Warnings are sentences about what stays, and about who else may have made the changes.
	Warnings []string `json:"warnings"`
	// Key is for [Action.AsIn].
	Key string `json:"key"`
}

// A LiveError says that an action has to wait for a run.
type LiveError struct{ Run store.Run }

func (e *LiveError) Error() string {
	return fmt.Sprintf("the session %s is running in %s: wait for it, or stop it", e.Run.SessionID, e.Run.Dir)
}

// Preview changes nothing. It fails with a [*LiveError] while a run works on the same files.
func (c Changes) Preview(ctx context.Context, action Action) (Preview, error) {
	in, err := c.intend(ctx, action)
	if err != nil {
		return Preview{}, err
	}
	preview, _, err := c.preview(ctx, action, in)
	return preview, err
}

func (c Changes) intend(ctx context.Context, action Action) (intent, error) {
	all, err := c.steps(action.sessionID)
	if err != nil {
		return intent{}, err
	}
	in, err := action.plan(ctx, c, all)
	if err != nil {
		return intent{}, err
	}
	if err := in.checkFolder(); err != nil {
		return intent{}, err
	}
	return in.without(action.kept)
}

// checkFolder fails if the folder is gone, unless the run to undo is what deleted it. A
// part of it would be in the way of whatever brings it back.
func (in intent) checkFolder() error {
	if !isGone(in.step.Top) || len(in.runs) > 0 && in.runs[0].notes.DeletedFolder {
		return nil
	}
	return fmt.Errorf("the folder %s is gone: move it back, or restore it if it is a worktree", in.step.Top)
}

func isGone(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (c Changes) preview(ctx context.Context, action Action, in intent) (Preview, snapshots.Plan, error) {
	if err := c.checkIdle(ctx, action.sessionID, in); err != nil {
		return Preview{}, snapshots.Plan{}, err
	}
	plan, err := c.snapshots.Plan(ctx, in.step.Top, in.changes)
	if err != nil {
		return Preview{}, plan, err
	}
	diff, err := c.describe(ctx, in.step.Top, snapshots.Diff{Changes: plan.Changes})
	return Preview{
		Label: in.step.Label, Root: in.step.Top, Files: diff.Files, Key: in.key(),
		Conflicts: append([]snapshots.Conflict{}, plan.Conflicts...), Warnings: c.warnings(ctx, in),
	}, plan, err
}

func (c Changes) checkIdle(ctx context.Context, sessionID string, in intent) error {
	live, err := c.store.LiveRuns(ctx)
	for _, run := range live {
		if run.Status != store.StatusRunning {
			continue
		}
		if run.SessionID == sessionID || c.mayWrite(run) && reaches(run, in.step.Top, in.changes) {
			return &LiveError{Run: run}
		}
	}
	return err
}

// mayWrite is false for a chat with a model, which has a folder too, but no snapshot or process.
func (c Changes) mayWrite(run store.Run) bool {
	_, number := splitRunID(run.ID)
	_, err := c.snapshots.Record(ownerOf(run.SessionID), runName(number))
	return err == nil || len(run.Trees) > 0
}

// reaches reports whether a run works in a folder that holds one of the changed files.
func reaches(run store.Run, top string, changes []snapshots.Change) bool {
	if repo.CoversOnlyItself(run.Dir, proc.Home(os.Environ())) {
		return false // Or it would hold up every undo.
	}
	return slices.ContainsFunc(changes, func(change snapshots.Change) bool {
		return repo.Holds(run.Dir, filepath.Join(top, change.Path))
	})
}

// Do carries out an action, whole or not at all. A conflict is a [*snapshots.ConflictError].
// After a kill, the next undo or redo finishes it or takes it back.
func (c Changes) Do(ctx context.Context, action Action) (preview Preview, _ error) {
	in, err := c.intend(ctx, action)
	if err != nil {
		return Preview{}, err
	}
	if action.key != "" && action.key != in.key() {
		return Preview{}, errors.New("the session has changed since the preview, so no file was changed")
	}
	err = c.snapshots.Edit(ctx, in.step.Top, func(editor snapshots.Editor) error {
		if err := c.checkSteps(action.sessionID, in); err != nil {
			return err
		}
		var plan snapshots.Plan
		if preview, plan, err = c.preview(ctx, action, in); err != nil {
			return err
		}
		if len(plan.Conflicts) > 0 {
			return &snapshots.ConflictError{Conflicts: plan.Conflicts}
		}
		editor.Tidy(in.changes)
		if in.resumes {
			return c.resumeStep(ctx, editor, in, plan)
		}
		return c.writeStep(ctx, editor, in.step, plan)
	})
	return preview, err
}

// checkSteps fails if another step was made while this one waited for the folder.
func (c Changes) checkSteps(sessionID string, in intent) error {
	all, err := c.steps(sessionID)
	if err != nil {
		return err
	}
	last, unfinished := all.unfinished()
	if in.resumes && unfinished && last.Number == in.step.Number || !in.resumes && last.Number+1 == in.step.Number {
		return nil
	}
	return errors.New("another undo or redo of this session came first, so this one changed nothing")
}

// beginStep stores all that is needed to finish a step, or to take it back.
func beginStep(ctx context.Context, editor snapshots.Editor, s step, plan snapshots.Plan) (_ step, err error) {
	s.record.At = time.Now()
	s.record.Busy = true
	s.record.Changes = plan.Changes
	s.record, err = editor.Keep(ctx, s.withData())
	return s, err
}

func (c Changes) writeStep(ctx context.Context, editor snapshots.Editor, s step, plan snapshots.Plan) error {
	s, err := beginStep(ctx, editor, s, plan)
	if err != nil {
		return err
	}
	if err := editor.Write(ctx, s.record.Changes); err != nil {
		return c.rollBack(context.WithoutCancel(ctx), editor, s, err)
	}
	s.record.Busy = false
	return c.snapshots.Update(s.withData())
}

// rollBack takes back the part of a step that was written before it failed.
func (c Changes) rollBack(ctx context.Context, editor snapshots.Editor, s step, cause error) error {
	plan, err := c.snapshots.Plan(ctx, s.Top, reversed(s.record.Changes))
	if err == nil {
		err = editor.Write(ctx, plan.Changes)
	}
	if err == nil {
		err = c.snapshots.Drop(s.record)
	}
	if err != nil {
		return fmt.Errorf("%w; some files were changed: fix that, and then undo or redo", cause)
	}
	return fmt.Errorf("%w; no file was changed", cause)
}

// resumeStep leaves the step's own record as it is, so that a redo covers both halves.
func (c Changes) resumeStep(ctx context.Context, editor snapshots.Editor, in intent, plan snapshots.Plan) error {
	// What the user has written since is kept, as in any step.
	kept := in.step.record
	kept.Name = fmt.Sprintf("resumed-%d", time.Now().UnixNano())
	kept.Busy = false
	kept.Changes = plan.Changes
	kept, err := editor.Keep(ctx, kept)
	if err != nil {
		return err
	}
	if err := editor.Write(ctx, kept.Changes); err != nil {
		return err
	}
	if in.abandons {
		return c.snapshots.Drop(in.step.record)
	}
	in.step.record.Busy = false
	return c.snapshots.Update(in.step.withData())
}
