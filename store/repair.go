package store

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/store/internal/salvage"
)

// A Repair says what came of rebuilding a damaged store.
type Repair struct {
	// Kept is the path of the damaged file.
	Kept string `json:"kept"`
	// Sessions counts those that the store has now.
	Sessions int `json:"sessions"`
	// Incomplete are the sessions that have lost something.
	Incomplete []Named `json:"incomplete"`
	// Lost says, in words, of what kinds of things some may be missing.
	Lost []string `json:"lost"`
}

// Named is a session in a report.
type Named struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

var errWrittenMeanwhile = errors.New("another Paddock wrote to it meanwhile, so it is unchanged: try again")

// Repair rebuilds the store from all that can be read of it, in one transaction, and
// keeps a copy of the damaged file. Other programs may have the store open, but their
// writes wait. The next import reads every source again.
func (s *Store) Repair(ctx context.Context) (Repair, error) {
	unlock, err := s.lockHistory(ctx, nil)
	if err != nil {
		return Repair{}, err
	}
	defer unlock()
	return s.repairInPlace(ctx)
}

// RepairClosed is [Store.Repair] for a store that does not open. If SQLite can't
// read it at all, the file is replaced, so no other program may have it open.
func RepairClosed(ctx context.Context, dir string) (Repair, error) {
	path, err := filepath.Abs(filepath.Join(dir, fileName))
	if err != nil {
		return Repair{}, err
	}
	s := newStore(path)
	s.readOnly = isReadOnly(dir)
	unlock, err := s.lockHistory(ctx, nil)
	if err != nil {
		return Repair{}, err
	}
	defer unlock()
	s.db = sql.OpenDB(connector{path: path})
	report, err := s.repairInPlace(ctx)
	if closeErr := s.Close(); closeErr != nil || !IsDamage(err) {
		return report, errors.Join(err, closeErr)
	}
	return s.repairByReplacing(ctx)
}

