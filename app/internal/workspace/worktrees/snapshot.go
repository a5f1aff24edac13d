package worktrees

import (
	"context"
	"fmt"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
)

// copySnapshot gives a new checkout the files of a snapshot, and names those that it lacks.
func (r *repository) copySnapshot(ctx context.Context, id snapshots.ID, to checkout) (notes []string, _ error) {
	snapshot, err := r.snapshots.Open(ctx, id)
	if err != nil {
		return nil, err
	}
	skipped, err := r.snapshots.WriteOut(ctx, snapshot, to.dir)
	for _, file := range skipped {
		notes = append(notes, fmt.Sprintf("The snapshot skipped %s, so it may differ: %s.", file.Path, file.Reason))
	}
	return notes, err
}

// commitOf returns the commit that a snapshot was taken on, if head has it, else head. Any other
// commit would come along in a merge.
func (r *repository) commitOf(ctx context.Context, id snapshots.ID, head string) string {
	snapshot, err := r.snapshots.Open(ctx, id)
	if err != nil || snapshot.Head == "" || !r.checkout(r.top).isAncestor(ctx, snapshot.Head, head) {
		return head
	}
	return snapshot.Head
}

// filesIn returns what a snapshot adds to an empty folder.
func (r *repository) filesIn(ctx context.Context, id snapshots.ID) ([]snapshots.Change, error) {
	snapshot, err := r.snapshots.Open(ctx, id)
	if err != nil {
		return nil, err
	}
	files, err := r.snapshots.Files(snapshot)
	return files.Changes, err
}

// writeSnapshot writes a snapshot into a folder that has none of its files.
func (r *repository) writeSnapshot(ctx context.Context, id snapshots.ID, dir string) error {
	files, err := r.filesIn(ctx, id)
	if err != nil {
		return err
	}
	return r.snapshots.Edit(ctx, dir, func(editor snapshots.Editor) error { return editor.Write(ctx, files) })
}
