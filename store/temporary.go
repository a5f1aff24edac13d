package store

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"
)

// temporarySuffix follows the database's name in those of the files that an upgrade, a
// restore or a repair works on. Only the holder of the history's lock has any.
const temporarySuffix = ".temporary-"

// newTemporaryFile makes an empty, private file in the data folder.
func (s *Store) newTemporaryFile() (string, error) {
	file, err := os.CreateTemp(filepath.Dir(s.path), fileName+temporarySuffix)
	if err != nil {
		return "", err
	}
	return file.Name(), file.Close()
}

// removeTemporaryFiles does nothing while they may be in use.
func (s *Store) removeTemporaryFiles() {
	lock := flock.New(s.lockPath())
	defer func() { _ = lock.Close() }()
	if locked, _ := lock.TryLock(); locked {
		for _, path := range s.filesBeside(temporarySuffix) {
			_ = os.Remove(path) // The next start tries again.
		}
	}
}

// openTemporary opens a file that only this process knows of. It is not safe from a crash.
func openTemporary(path string) *Store {
	s := newStore(path)
	s.db = sql.OpenDB(connector{path: path, temporary: true})
	return s
}

// discard closes a temporary store, and removes what is left of its files.
func (s *Store) discard() {
	_ = s.Close()
	for _, suffix := range []string{"", "-wal", "-shm"} {
		_ = os.Remove(s.path + suffix)
	}
}

// create gives an empty temporary store the tables of a format.
func (s *Store) create(ctx context.Context, format, bytesPerPage int) error {
	if _, err := s.db.ExecContext(ctx, "PRAGMA page_size = "+strconv.Itoa(bytesPerPage)); err != nil {
		return err
	}
	return s.write(ctx, "create a database", func(tx *sql.Tx) error { return upgrade(ctx, tx, 0, format) })
}

// upgradeTemporary takes a temporary store to the current format, with no safety copy.
func (s *Store) upgradeTemporary(ctx context.Context) error {
	return s.write(ctx, "upgrade the database", func(tx *sql.Tx) error {
		format, err := formatOf(ctx, tx)
		if err != nil {
			return err
		}
		return upgrade(ctx, tx, format, len(migrations))
	})
}

// load runs fill in a transaction that enforces no foreign key, so that tables can be
// filled in any order. The setup statement, unless it is empty, comes before.
func (s *Store) load(ctx context.Context, setup string, fill func(w *script)) error {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close() //nolint:errcheck // It goes back to the pool.
	if _, err := conn.ExecContext(ctx, `PRAGMA foreign_keys = off; `+setup); err != nil {
		return err
	}
	defer conn.ExecContext(context.WithoutCancel(ctx), `PRAGMA foreign_keys = on`) //nolint:errcheck // It can't fail.
	tx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It does nothing after a commit.
	w := newScript(ctx, tx)
	fill(w)
	if w.err != nil {
		return w.err
	}
	return tx.Commit()
}

// syncFile waits until a file is on the disk. Closing a file drops this process's locks
// on it, so SQLite must not have it open.
func syncFile(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
