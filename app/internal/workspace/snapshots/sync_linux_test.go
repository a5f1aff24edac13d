package snapshots

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	. "github.com/paddock-app/paddock/app/internal/workspace/snapshots/snapshottest"
)

// unwritten lists the objects and records that are only in the kernel's cache.
func (f fixture) unwritten() (paths []string) {
	for _, pattern := range []string{"stores/*/objects/??/*", "records/*/*.json"} {
		names, err := fs.Glob(os.DirFS(f.path()), pattern)
		require.NoError(f.t, err)
		for _, name := range names {
			file, err := os.Open(filepath.Join(f.path(), name))
			require.NoError(f.t, err)
			var cached unix.Cachestat_t
			_ = unix.Cachestat(uint(file.Fd()), &unix.CachestatRange{}, &cached, 0) // An old kernel lists none.
			require.NoError(f.t, file.Close())
			if cached.Dirty > 0 {
				paths = append(paths, name)
			}
		}
	}
	return paths
}

func TestWhatIsAboutToBeTheOnlyCopyIsOnTheDisk(t *testing.T) {
	f := setUp(t)
	folder := NewFolder(t).Write(Files{"notes.txt": "mine", "src/main.go": "package main"})
	before := f.take(folder, "worktree")
	if len(f.unwritten()) == 0 {
		t.Skip("this system does not tell which files are unwritten")
	}
	require.NoError(t, f.Sync(t.Context(), before.ID, "worktree"))
	require.Empty(t, f.unwritten())

	after := f.take(folder.Write(Files{"notes.txt": "edited"}), "run")
	diff, err := f.Diff(after, before)
	require.NoError(t, err)
	require.NoError(t, f.Edit(t.Context(), folder.Dir, func(editor Editor) error {
		_, err := editor.Keep(t.Context(), Record{Owner: "undo", Name: "step", Changes: diff.Changes})
		return err
	}))
	edited := diff.Changes[0].Old.Hash.String()
	for _, name := range f.unwritten() {
		require.NotContains(t, name, edited[2:])
		require.NotContains(t, name, "step")
	}
}
