// Package snapshots records a folder's working files, byte for byte, and writes them back.
//
// Snapshots lie in the data folder, in one store of objects for each repository. Nothing
// in the user's repository is written, and no program that it configures is run. Content
// stays while a [Record] names it.
package snapshots

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/objects"
	"github.com/paddock-app/paddock/internal/repo"
)

// The limits on one snapshot.
const (
	// MaxFileSize is the size past which a file is skipped.
	MaxFileSize = 32 << 20
	MaxFiles    = 1_000_000
	MaxTime     = 30 * time.Second
	// DefaultDiskLimit is for all snapshots together. One may add half of the limit, and
	// half of the disk's free space.
	DefaultDiskLimit = 5_000_000_000
)

// ErrMissing is the error for a snapshot that was dropped, or whose files are damaged.
var ErrMissing = objects.ErrMissing

// Snapshots are all those of a data folder. They are safe for concurrent use, also by
// several processes.
type Snapshots struct {
	dataDir string
	// DiskLimit is in bytes.
	DiskLimit int64
}

// New touches no file.
func New(dataDir string) Snapshots { return Snapshots{dataDir: dataDir, DiskLimit: DefaultDiskLimit} }

func (s Snapshots) path(names ...string) string {
	return filepath.Join(append([]string{s.dataDir, "snapshots"}, names...)...)
}

// An ID names a snapshot. It is opaque, and can be stored.
type ID string

// store returns the name of the store that holds it.
func (id ID) store() string {
	name, _, _ := strings.Cut(string(id), "-")
	return name
}

func (id ID) hash() (hash objects.Hash, err error) {
	name, digits, _ := strings.Cut(string(id), "-")
	if !filepath.IsLocal(name) || hash.UnmarshalText([]byte(digits)) != nil {
		return hash, ErrMissing
	}
	return hash, nil
}

// A Snapshot is the files of some folders at one moment.
type Snapshot struct {
	ID ID `json:"-"`
	// Top is the folder to which paths are relative: the checkout's root, if there is one.
	Top string `json:"top"`
	// Folders are the parts of Top that were recorded: "" for all, else a path and a slash.
	Folders []string `json:"folders"`
	// Head is the commit that was checked out, or "".
	Head string `json:"head"`
	// ExcludesFile has the patterns that the user ignores in every repository.
	ExcludesFile string `json:"excludesFile"`
	// Tree is the hash of Top's entries.
	Tree objects.Hash `json:"tree"`
}

// Open returns the snapshot that has an id.
func (s Snapshots) Open(ctx context.Context, id ID) (Snapshot, error) {
	hash, err := id.hash()
	if err != nil {
		return Snapshot{}, err
	}
	snapshot := Snapshot{ID: id}
	err = s.store(id.store()).Read(ctx, []objects.Hash{hash}, func(_ int, doc []byte) error {
		return json.Unmarshal(doc, &snapshot)
	})
	return snapshot, err
}

// nameFor makes a file name of any text.
func nameFor(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// storeFor names the store of a folder, which a repository's worktrees share.
func storeFor(top string) string { return nameFor(repo.Root(top)) }

func (s Snapshots) store(name string) *objects.Store {
	return &objects.Store{Dir: s.path("stores", name)}
}

// lock waits for a store. Whoever adds to it shares the lock. Whoever removes from it, or
// writes to its working files, has it alone. The system frees it when its holder dies.
func (s Snapshots) lock(ctx context.Context, store string, alone bool) (unlock func(), err error) {
	if err := os.MkdirAll(s.path("locks"), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(s.path("locks", store))
	try := lock.TryRLockContext
	if alone {
		try = lock.TryLockContext
	}
	if _, err := try(ctx, 20*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}

// withStore holds a store's lock, and creates the store if need be.
func (s Snapshots) withStore(ctx context.Context, name string, alone bool, use func(*objects.Store) error) error {
	unlock, err := s.lock(ctx, name, alone)
	if err != nil {
		return err
	}
	defer unlock()
	store := s.store(name)
	if err := store.Create(); err != nil {
		return err
	}
	err = use(store)
	if flushErr := store.Flush(); flushErr != nil {
		return errors.Join(err, flushErr)
	}
	return err
}
