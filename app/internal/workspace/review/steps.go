package review

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/workspace/changes"
	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
)

// A FileStep is a redo, or else an undo of some of the turns that a session shows.
type FileStep struct {
	SessionID string `json:"sessionId"`
	Redo      bool   `json:"redo,omitempty"`
	// Undo has the turns' ids, oldest first. Those that have nothing to take back are passed over.
	Undo []string `json:"undo,omitempty"`
	// Keep has the paths of the preview that are to stay as they are.
	Keep []string `json:"keep,omitempty"`
	// Key is that of the preview which the user has seen. The step fails if it would now do something else.
	Key string `json:"key,omitempty"`
}

// A StepPreview is what a step would do. With any conflict, it does nothing.
type StepPreview struct {
	Files     []Effect `json:"files"`
	Conflicts []Effect `json:"conflicts"`
	Warnings  []string `json:"warnings"`
	Key       string   `json:"key"`
}

// An Effect is what becomes of a file, or why nothing can.
type Effect struct {
	Path string `json:"path"`
	What string `json:"what"`
}

var effects = map[changes.Status]string{
	changes.Added: "will be created", changes.Modified: "will be changed", changes.Deleted: "will be deleted",
}

// Preview changes nothing.
func (r *Reviews) Preview(ctx context.Context, step FileStep) (StepPreview, error) {
	action, warnings, err := r.actionOf(ctx, step)
	shown := StepPreview{Files: []Effect{}, Conflicts: []Effect{}, Warnings: append([]string{}, warnings...)}
	if err != nil || action == nil {
		return shown, err
	}
	preview, err := r.changes.Preview(ctx, *action)
	for _, file := range preview.Files {
		shown.Files = append(shown.Files, Effect{Path: file.Path, What: effects[file.Status]})
	}
	for _, conflict := range preview.Conflicts {
		shown.Conflicts = append(shown.Conflicts, Effect{Path: conflict.Path, What: conflict.Reason})
	}
	shown.Key = preview.Key
	shown.Warnings = append(shown.Warnings, preview.Warnings...)
	return shown, err
}

// Take carries out a step, whole or not at all.
func (r *Reviews) Take(ctx context.Context, step FileStep) error {
	action, _, err := r.actionOf(ctx, step)
	if err != nil || action == nil {
		return err
	}
	_, err = r.changes.Do(ctx, action.AsIn(changes.Preview{Key: step.Key}))
	return err
}

// actionOf returns nil if there is nothing to do. It warns of the turns whose changes are not known.
func (r *Reviews) actionOf(ctx context.Context, step FileStep) (_ *changes.Action, warnings []string, _ error) {
	if step.Redo {
		return new(changes.Redo(step.SessionID).Keeping(step.Keep...)), nil, nil
	}
	standing, err := r.changes.Standing(step.SessionID)
	if err != nil {
		return nil, nil, err
	}
	runs, err := r.runsByID(ctx, step.Undo)
	if err != nil {
		return nil, nil, err
	}
	var ids []string
	imported := false
	for _, id := range slices.Backward(step.Undo) {
		switch run, known := runs[id]; {
		case !known:
			imported = true
		case run.Problem != "":
			warnings = append(warnings, fmt.Sprintf("Turn %d is not taken back: %s.", run.Number, run.Problem))
		case run.Files > 0 && !run.Undone && !standing.Undone[id]:
			ids = append(ids, id)
		}
	}
	if imported {
		warnings = append(warnings, "Turns that ran outside Paddock, or in a deleted session, are not taken back.")
	}
	if len(ids) == 0 {
		return nil, warnings, nil
	}
	return new(changes.Undo(step.SessionID, ids...).Keeping(step.Keep...)), warnings, nil
}

// runsByID returns all runs of the sessions that some turns belong to.
func (r *Reviews) runsByID(ctx context.Context, turnIDs []string) (map[string]changes.Run, error) {
	byID := map[string]changes.Run{}
	for _, id := range turnIDs {
		if _, known := byID[id]; known || changes.SessionOf(id) == "" {
			continue
		}
		runs, err := r.changes.Runs(ctx, changes.SessionOf(id))
		if err != nil && !problem.IsInvalid(err) { // A fork outlives its parent.
			return nil, err
		}
		for _, run := range runs {
			byID[run.ID] = run
		}
	}
	return byID, nil
}

// Revert takes a [ChangedFile] back, or only its hunk of that index, as a step that can be redone.
// Later edits stay, and one in the same lines stops it.
func (r *Reviews) Revert(ctx context.Context, scope Scope, version string, hunk *int) error {
	file, root, err := r.find(ctx, scope, version)
	if err != nil {
		return err
	}
	back, label := file.Change().Reversed(), "the changes to a file"
	// Any other file is one hunk.
	if hunk != nil && file.Old.Mode.Type() == file.New.Mode.Type() && !file.Binary {
		beforeText, afterText, err := r.read(ctx, file)
		if err != nil {
			return err
		}
		before, after := linesOf(beforeText), linesOf(afterText)
		hunks := hunksOf(before, after)
		if *hunk < 0 || *hunk >= len(hunks) {
			return problem.Invalidf("%s has no such hunk", file.Path)
		}
		back.New = snapshots.NewVersion(file.New.Mode, []byte(without(hunks[*hunk], before, after)))
		label = fmt.Sprintf("a change near line %d of a file", hunks[*hunk].Edits[0].NewStart+1)
	}
	action := changes.Revert(scope.SessionID, root, label, back)
	preview, err := r.changes.Preview(ctx, action)
	switch {
	case err != nil:
		return err
	case len(preview.Conflicts) > 0:
		const format = "%s can't be reverted without overwriting a later edit: %s. Nothing was changed"
		return fmt.Errorf(format, file.Path, preview.Conflicts[0].Reason)
	case len(preview.Files) == 0:
		return errors.New("that has been reverted already")
	}
	_, err = r.changes.Do(ctx, action)
	return err
}
