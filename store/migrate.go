package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"time"
)

// The nth file takes the format from version n-1 to n. A file that has been
// released is never edited.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

// migrations names those files, in order. Their number is the current format.
var migrations, _ = fs.Glob(migrationFiles, "migrations/*.sql")

// formatOf is 0 for a new database.
func formatOf(ctx context.Context, db querier) (int, error) {
	versions, err := query(ctx, db, single[int], "PRAGMA user_version")
	if err != nil {
		return 0, err
	}
	if versions[0] > len(migrations) {
		return 0, ErrNewer
	}
	return max(versions[0], 0), nil
}

func (s *Store) migrate(ctx context.Context) error {
	format, err := formatOf(ctx, s.db)
	if err != nil {
		return err
	}
	if s.readOnly && format < len(migrations) {
		return ErrReadOnly
	}
	if s.readOnly {
		return nil
	}
	// A backup that was put in the database's place has no log either.
	if err := s.enableWAL(ctx); err != nil || format == len(migrations) {
		return err
	}
	if format > 0 {
		// Unlike the database's own lock, this one is waited for however long the copy takes.
		unlock, err := s.lockHistory(ctx, nil)
		if err != nil {
			return err
		}
		defer unlock()
	}
	return s.write(ctx, "upgrade the database", func(tx *sql.Tx) error {
		format, err := formatOf(ctx, tx) // Another process may have got here first.
		if err != nil || format == len(migrations) {
			return err
		}
		if format > 0 {
			if err := s.makeSafetyCopy(ctx, format); err != nil {
				return fmt.Errorf("it is unchanged, since the copy before its upgrade failed: %w", err)
			}
		}
		return upgrade(ctx, tx, format, len(migrations))
	})
}

// upgrade takes a database from one format to a later one.
func upgrade(ctx context.Context, tx *sql.Tx, from, to int) error {
	for i := from; i < to; i++ {
		script, _ := migrationFiles.ReadFile(migrations[i])
		if _, err := tx.ExecContext(ctx, fmt.Sprintf("%s; PRAGMA user_version = %d", script, i+1)); err != nil {
			return fmt.Errorf("upgrade to format %d: %w", i+1, err)
		}
	}
	if from < formatWithRoots && to >= formatWithRoots {
		return fillRoots(ctx, tx)
	}
	return nil
}

// formatWithRoots is the first format in which sessions have a root, which no script can look up.
const formatWithRoots = 4

// pageSize is that of a new file: large enough for blocks, yet cheap to read for one word of the filter.
const pageSize = 8192

// enableWAL retries by itself, since this pragma does not wait for a lock.
func (s *Store) enableWAL(ctx context.Context) (err error) {
	for range 500 {
		_, err = s.db.ExecContext(ctx, fmt.Sprintf("PRAGMA page_size = %d; PRAGMA journal_mode = WAL", pageSize))
		if !IsLocked(err) {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	return err
}
