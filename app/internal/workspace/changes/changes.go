// Package changes owns what runs did to the working files: recording it, showing it, and
// taking it back.
//
// A run's record has its two snapshots. An undo, a redo or a revert is a step, whose record
// is written before any file, and has both versions of each.
package changes

import (
	"context"
	"path/filepath"
	"time"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
	"github.com/paddock-app/paddock/store"
)

// Changes are those of all sessions in a store.
type Changes struct {
	store     *store.Store
	snapshots snapshots.Snapshots
	// lastWrites is how long after its last heartbeat a killed run's processes may still write.
	lastWrites time.Duration
	// eventLag is how far the time of an agent's event may be from that of what it reports.
	eventLag time.Duration
	soFar    bool
}

// New touches no file.
func New(db *store.Store) Changes {
	return Changes{
		store: db, snapshots: snapshots.New(filepath.Dir(db.Path())),
		lastWrites: 2 * time.Second, eventLag: 2 * time.Second,
	}
}

// WithDiskLimit sets that of the snapshots, in bytes.
func (c Changes) WithDiskLimit(limit int64) Changes {
	c.snapshots.DiskLimit = limit
	return c
}

// SoFar makes diffs show what a live run has changed until now. Each then takes a snapshot.
func (c Changes) SoFar() Changes {
	c.soFar = true
	return c
}

// Snapshots are those in which the changes are kept.
func (c Changes) Snapshots() snapshots.Snapshots { return c.snapshots }

func ownerOf(sessionID string) string { return "session:" + sessionID }

// Forget deletes the snapshots of sessions.
func (c Changes) Forget(ctx context.Context, sessionIDs ...string) error {
	owners := make([]string, len(sessionIDs))
	for i, id := range sessionIDs {
		owners[i] = ownerOf(id)
	}
	return c.snapshots.Release(ctx, owners...)
}
