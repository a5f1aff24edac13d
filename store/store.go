// Package store keeps Paddock's sessions and settings in one SQLite file, which
// any number of processes may use at once.
//
// Give [Store.Host] to a registry, and its runs are recorded in the history that the
// command and the window show, and get the keys that the user has stored.
//
// Programs can rely on [Open], [DefaultDir], [Store.Host], [Store.Close] and [ErrNewer].
// The other names serve Paddock itself, and may change in any release.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/paddock-app/paddock/internal/datadir"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
)

// fileName is that of the database, in the data folder.
const fileName = "paddock.db"

// A Store is safe for concurrent use.
type Store struct {
	db    *sql.DB
	path  string
	owner proc.Owner
	known *Known
	// readOnly is set where this process may not write to the folder.
	readOnly bool
	// closing is closed when Close begins, which then waits for background.
	closing    chan struct{}
	background sync.WaitGroup

	mu     sync.Mutex
	closed bool
	// retire is set once the owner has been announced.
	retire    func()
	unwritten map[*ending]bool
}

var _ interface {
	runtimes.Journal
	runtimes.WarmLedger
} = (*Store)(nil)

// DefaultDir returns PADDOCK_HOME, else the system's place for a user's data.
func DefaultDir() (string, error) {
	if dir := datadir.Join(os.Environ()); dir != "" {
		return dir, nil
	}
	return "", errors.New("there is no home folder: set PADDOCK_HOME to a folder for Paddock's data")
}

// Open opens the store in dir, creating or upgrading it as needed. It also ends
// what a Paddock that crashed has left running, and marks its runs as interrupted.
// Where the folder is read-only it opens the store for reading, and changes nothing.
func Open(ctx context.Context, dir string) (*Store, error) {
	path, err := filepath.Abs(filepath.Join(dir, fileName))
	if err != nil {
		return nil, err
	}
	s := newStore(path)
	if err := s.open(ctx); err != nil {
		return nil, fmt.Errorf("can't open %s: %w", path, err)
	}
	return s, nil
}

// newStore returns a store that has no connection yet.
func newStore(path string) *Store {
	s := &Store{path: path, owner: proc.Self(), closing: make(chan struct{}), unwritten: map[*ending]bool{}}
	s.known = &Known{store: s}
	return s
}

func (s *Store) open(ctx context.Context) error {
	if err := createPrivate(s.path); err != nil {
		return err
	}
	s.readOnly = isReadOnly(filepath.Dir(s.path))
	s.db = sql.OpenDB(connector{path: s.path, readOnly: s.readOnly})
	if err := s.migrate(ctx); err != nil {
		_ = s.db.Close()
		return err
	}
	s.removeLeftovers()
	_ = s.unpackFiles(ctx) // The next start tries again.
	// What is not damaged can still be read.
	if err := s.recover(ctx); err != nil && !s.noteDamage(err) {
		_ = s.db.Close()
		return err
	}
	return nil
}

// createPrivate makes the file for its owner alone; SQLite gives its other files
// the same mode. A folder that is in use for other things keeps its own.
func createPrivate(path string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if entries, err := os.ReadDir(dir); err == nil && len(entries) == 0 {
		_ = os.Chmod(dir, 0o700) //nolint:gosec // A folder. It may be a mount point of someone else's.
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if os.IsExist(err) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

// Host returns a host whose journal and ledger are the store, and whose secrets
// are the store's entries in the system's keyring. Its runs hide all of those.
func (s *Store) Host() runtimes.Host {
	return runtimes.Host{Journal: s, Ledger: s, Secrets: s.Vault(), KnownSecrets: s.Vault()}
}

// Path returns the database file's path.
func (s *Store) Path() string { return s.path }

// ReadOnly reports whether this process may only read the store.
func (s *Store) ReadOnly() bool { return s.readOnly }

// inBackground starts work that Close waits for, unless that has been called.
func (s *Store) inBackground(work func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.background.Go(work)
	}
}

// Close closes the store. Close the sessions that use it first.
func (s *Store) Close() error {
	s.mu.Lock()
	if !s.closed {
		close(s.closing)
	}
	s.closed = true
	retire := s.retire
	s.mu.Unlock()
	s.background.Wait()
	if retire != nil {
		defer retire()
	}
	return s.db.Close()
}
