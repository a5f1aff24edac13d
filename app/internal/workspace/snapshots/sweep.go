package snapshots

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/objects"
)

// Release drops all that the owners keep, and deletes the content that nobody else keeps.
func (s Snapshots) Release(ctx context.Context, owners ...string) error {
	stores := map[string]bool{}
	anyFailed := false
	for _, owner := range owners {
		records, err := s.Records(owner, "")
		if err != nil {
			return err
		}
		for _, record := range records {
			maps.Copy(stores, record.stores())
			anyFailed = anyFailed || len(record.Snapshots)+len(record.Changes) == 0
		}
		// Windows deletes no file while another run is reading it, so this tries again.
		if err := robustio.RemoveAll(s.ownerDir(owner)); err != nil {
			return err
		}
	}
	if anyFailed { // A snapshot that failed may have left content in any store.
		return s.sweepAll(context.WithoutCancel(ctx))
	}
	var err error
	for name := range stores {
		err = errors.Join(err, s.sweep(context.WithoutCancel(ctx), name))
	}
	return err
}

// Size returns the disk space of all snapshots, without what repositories share with them.
func (s Snapshots) Size() (total int64) {
	stores, _ := readDir(s.path("stores"))
	for _, entry := range stores {
		loose, packed := s.store(entry.Name()).Size()
		total += loose + packed
	}
	return total
}

// Trim holds the snapshots to the disk limit, by dropping the oldest records. It leaves a
// fifth free, so that it seldom has work to do.
func (s Snapshots) Trim(ctx context.Context) error {
	if s.Size() <= s.DiskLimit {
		return nil
	}
	// What no record keeps goes first, such as the history in a pack that is no longer shared.
	if err := s.sweepAll(ctx); err != nil {
		return err
	}
	target := s.DiskLimit / 5 * 4
	if s.Size() <= target {
		return nil
	}
	records, err := s.allRecords()
	if err != nil {
		return err
	}
	return errors.Join(s.dropOldest(ctx, records, target), s.sweepAll(ctx))
}

// dropOldest keeps the newest record, and as many more as fit.
func (s Snapshots) dropOldest(ctx context.Context, records []Record, room int64) (err error) {
	slices.SortFunc(records, func(a, b Record) int { return b.At.Compare(a.At) })
	m := newMarker(s)
	m.measures = true
	var others []Record
	for i, record := range records {
		if i > 0 && mayDrop(record) {
			others = append(others, record)
		} else if err := m.mark(ctx, record); err != nil {
			return err
		}
	}
	for _, record := range others {
		if m.size <= room {
			err = m.mark(ctx, record)
		}
		if err == nil && m.size > room {
			err = s.Drop(record)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func mayDrop(record Record) bool {
	return !record.Pinned && (!record.Busy || time.Since(record.Touched) > 24*time.Hour)
}

func (s Snapshots) sweepAll(ctx context.Context) error {
	stores, err := readDir(s.path("stores"))
	for _, entry := range stores {
		err = errors.Join(err, s.sweep(ctx, entry.Name()))
	}
	return err
}

// sweep deletes what no record keeps in a store.
func (s Snapshots) sweep(ctx context.Context, name string) error {
	unlock, err := s.lock(ctx, name, true)
	if err != nil {
		return err
	}
	defer unlock()
	s.sweepScratch()
	records, err := s.allRecords()
	if err != nil {
		return err
	}
	m := newMarker(s)
	for _, record := range records {
		if !record.stores()[name] {
			continue
		}
		if err := m.mark(ctx, record); err != nil {
			return err
		}
	}
	store, live := s.store(name), m.live[name]
	if err := sweepCaches(store, live); err != nil {
		return err
	}
	if len(live) == 0 {
		return os.RemoveAll(store.Dir)
	}
	return store.Sweep(ctx, live)
}

// sweepScratch removes what a kill has left.
func (s Snapshots) sweepScratch() {
	entries, _ := readDir(s.path("scratch"))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 10*time.Minute {
			_ = os.RemoveAll(s.path("scratch", entry.Name()))
		}
	}
}

// A marker finds the objects that records keep.
type marker struct {
	snapshots Snapshots
	// live has the objects of each store.
	live map[string]map[objects.Hash]bool
	// size is their disk space, if measures is set.
	size     int64
	measures bool
}

func newMarker(s Snapshots) *marker {
	return &marker{snapshots: s, live: map[string]map[objects.Hash]bool{}}
}

func (m *marker) mark(ctx context.Context, record Record) error {
	for _, change := range record.Changes {
		m.add(change.Old.Store, change.Old.Hash)
		m.add(change.New.Store, change.New.Hash)
	}
	for _, id := range record.Snapshots {
		hash, err := id.hash()
		if err != nil || !m.add(id.store(), hash) {
			continue
		}
		snapshot, err := m.snapshots.Open(ctx, id)
		if err == nil {
			err = m.markTree(id.store(), snapshot.Tree)
		}
		if err != nil && !errors.Is(err, ErrMissing) {
			return err
		}
	}
	return ctx.Err()
}

func (m *marker) markTree(store string, hash objects.Hash) error {
	if !m.add(store, hash) {
		return nil
	}
	entries, err := m.snapshots.store(store).Tree(hash)
	if err != nil && !errors.Is(err, ErrMissing) {
		return err
	}
	for _, entry := range entries {
		if entry.Mode == objects.Folder {
			if err := m.markTree(store, entry.Hash); err != nil {
				return err
			}
		} else if reasonFor(entry.Mode) == "" {
			m.add(store, entry.Hash)
		}
	}
	return nil
}

// add reports whether the object is new to the marker.
func (m *marker) add(store string, hash objects.Hash) bool {
	if store == "" || m.live[store][hash] {
		return false
	}
	if m.live[store] == nil {
		_, packed := m.snapshots.store(store).Size()
		m.size += packed
		m.live[store] = map[objects.Hash]bool{}
	}
	m.live[store][hash] = true
	if m.measures {
		m.size += m.snapshots.store(store).LooseSize(hash)
	}
	return true
}
