package changes

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	. "github.com/paddock-app/paddock/app/internal/workspace/snapshots/snapshottest"
)

func TestChosenFilesAreKeptAndTheOthersUndone(t *testing.T) {
	s := setUp(t, Files{"a": "1", "docs/b": "1", "docs2": "1"})
	s.run(Files{"a": "2", "docs/b": "2", "docs2": "2", "notes": "mine, during the run"})
	all := s.folder.Write(Files{"a": "mine, after it"}).Read()

	_, err := s.Do(t.Context(), Undo(s.id).Keeping("a", "note"))
	require.ErrorContains(t, err, `"note" is not among the files to change`)
	require.Equal(t, all, s.folder.Read())

	done := s.do(Undo(s.id).Keeping("./a", "docs/", s.folder.Path("notes")))
	require.Equal(t, Files{"a": "mine, after it", "docs/b": "2", "docs2": "1", "notes": "mine, during the run"}, s.folder.Read())
	require.NotContains(t, strings.Join(done.Warnings, ""), "notes")
	require.Contains(t, s.patch().Text, "docs/b")
	require.NotContains(t, s.patch().Text, "docs2")
	s.redo()
	require.Equal(t, all, s.folder.Read())
}

func TestUndoNeverDeletesTheOnlyCopyOfAFileThatWasMovedIn(t *testing.T) {
	s := setUp(t, Files{".gitignore": ".env\n", ".env": "secret", "old": "renamed", "draft": "edited"})
	outside := NewFolder(t).Write(Files{"thesis/text": "years of work"})
	time.Sleep(100 * time.Millisecond) // They must be older than the run by the file system's clock.
	s.runWith(func() {
		require.NoError(t, os.Rename(outside.Path("thesis"), s.folder.Path("thesis")))
		for from, to := range map[string]string{".env": "config", "old": "new", "draft": "final"} {
			require.NoError(t, os.Rename(s.folder.Path(from), s.folder.Path(to)))
		}
		require.NoError(t, os.WriteFile(s.folder.Path("final"), []byte("edited in place"), 0o600))
		s.folder.Write(Files{"unpacked": "from an archive"})
		require.NoError(t, os.Chtimes(s.folder.Path("unpacked"), time.Time{}, time.Unix(1e9, 0)))
	})
	warnings := s.undo().Warnings
	require.Equal(t, Files{
		".gitignore": ".env\n", "config": "secret", "old": "renamed", "draft": "edited", "thesis/text": "years of work",
	}, s.folder.Read())
	require.Contains(t, strings.Join(warnings, ""), "may be the only copy): config, thesis/text.")
}

func TestUndoDoesNotRecreateAFolderThatWentAfterTheRun(t *testing.T) {
	s := setUp(t, Files{"a": "1"})
	s.run(Files{"a": Gone})
	require.NoError(t, os.RemoveAll(s.folder.Dir))
	_, err := s.Do(t.Context(), Undo(s.id))
	require.ErrorContains(t, err, "is gone")
	require.NoDirExists(t, s.folder.Dir)
}
