package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/paddock-app/paddock/internal/private"
)

// A Backup is a file that [Store.Backup] has written.
type Backup struct {
	Path     string `json:"path"`
	Sessions int    `json:"sessions"`
	Bytes    int64  `json:"bytes"`
}

// errOwed means that a secret became known after the scrub before a backup.
var errOwed = errors.New("a key has yet to be taken out of the history: try again")

// Backup writes one moment of the store to a private file, and keeps no writer waiting.
// The file appears whole or not at all, and takes another's place only with replace.
// It is a database of the current format with no secret, fingerprint or live process.
func (s *Store) Backup(ctx context.Context, path string, replace bool) (Backup, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return Backup{}, err
	}
	if err := s.checkDestination(path, replace); err != nil {
		return Backup{}, refusal{fmt.Errorf("%s %w", path, err)}
	}
	s.known.refresh(ctx, s.db)
	if err := s.Scrub(ctx); err != nil {
		return Backup{}, fmt.Errorf("no backup was written: %w", err)
	}
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-")
	if err != nil {
		return Backup{}, refusal{&FileError{Path: path, Action: "write", Cause: plainCause(err)}}
	}
	_ = file.Close() // Nothing was written.
	private.Restrict(file.Name())
	partial := openTemporary(file.Name())
	defer partial.discard()
	sessions, err := s.copyTo(ctx, partial)
	if s.noteDamage(err) {
		return Backup{}, err
	}
	if err == nil {
		err = errors.Join(partial.Close(), syncFile(partial.path))
	}
	if err == nil {
		err = publish(partial.path, path, replace)
	}
	if err != nil {
		return Backup{}, &FileError{Path: path, Action: "write", Cause: err}
	}
	info, err := os.Stat(path)
	if err != nil {
		return Backup{}, err
	}
	return Backup{Path: path, Sessions: sessions, Bytes: info.Size()}, nil
}

// A FileError is about a backup, and says nothing about the store.
type FileError struct {
	Path, Action string
	Cause        error
}

func (e *FileError) Error() string { return fmt.Sprintf("can't %s %s: %v", e.Action, e.Path, e.Cause) }
func (e *FileError) Unwrap() error { return e.Cause }

func (s *Store) checkDestination(path string, replace bool) error {
	if sameFile(filepath.Dir(path), filepath.Dir(s.path)) && isStoreFile(filepath.Base(path)) {
		return errors.New("is one of Paddock's own files: choose another name")
	}
	// SQLite would take that log for the backup's.
	if _, err := os.Lstat(path + "-wal"); err == nil {
		return errors.New("is a database that a program uses: choose another name")
	}
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return nil // Making the file reports any other problem.
	case !info.Mode().IsRegular():
		return errors.New("is not a regular file: give the backup's own name")
	case !replace:
		return errors.New("exists already: choose another name, or add --force")
	}
	return nil
}

func isStoreFile(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, fileName) || name == saltFile
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// notInBackup picks the rows that a backup leaves out. The filter and the cursors are made
// again by the next sync, and could tell of text that is no longer stored.
var notInBackup = map[string]string{
	"filter":          `true`,
	"cursors":         `true`,
	"process_trees":   `true`,
	"machine_cursors": `true`,
	"settings":        `name GLOB 'secrets.*' OR name = '` + identitySetting + `'`,
}

// copyTo fills an empty temporary store, and checks it.
func (s *Store) copyTo(ctx context.Context, to *Store) (sessions int, _ error) {
	if err := to.create(ctx, len(migrations), pageSize); err != nil {
		return 0, err
	}
	tables, err := readSchema(ctx, to.db)
	if err != nil {
		return 0, err
	}
	hasher, _ := s.known.readSalt() // Without it, nothing counts as owed.
	attach := `ATTACH ` + literal(connector{path: s.path, readOnly: true}.address()) + ` AS live`
	if err := to.load(ctx, attach, func(w *script) {
		var prints string
		w.scan([]any{&prints}, `SELECT value FROM live.settings WHERE name = ?`, printsSetting)
		for _, entry := range decodePrints(prints, hasher).Entries {
			if entry.Owed {
				w.fail(errOwed)
			}
		}
		for _, t := range tables {
			statement := `INSERT INTO main.` + quoted(t.name) + ` SELECT * FROM live.` + quoted(t.name)
			// Without a condition SQLite copies an index as it is, with any damage.
			w.exec(statement + ` WHERE NOT (` + cmp.Or(notInBackup[t.name], `false`) + `)`)
		}
		forgetProgress(w)
		s.packFiles(w)
		w.exec(`UPDATE main.runs SET status = ? WHERE status = 'running'`, StatusInterrupted)
		w.scan([]any{&sessions}, `SELECT count(*) FROM main.sessions`)
	}); err != nil {
		return 0, err
	}
	return sessions, to.requireSound(ctx)
}

// forgetProgress makes the next sync read every source again, and index every block.
func forgetProgress(w *script) {
	w.exec(`DELETE FROM main.cursors`)
	w.exec(`DELETE FROM main.copies`)
	w.exec(`DELETE FROM main.filter`)
	w.exec(`DELETE FROM main.machine_cursors`)
	w.exec(`UPDATE main.machine_histories SET digests = '[]'`)
	w.exec(`UPDATE main.blocks SET slot = NULL`)
	// An outdated source is read again in any case, and needs its size to tell whether it has
	// changed. The checksum is that of the title before it was redacted.
	w.exec(`UPDATE main.sources SET size = iif(outdated, size, -1), title = 0`)
}

// publish gives a finished file its name.
func publish(partial, path string, replace bool) error {
	if !replace {
		// Unlike a rename, a link fails if the name has been taken meanwhile.
		if os.Link(partial, path) == nil {
			syncFolder(filepath.Dir(path))
			return nil
		}
		if _, err := os.Lstat(path); err == nil {
			return fs.ErrExist
		}
	}
	if err := robustio.Rename(partial, path); err != nil {
		return err
	}
	syncFolder(filepath.Dir(path))
	return nil
}

// syncFolder puts a new name on the disk, where the system has a way to.
func syncFolder(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}
