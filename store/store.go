// Package store lets a program share Paddock's own data: its runs are recorded
// in the history that the command and the window show, and its agents get the
// keys that the user has stored.
package store

import (
	"context"

	"github.com/paddock-app/paddock/internal/store"
	"github.com/paddock-app/paddock/internal/store/secrets"
	"github.com/paddock-app/paddock/runtimes"
)

// ErrNewer means that a later Paddock wrote the database. It is left as it is.
var ErrNewer = store.ErrNewer

// A Store is one SQLite file, which any number of processes may use at once.
type Store struct{ db *store.Store }

// DefaultDir returns PADDOCK_HOME, else the system's place for a user's data.
func DefaultDir() (string, error) { return store.DefaultDir() }

// Open opens the store in dir, creating or upgrading it as needed. It also ends
// what a program that crashed has left running, and marks its runs as interrupted.
func Open(ctx context.Context, dir string) (*Store, error) {
	db, err := store.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	return &Store{db}, nil
}

// Host returns a host whose journal and ledger are the store, and whose secrets
// are the store's entries in the system's keyring. Its runs hide all of those.
func (s *Store) Host() runtimes.Host {
	vault := secrets.New(s.db)
	return runtimes.Host{Journal: s.db, Ledger: s.db, Secrets: vault, KnownSecrets: vault}
}

// Close closes the store. Close the sessions that use it first.
func (s *Store) Close() error { return s.db.Close() }
