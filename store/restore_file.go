package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
)

var (
	errNoBackup      = errors.New("it is not a Paddock backup")
	errBackupDamaged = errors.New(`it is damaged. ` +
		`To save what can be read, copy it to an empty folder as paddock.db, ` +
		`run "paddock history check --repair" with PADDOCK_HOME set to that folder, and restore the result`)
	errBackupInUse = errors.New(`a program keeps writing to it: close that, or use "paddock history backup" there`)
)

// openBackup returns a sound, temporary copy of a file, in the current format.
func (s *Store) openBackup(ctx context.Context, path string) (*Store, error) {
	refuse := func(cause error) error {
		return refusal{&FileError{Path: path, Action: "restore", Cause: cause}}
	}
	source, err := filepath.EvalSymlinks(path) // The log lies beside the real file.
	if err != nil {
		return nil, refuse(plainCause(err))
	}
	// To open one of these would also drop this process's locks on it.
	if sameFile(source, s.path) || sameFile(source, s.path+"-shm") {
		return nil, refuse(errors.New("it is the database that Paddock is using"))
	}
	if info, err := os.Stat(source); err != nil || !info.Mode().IsRegular() {
		return nil, refuse(errNoBackup)
	}
	if err := checkHeader(source); err != nil {
		return nil, refuse(plainCause(err))
	}
	temporary, err := s.newTemporaryFile()
	if err != nil {
		return nil, err
	}
	from := openTemporary(temporary)
	err = copyDatabase(source, temporary)
	if err == nil {
		err = from.adopt(ctx, s)
	}
	if err == nil {
		return from, nil
	}
	from.discard()
	switch {
	case IsDamage(err):
		return nil, refuse(errBackupDamaged)
	case errors.Is(err, errNoBackup), errors.Is(err, errBackupInUse),
		errors.Is(err, ErrNewer), errors.Is(err, fs.ErrPermission):
		return nil, refuse(err)
	}
	return nil, err
}

// checkHeader spares a large file of another kind from being copied.
func checkHeader(path string) error {
	const header = "SQLite format 3\x00"
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, int64(len(header))))
	if err == nil && string(start) != header {
		return errNoBackup
	}
	return err
}

// plainCause drops the call and the path from a file's error.
func plainCause(err error) error {
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		return withPath.Err
	}
	return err
}

// adopt checks a temporary copy, and upgrades it to be like the store.
func (s *Store) adopt(ctx context.Context, like *Store) error {
	counts, err := query(ctx, s.db, single[int],
		`SELECT count(*) FROM sqlite_schema WHERE name IN ('sessions', 'runs', 'chunks', 'saved')`)
	if sqliteCode(err) == codeNotADB || err == nil && counts[0] < 4 {
		return errNoBackup
	}
	if err != nil {
		return err
	}
	format, err := formatOf(ctx, s.db)
	if err != nil {
		return err
	}
	if format == 0 {
		return errNoBackup
	}
	if format < len(migrations) { // An upgrade could hide damage, or trip over it.
		if sound, err := isIntact(ctx, s.db, "1"); !sound {
			return cmp.Or(err, ErrDamaged)
		}
	}
	if err := s.upgradeTemporary(ctx); err != nil {
		return err
	}
	theirs, theirErr := readSchema(ctx, s.db)
	ours, ourErr := readSchema(ctx, like.db)
	if err := errors.Join(theirErr, ourErr); err != nil {
		return err
	}
	for _, t := range ours {
		if !slices.ContainsFunc(theirs, func(other table) bool { return reflect.DeepEqual(t, other) }) {
			return errNoBackup
		}
	}
	if err := s.requireSound(ctx); err != nil {
		return err
	}
	return s.exec(ctx, "read the backup", plainSwitches)
}

// plainSwitches makes 0 or 1 of each switch that a restore copies. No other value could be read.
const plainSwitches = `
	UPDATE sessions SET starred = starred != 0, titled = titled != 0, scripted = scripted != 0,
		archived = archived != 0;
	UPDATE runs SET stop_requested = stop_requested != 0, packed = packed != 0;
	UPDATE sources SET resumable = resumable != 0, outdated = outdated != 0, understood = understood != 0,
		restricted = restricted != 0;
	UPDATE results SET output_is_last_text = output_is_last_text != 0;
	UPDATE picks SET history = history != 0;
	UPDATE comparisons SET stop_requested = stop_requested != 0`

// copyDatabase copies a file and its log. SQLite could not open them where they are
// without writing beside them. A copy counts only if neither changed meanwhile.
func copyDatabase(from, to string) error {
	for range 5 {
		before := versionOf(from)
		if err := copyFile(from, to); err != nil {
			return err
		}
		if err := removeFile(to + "-wal"); err != nil {
			return err
		}
		if err := copyFile(from+"-wal", to+"-wal"); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if versionOf(from) == before {
			return nil
		}
	}
	return errBackupInUse
}

func versionOf(database string) (version string) {
	for _, suffix := range []string{"", "-wal"} {
		if info, err := os.Stat(database + suffix); err == nil {
			version += fmt.Sprintln(suffix, info.Size(), info.ModTime().UnixNano())
		}
	}
	return version
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return plainCause(err)
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
