package snapshots

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/objects"
)

// A Record keeps snapshots and versions, with whatever its owner notes about them.
type Record struct {
	Owner string `json:"owner"`
	// Name is unique for the owner, and can be a file's.
	Name string `json:"name"`
	// At decides which records the disk limit drops first. It drops none that is Pinned,
	// and none that is Busy and was touched in the last day.
	At     time.Time `json:"at"`
	Pinned bool      `json:"pinned,omitzero"`
	Busy   bool      `json:"busy,omitzero"`

	Snapshots []ID            `json:"snapshots,omitzero"`
	Changes   []Change        `json:"changes,omitzero"`
	Data      json.RawMessage `json:"data,omitzero"`

	// Touched is when it was last written or touched.
	Touched time.Time `json:"-"`
}

func pin(owner string, id ID) Record {
	return Record{Owner: owner, Name: string(id), At: time.Now(), Pinned: true, Snapshots: []ID{id}}
}

// stores lists those in which the record keeps something.
func (r Record) stores() map[string]bool {
	names := map[string]bool{}
	for _, id := range r.Snapshots {
		names[id.store()] = true
	}
	for _, change := range r.Changes {
		names[change.Old.Store], names[change.New.Store] = true, true
	}
	delete(names, "")
	return names
}

func (s Snapshots) ownerDir(owner string) string { return s.path("records", nameFor(owner)) }

func (s Snapshots) recordPath(owner, name string) string {
	return filepath.Join(s.ownerDir(owner), name+".json")
}

// Keep keeps a snapshot for another owner too, as [Snapshots.Take] does.
func (s Snapshots) Keep(ctx context.Context, id ID, owner string) error {
	if _, err := id.hash(); err != nil {
		return err
	}
	return s.withStore(ctx, id.store(), false, func(*objects.Store) error {
		if _, err := s.Open(ctx, id); err != nil {
			return err
		}
		return s.Put(pin(owner, id))
	})
}

// Put writes a record. To add content to one, call it from within [Snapshots.Capture].
func (s Snapshots) Put(record Record) error {
	if err := os.MkdirAll(s.ownerDir(record.Owner), 0o700); err != nil {
		return err
	}
	return s.write(record)
}

// Update is Put for a record that must still exist.
func (s Snapshots) Update(record Record) error {
	if _, err := os.Stat(s.recordPath(record.Owner, record.Name)); err != nil {
		return err
	}
	return s.write(record)
}

func (s Snapshots) write(record Record) error {
	doc, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return objects.Replace(s.recordPath(record.Owner, record.Name), doc)
}

// Touch sets a record's Touched to now.
func (s Snapshots) Touch(owner, name string) error {
	return os.Chtimes(s.recordPath(owner, name), time.Time{}, time.Now())
}

// Drop removes a record. Its content goes when its store is next swept.
func (s Snapshots) Drop(record Record) error {
	return robustio.RemoveAll(s.recordPath(record.Owner, record.Name))
}

// Record returns one record, or [ErrMissing].
func (s Snapshots) Record(owner, name string) (Record, error) {
	return readRecord(s.recordPath(owner, name))
}

// Records returns those of an owner whose names start with prefix, by name.
func (s Snapshots) Records(owner, prefix string) ([]Record, error) {
	return readRecords(s.ownerDir(owner), prefix)
}

func (s Snapshots) allRecords() (all []Record, _ error) {
	owners, err := readDir(s.path("records"))
	for _, owner := range owners {
		records, err := readRecords(s.path("records", owner.Name()), "")
		if err != nil && owner.IsDir() {
			return nil, err
		}
		all = append(all, records...)
	}
	return all, err
}

func readRecords(dir, prefix string) (records []Record, _ error) {
	entries, err := readDir(dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) || filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		record, err := readRecord(filepath.Join(dir, entry.Name()))
		if errors.Is(err, ErrMissing) {
			continue
		} else if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, err
}

// readDir takes a missing folder as empty. Windows refuses to list a folder that another run
// is deleting, so it tries again.
func readDir(dir string) ([]os.DirEntry, error) {
	deadline := time.Now().Add(2 * time.Second)
	for {
		entries, err := os.ReadDir(dir)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		if !robustio.IsEphemeralError(err) || time.Now().After(deadline) {
			return entries, err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func readRecord(path string) (record Record, _ error) {
	doc, err := robustio.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && json.Unmarshal(doc, &record) != nil {
		return Record{}, ErrMissing
	}
	if info, err := os.Stat(path); err == nil {
		record.Touched = info.ModTime()
	}
	return record, err
}
