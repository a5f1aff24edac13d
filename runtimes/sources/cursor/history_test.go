package cursor

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	_ "github.com/mattn/go-sqlite3" //nolint:depguard // A program brings the driver, as this test does.
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

func TestADatabaseIsReadWhileCursorWritesToIt(t *testing.T) {
	home := t.TempDir()
	dir := filepath.Join(home, ".config", "Cursor", "User", "globalStorage")
	require.NoError(t, os.MkdirAll(dir, 0o700))
	db, err := sql.Open("sqlite3", filepath.Join(dir, "state.vscdb")+"?_journal=WAL&_busy_timeout=0")
	require.NoError(t, err)
	defer db.Close()
	db.SetMaxOpenConns(1)
	exec := func(query string) {
		_, err := db.Exec(query)
		require.NoError(t, err)
	}
	save := func(text string) {
		exec(`INSERT INTO cursorDiskKV VALUES ('composerData:c',
			'{"composerId":"c","createdAt":1798200000000,"conversation":[{"type":1,"text":"` + text + `"}]}')`)
	}
	reader := New().Reader
	read := func() (text string, _ transcript.Stamp) {
		sources, err := reader.Sources(t.Context(), transcript.HomeAt(home))
		require.NoError(t, err)
		require.Len(t, sources, 1)
		for batch, err := range reader.Read(t.Context(), sources[0], nil) {
			require.NoError(t, err)
			text = batch.Messages[0].Text
		}
		return text, sources[0].Stamp
	}

	exec(`CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)`)
	save("one")
	exec(`BEGIN IMMEDIATE`)
	save("two")
	text, before := read()
	require.Equal(t, "one", text)
	exec(`COMMIT`)
	text, after := read()
	require.Equal(t, "two", text)
	require.NotEqual(t, before, after, "a change of the same length")
}

func TestTheDiskTellsWhichFolderANameStandsFor(t *testing.T) {
	root := t.TempDir()
	want := filepath.Join(root, "my-src", ".hidden", "my_app")
	require.NoError(t, os.MkdirAll(want, 0o700))
	require.NoError(t, os.MkdirAll(filepath.Join(root, "my", "src"), 0o700))
	require.Equal(t, want, folderNamed(root, "my-src-hidden-my-app"))
	require.Empty(t, folderNamed(root, "my-gone"))
}

func TestAVisibleFolderGoesBeforeAHiddenNamesake(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{".docker", "docker"} {
		require.NoError(t, os.Mkdir(filepath.Join(root, name), 0o700))
	}
	require.Equal(t, filepath.Join(root, "docker"), folderNamed(root, "docker"))
}
