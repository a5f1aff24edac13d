package snapshots

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/objects"
)

// Sync makes a snapshot from [Snapshots.Take] survive a power cut. Call it before the files are deleted.
// Other snapshots are not synced, because every run would wait for the disk.
func (s Snapshots) Sync(ctx context.Context, id ID, owner string) error {
	return s.sync(ctx, pin(owner, id))
}

// sync writes a record, and all that it keeps, to the disk.
func (s Snapshots) sync(ctx context.Context, record Record) error {
	m := newMarker(s)
	if err := m.mark(ctx, record); err != nil {
		return err
	}
	var syncs errgroup.Group
	syncs.SetLimit(32) // A disk commits those that wait together.
	for name, hashes := range m.live {
		for hash := range hashes {
			syncs.Go(func() error { return s.store(name).Sync(hash) })
		}
	}
	syncs.Go(func() error { return objects.SyncFile(s.recordPath(record.Owner, record.Name)) })
	return syncs.Wait()
}
