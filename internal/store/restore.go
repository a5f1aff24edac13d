package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/redact"
)

// Restored says what a restore has added to the history.
type Restored struct {
	// NewSessions were not here. ExtendedSessions were, and got more messages.
	NewSessions      int `json:"newSessions"`
	ExtendedSessions int `json:"extendedSessions"`
	// Undeleted are those of the new sessions that had been deleted here.
	Undeleted []Named `json:"undeleted"`
	// OtherNames has the backup's names for sessions that have another here.
	OtherNames []Named `json:"otherNames"`
	// SessionRules counts the sessions' rules that allow something. They were left out.
	SessionRules int `json:"sessionRules"`
}

// A Thing is a saved thing, or is of one of the two kinds below.
type Thing struct {
	Kind, Name string
	// Value is a saved thing's JSON, or a setting's text.
	Value string
}

// The kinds of [Thing] that are not saved things, and those saved things that the store keeps itself.
const (
	SettingKind = "setting"
	TrustKind   = "trusted folder"
	RulesKind   = projectRules
)

// A Chooser returns those of a backup's things that are to be restored. None replaces
// one that is here, and no trusted folder is ever added.
type Chooser func(ctx context.Context, theirs, ours []Thing) []Thing

var (
	errNoBackup      = errors.New("it is no backup of Paddock's")
	errBackupDamaged = errors.New(`it is damaged. To save what can be read, copy it to an empty folder as paddock.db, ` +
		`run "paddock history check --repair" with PADDOCK_HOME set to that folder, and restore the result`)
	errBackupInUse = errors.New(`a program keeps writing to it: close that, or use "paddock history backup" there`)
)

// Restore merges a backup, or a database of any format with its log, into the store in
// one transaction. It only reads that file, and adds nothing that is here already. A file
// that it refuses gives an error that is about the user's input.
func (s *Store) Restore(ctx context.Context, path string, choose Chooser) (Restored, error) {
	unlock, err := s.lockHistory(ctx, nil)
	if err != nil {
		return Restored{}, err
	}
	defer unlock()
	from, err := s.openBackup(ctx, path)
	if err != nil {
		return Restored{}, err
	}
	defer from.discard()
	theirs, theirErr := from.things(ctx)
	ours, ourErr := s.things(ctx)
	if err := errors.Join(theirErr, ourErr); err != nil {
		return Restored{}, err
	}
	chosen := choose(ctx, theirs, ours)
	var report Restored
	if err := s.write(ctx, func(tx *sql.Tx) error {
		m := newRestorer(newScript(ctx, tx), from.db, s.known.Redactor())
		m.giveWayToRuns(busyTimeout / 2)
		m.addThings(chosen, redact.Only().With(s.known.Mask))
		m.addSessions()
		report = m.report
		return m.err
	}); err != nil {
		return Restored{}, err
	}
	_ = s.scrub(ctx, askedPatience) // Choose may have learned of keys. What is not done stays owed.
	return report, s.unpackFiles(ctx)
}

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
	case errors.Is(err, errNoBackup), errors.Is(err, errBackupInUse), errors.Is(err, ErrNewer), errors.Is(err, fs.ErrPermission):
		return nil, refuse(err)
	}
	return nil, err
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
	counts, err := query(ctx, s.db, single[int], `SELECT count(*) FROM sqlite_schema WHERE name IN ('sessions', 'runs', 'chunks', 'saved')`)
	if err != nil && strings.Contains(err.Error(), "file is not a database") || err == nil && counts[0] < 4 {
		return errNoBackup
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
	return s.requireSound(ctx)
}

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
	defer source.Close() //nolint:errcheck // It was only read.
	target, err := os.OpenFile(to, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// things has no fingerprint and no process tree.
func (s *Store) things(ctx context.Context) ([]Thing, error) {
	return query(ctx, s.db, func(t *Thing) []any { return []any{&t.Kind, &t.Name, &t.Value} }, `
		SELECT kind, name, doc FROM saved
		UNION ALL SELECT ?, name, value FROM settings WHERE NOT (`+notInBackup["settings"]+`)
		UNION ALL SELECT ?, path, '' FROM trusted_folders ORDER BY 1, 2`, SettingKind, TrustKind)
}

// addThings takes only known secrets out, since what merely looks like one may be meant.
func (m *restorer) addThings(things []Thing, known *redact.Redactor) {
	cleaner := &scrubber{keys: known}
	for _, thing := range things {
		switch {
		case thing.Kind == TrustKind, known.String(thing.Name) != thing.Name:
		case thing.Kind == SettingKind:
			m.exec(`INSERT OR IGNORE INTO settings VALUES (?, ?)`, thing.Name, redactValue(known, thing.Value))
		default:
			m.exec(`INSERT OR IGNORE INTO saved VALUES (?, ?, ?, ?)`, thing.Kind, thing.Name, cleaner.cleanSaved(thing.Value), now())
		}
	}
}
