package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"time"
)

// The nth file takes the format from version n-1 to n. A file that has been
// released is never edited.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

func (s *Store) migrate(ctx context.Context) error {
	names, _ := fs.Glob(migrationFiles, "migrations/*.sql")
	var version int
	if err := s.db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil || version == len(names) {
		return err
	} else if version > len(names) {
		return ErrNewer
	}
	if err := s.enableWAL(ctx); err != nil {
		return err
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		// Another process may have got here first.
		if err := tx.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
			return err
		} else if version > len(names) {
			return ErrNewer
		}
		for i := max(version, 0); i < len(names); i++ {
			script, _ := migrationFiles.ReadFile(names[i])
			if _, err := tx.ExecContext(ctx, fmt.Sprintf("%s; PRAGMA user_version = %d", script, i+1)); err != nil {
				return fmt.Errorf("upgrade to format %d: %w", i+1, err)
			}
		}
		return nil
	})
}

// enableWAL retries by itself, since this pragma does not wait for a lock. A new
// file gets pages that are large enough for blocks, yet cheap to read for one word of the filter.
func (s *Store) enableWAL(ctx context.Context) (err error) {
	for range 500 {
		if _, err = s.db.ExecContext(ctx, "PRAGMA page_size = 8192; PRAGMA journal_mode = WAL"); err == nil || !strings.Contains(err.Error(), "locked") {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	return err
}
