package changes

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
)

// Recorded returns a run that has both its snapshots, without its totals and without Undone.
// Unlike [Changes.Run] it reads no other run and writes nothing.
func (c Changes) Recorded(ctx context.Context, runID string) (_ Run, found bool, _ error) {
	sessionID, number := splitRunID(runID)
	record, err := c.snapshots.Record(ownerOf(sessionID), runName(number))
	run := Run{ID: runID, Number: number, record: record}
	if err == nil {
		_ = json.Unmarshal(record.Data, &run.notes) // The record was valid JSON.
		err = c.open(ctx, &run)
	}
	if errors.Is(err, snapshots.ErrMissing) {
		return Run{}, false, nil
	}
	return run, err == nil && run.After.ID != "" && run.notes.Problem == "", err
}

// Edited lists the absolute paths that the agent reported as written by its edit tools.
func (r Run) Edited() []string { return r.notes.Edited }