func (s *Store) repairInPlace(ctx context.Context) (Repair, error) {
	// Where the runs can't be read, none can be recorded either.
	owners, _ := query(ctx, s.db, single[proc.Owner], `SELECT owner FROM runs WHERE status = 'running'`)
	if slices.ContainsFunc(owners, s.owners().Alive) {
		return Repair{}, refusal{errors.New("a run is going on: wait for it or stop it, and repair then")}
	}
	guard, err := s.db.Conn(ctx)
	if err != nil {
		return Repair{}, err
	}
	defer guard.Close() //nolint:errcheck // It goes back to the pool.
	tx, err := guard.BeginTx(ctx, nil)
	if err != nil {
		return Repair{}, err
	}
	defer tx.Rollback() //nolint:errcheck // It only keeps other writers out.
	before, err := query(ctx, tx, single[int64], `PRAGMA data_version`)
	if err != nil {
		return Repair{}, err
	}
	damaged, err := s.copyDamaged(ctx)
	if err != nil {
		return Repair{}, err
	}
	defer damaged.discard()
	rebuilt, report, err := s.rebuild(ctx, damaged.path)
	if err != nil {
		return Repair{}, err
	}
	defer rebuilt.discard()
	if err := publish(damaged.path, report.Kept, false); err != nil {
		return Repair{}, err
	}
	_ = tx.Rollback() // The copy takes the lock itself, and then sees whether anyone slipped in.
	if err := copyPages(ctx, s.db, rebuilt.db, func() error {
		after, err := query(ctx, guard, single[int64], `PRAGMA data_version`)
		if err == nil && after[0] != before[0] {
			return errWrittenMeanwhile
		}
		return err
	}); err != nil {
		return Repair{}, errors.Join(err, removeFile(report.Kept))
	}
	_, _ = s.db.ExecContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`) // Otherwise a later one moves the pages.
	return report, removeFile(s.damageMark())
}

// copyDamaged returns a closed copy of every page, those in the log too.
func (s *Store) copyDamaged(ctx context.Context) (*Store, error) {
	path, err := s.newTemporaryFile()
	if err != nil {
		return nil, err
	}
	damaged := openTemporary(path)
	err = copyPages(ctx, damaged.db, s.db, nil)
	if err := errors.Join(err, damaged.Close(), syncFile(path)); err != nil {
		damaged.discard()
		return nil, err
	}
	return damaged, nil
}

// repairByReplacing gives the damaged files a second name first, so a crash loses neither.
func (s *Store) repairByReplacing(ctx context.Context) (Repair, error) {
	rebuilt, report, err := s.rebuild(ctx, s.path)
	if err != nil {
		return Repair{}, err
	}
	defer rebuilt.discard()
	if err := errors.Join(rebuilt.Close(), syncFile(rebuilt.path)); err != nil {
		return Repair{}, err
	}
	for _, suffix := range []string{"", "-wal"} {
		err := publish(s.path+suffix, report.Kept+suffix, false)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return Repair{}, err
		}
	}
	// Left behind, the log would be applied to the new file.
	for _, suffix := range []string{"-wal", "-shm", "-journal"} {
		if err := removeFile(s.path + suffix); err != nil {
			return Repair{}, err
		}
	}
	if err := publish(rebuilt.path, s.path, true); err != nil {
		return Repair{}, err
	}
	return report, removeFile(s.damageMark())
}

// rebuild returns a sound temporary store of the current format.
func (s *Store) rebuild(ctx context.Context, damagedPath string) (*Store, Repair, error) {
	file, err := salvage.Open(damagedPath, pageSize)
	if err != nil {
		return nil, Repair{}, err
	}
	defer file.Close()
	if file.Version > len(migrations) {
		return nil, Repair{}, ErrNewer
	}
	path, err := s.newTemporaryFile()
	if err != nil {
		return nil, Repair{}, err
	}
	rebuilt := openTemporary(path)
	report, err := rebuilt.fillFrom(ctx, file)
	if err != nil {
		rebuilt.discard()
		return nil, Repair{}, err
	}
	report.Kept = s.nameForDamaged()
	return rebuilt, report, nil
}

func (s *Store) fillFrom(ctx context.Context, file *salvage.File) (report Repair, _ error) {
	format := file.Version
	if format <= 0 {
		format = len(migrations)
	}
	if err := s.create(ctx, format, file.PageSize); err != nil {
		return report, err
	}
	r := &rescue{file: file, lostIn: map[string]bool{}, harmed: map[int64]bool{}}
	if err := s.load(ctx, "", func(w *script) {
		r.script = w
		r.copyRows()
	}); err != nil {
		return report, err
	}
	if err := s.upgradeTemporary(ctx); err != nil {
		return report, err
	}
	if err := s.write(ctx, "repair the database", func(tx *sql.Tx) error {
		r.script = newScript(ctx, tx)
		r.fixRows()
		report = r.report()
		return r.err
	}); err != nil {
		return report, err
	}
	return report, s.requireSound(ctx)
}

func (r *rescue) report() Repair {
	report := Repair{Incomplete: []Named{}, Lost: []string{}}
	r.scan([]any{&report.Sessions}, `SELECT count(*) FROM sessions`)
	var session Named
	r.each([]any{&session.ID, &session.Title}, func() { report.Incomplete = append(report.Incomplete, session) },
		`SELECT id, `+shownTitle+` FROM sessions WHERE key IN (SELECT value FROM json_each(?)) ORDER BY key`,
		asJSON(slices.Sorted(maps.Keys(r.harmed))))
	for _, name := range slices.Sorted(maps.Keys(r.lostIn)) {
		if !slices.Contains([]string{"filter", "cursors", "copies"}, name) { // The next sync makes these again.
			report.Lost = append(report.Lost, contentsOf(name))
		}
	}
	return report
}

// nameForDamaged returns a path that is free.
func (s *Store) nameForDamaged() string {
	for at := time.Now(); ; at = at.Add(time.Second) {
		path := filepath.Join(filepath.Dir(s.path), at.Format("damaged-2006-01-02-150405.db"))
		if _, err := os.Lstat(path); err != nil {
			return path
		}
	}
}
