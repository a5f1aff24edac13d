package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/rogpeppe/go-internal/robustio"
)

// The database is copied before each upgrade, in case the upgrade has a bug. The copy
// goes after safetyCopyLife, and sooner if it has what the user wanted gone.
const (
	safetyCopySuffix = ".format-"
	safetyCopyLife   = 14 * 24 * time.Hour
)

// makeSafetyCopy needs the lock for writing, so that the copy is what will be upgraded.
func (s *Store) makeSafetyCopy(ctx context.Context, format int) error {
	path, err := s.newTemporaryFile()
	if err != nil {
		return err
	}
	defer os.Remove(path) //nolint:errcheck // It is gone after the rename.
	if _, err := s.db.ExecContext(ctx, `VACUUM INTO ?`, path); err != nil {
		return err
	}
	if err := syncFile(path); err != nil {
		return err
	}
	return robustio.Rename(path, fmt.Sprint(s.path, safetyCopySuffix, format))
}

// SafetyCopies lists the copies from before an upgrade that are still kept.
func (s *Store) SafetyCopies() []string { return s.filesBeside(safetyCopySuffix) }

// dropSafetyCopies is for when something has been deleted for good.
func (s *Store) dropSafetyCopies() (err error) {
	for _, path := range s.SafetyCopies() {
		err = errors.Join(err, removeFile(path))
	}
	return err
}

// removeLeftovers removes old safety copies, and the temporary files of a Paddock that was killed.
func (s *Store) removeLeftovers() {
	if s.readOnly {
		return
	}
	for _, path := range s.SafetyCopies() {
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > safetyCopyLife {
			_ = os.Remove(path) // The next start tries again.
		}
	}
	if len(s.filesBeside(temporarySuffix)) > 0 {
		s.removeTemporaryFiles()
	}
}

// safetyCopies removes those that hold one of the secrets, or can't be searched for them.
func (x *scrubber) safetyCopies() (err error) {
	for _, path := range x.store.SafetyCopies() {
		if holds, readErr := x.copyHolds(context.Background(), path); holds || readErr != nil {
			err = errors.Join(err, removeFile(path))
		}
	}
	return err
}

// copyHolds looks at every text of a database of any format.
func (x *scrubber) copyHolds(ctx context.Context, path string) (holds bool, _ error) {
	db := sql.OpenDB(connector{path: path, readOnly: true})
	defer db.Close() //nolint:errcheck // It was only read.
	tables, err := readSchema(ctx, db)
	if err != nil {
		return false, err
	}
	hasSecret := func(text string) bool { return redactValue(x.all, text) != text }
	searches := map[string]func(string) bool{
		`SELECT ` + textOfMessage + ` FROM messages m`: hasSecret,
	}
	if x.keys != nil {
		searches[`SELECT doc FROM saved`] = func(doc string) bool { return x.cleanSaved(doc) != doc }
	}
	for _, t := range tables {
		if t.name == "block_data" {
			searches[`SELECT data FROM block_data`] = func(data string) bool { return x.blockHolds([]byte(data)) }
		}
		for _, c := range t.columns {
			if c.kind == "TEXT" {
				searches[`SELECT coalesce(`+quoted(c.name)+`, '') FROM `+quoted(t.name)] = hasSecret
			}
		}
	}
	for statement, matches := range searches {
		var text string
		err := each(ctx, db, []any{&text}, func() bool {
			holds = matches(text)
			return !holds
		}, statement)
		if err != nil || holds {
			return holds, err
		}
	}
	return false, nil
}

// removeFile takes a file that is gone already for removed.
func removeFile(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// filesBeside lists the files whose names are the database's, then suffix, then anything.
func (s *Store) filesBeside(suffix string) (paths []string) {
	dir := filepath.Dir(s.path)
	names, _ := fs.Glob(os.DirFS(dir), fileName+suffix+"*")
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}
