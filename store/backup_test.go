package store

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

const backupKey = "Zq7pL2vX9wR4tN8mK3bH6cJ5"

func (h *home) backup() string {
	path := filepath.Join(h.TempDir(), "it's #1 100%.db")
	_, err := h.Backup(h.Context(), path, false)
	require.NoError(h, err)
	return path
}

func readFile(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func TestABackupIsOnePrivateFileThatCanTakeTheDatabasesPlace(t *testing.T) {
	h := furnished(t)
	require.NoError(t, os.WriteFile(filepath.Join(filepath.Dir(h.Path()), "prices.json"), []byte("{}"), 0o600))
	path := h.backup()
	beside, _ := os.ReadDir(filepath.Dir(path))
	require.Len(t, beside, 1)
	if info, _ := os.Stat(path); runtime.GOOS != "windows" {
		require.EqualValues(t, 0o600, info.Mode().Perm())
	}

	dir := folderWith(t, readFile(t, path))
	other := homeWith(t, open(t, dir), h.dir)
	require.Equal(t, h.contents(), other.contents())
	other.sync()
	require.Equal(t, h.contents(), other.contents())
	require.Equal(t, "{}", string(readFile(t, filepath.Join(dir, "prices.json"))))
	modes, err := query(t.Context(), other.db, single[string], `PRAGMA journal_mode`)
	require.NoError(t, err)
	require.Equal(t, []string{"wal"}, modes)
}

func TestABackupOverwritesNothingByAccident(t *testing.T) {
	h := newHome(t)
	letter := h.put("letter", "Dear")
	for path, replace := range map[string]bool{
		letter: false, h.dir: true, h.Path(): true, h.Path() + "-wal": true, h.known.saltPath(): true,
		open(t, t.TempDir()).Path(): true, filepath.Join(h.dir, "no", "folder"): true,
	} {
		_, err := h.Backup(t.Context(), path, replace)
		require.ErrorIs(t, err, runtimes.ErrInvalid, path)
	}
	require.Equal(t, "Dear", string(readFile(t, letter)))
	_, err := h.Backup(t.Context(), letter, true)
	require.NoError(t, err)
	require.Contains(t, string(readFile(t, letter)), "SQLite format 3")
}

func TestABackupHasNoKeyNoFingerprintAndNoProcess(t *testing.T) {
	h := newHome(t)
	record(t, h.Store, runtimes.RunStart{SessionID: "s", Input: runtimes.Input{Text: "use " + backupKey}})
	require.NoError(t, h.known.LearnKey(t.Context(), "KEY", time.Now(), backupKey))
	require.True(t, h.known.Owed())
	require.NoError(t, h.AddTree("s:run1", "a-process-tree"))
	defer h.RemoveTree("a-process-tree")

	file := string(readFile(t, h.backup()))
	require.Contains(t, file, "use [redacted]")
	prints := h.known.recent().list
	for _, secret := range []string{backupKey, prints.Entries[0].Sum, prints.Salt, printsSetting, "a-process-tree"} {
		require.NotContains(t, file, secret)
	}
}

func TestADamagedStoreGivesNoBackup(t *testing.T) {
	h := furnished(t)
	_, err := h.db.Exec(`UPDATE block_data SET data = x'00'`)
	require.NoError(t, err)
	dir := t.TempDir()
	_, err = h.Backup(t.Context(), filepath.Join(dir, "backup.db"), false)
	require.ErrorIs(t, err, ErrDamaged)
	left, _ := os.ReadDir(dir)
	require.Empty(t, left)
}

func TestABackupIsOneMomentOfAStoreThatIsWritten(t *testing.T) {
	h := newHome(t)
	ctx, stop := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	writer.Go(func() {
		for i := 0; i < 150 && ctx.Err() == nil; i++ {
			record(t, h.Store, runtimes.RunStart{SessionID: fmt.Sprint(i), Input: runtimes.Input{Text: "Go"}})
		}
	})
	defer writer.Wait()
	defer stop()
	for _, backup := range []string{h.backup(), h.backup(), h.backup()} {
		other := homeAt(t, t.TempDir())
		other.restore(backup)
		for _, session := range other.list() {
			require.Equal(t, []string{"user: Go"}, other.said(session.ID))
			require.NotEqual(t, StatusRunning, session.Status)
		}
	}
}

// oldStore makes a database of an earlier format, with one session that says text.
func oldStore(t *testing.T, format int, text string) (dir string) {
	dir = folderWith(t, nil)
	s := openTemporary(filepath.Join(dir, fileName))
	require.NoError(t, s.create(t.Context(), 1, pageSize))
	require.NoError(t, s.write(t.Context(), "test", func(tx *sql.Tx) error {
		w := newScript(t.Context(), tx)
		w.exec(`INSERT INTO sessions VALUES (1, 'old', 'agent', '', 'Old', '/work', '{}', 1, 1);
			INSERT INTO runs VALUES (1, 1, 1, 'old:run1', '', '', '', '', 'completed', '1-1', 0, 1);
			INSERT INTO messages VALUES (1, 1, 1, 'user', 'text', '{}', 1)`)
		w.exec(`INSERT INTO chunks VALUES (1, 1, ?), (2, 1, ?)`, text[:len(text)/2], text[len(text)/2:])
		w.fail(upgrade(t.Context(), tx, 1, format))
		return w.err
	}))
	require.NoError(t, s.Close())
	return dir
}

func TestPaddocksThatStartAtOnceMakeOneSafetyCopy(t *testing.T) {
	dir := oldStore(t, 2, "Go")
	stores := make([]*Store, 4)
	var starting sync.WaitGroup
	for i := range stores {
		starting.Go(func() { stores[i] = open(t, dir) })
	}
	starting.Wait()
	path := stores[0].Path() + ".format-2"
	require.Equal(t, []string{path}, stores[0].SafetyCopies())
	require.Empty(t, stores[0].filesBeside(temporarySuffix))
	h := newHome(t)
	h.restore(path)
	require.Equal(t, []string{"user: Go"}, h.said("old"))
}

func TestASafetyCopyKeepsNothingForEver(t *testing.T) {
	scrub := func(key string) func(*Store) error {
		return func(s *Store) error {
			require.NoError(t, s.known.LearnKey(t.Context(), "KEY", time.Now(), key))
			return s.Scrub(t.Context())
		}
	}
	for name, c := range map[string]struct {
		act  func(*Store) error
		left int
	}{
		"a delete":    {act: func(s *Store) error { return s.Delete(t.Context(), "old") }},
		"its key":     {act: scrub(backupKey)},
		"another key": {act: scrub("Hn4Wd8Ks1Yb6Fe3Ru9Tc2Mx7"), left: 1},
		"two weeks": {act: func(s *Store) error {
			return os.Chtimes(s.SafetyCopies()[0], time.Time{}, time.Now().Add(-safetyCopyLife-time.Hour))
		}},
	} {
		dir := oldStore(t, 2, backupKey)
		require.NoError(t, c.act(open(t, dir)), name)
		require.Len(t, open(t, dir).SafetyCopies(), c.left, name)
	}
}

func TestWithoutASafetyCopyNothingIsUpgraded(t *testing.T) {
	dir := oldStore(t, 2, "Go")
	inTheWay := filepath.Join(dir, fileName+".format-2")
	require.NoError(t, os.MkdirAll(filepath.Join(inTheWay, "x"), 0o700))
	_, err := Open(t.Context(), dir)
	require.ErrorContains(t, err, "it is unchanged")
	require.NoError(t, os.RemoveAll(inTheWay))
	h := homeWith(t, open(t, dir), t.TempDir())
	require.Equal(t, []string{inTheWay}, h.SafetyCopies())
	require.Equal(t, []string{"user: Go"}, h.said("old"))
}

func TestADamagedStoreOfAnEarlierFormatIsRepaired(t *testing.T) {
	file := readFile(t, filepath.Join(oldStore(t, 2, "Go"), fileName))
	s, _ := repaired(t, folderWith(t, withZeroedPage(file, len(file)/pageSize-1)))
	require.Equal(t, []string{"user: Go"}, homeWith(t, s, t.TempDir()).said("old"))
}
