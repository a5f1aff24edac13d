package installer

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDeletingTheDataLeavesWorktrees(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "Paddock")
	for _, name := range []string{"paddock.db", "snapshots/a", "worktrees/shop/fix/a"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	require.NoError(t, deleteData(dir))
	require.FileExists(t, filepath.Join(dir, "worktrees/shop/fix/a"))
	require.NoFileExists(t, filepath.Join(dir, "paddock.db"))
	require.NoDirExists(t, filepath.Join(dir, "snapshots"))

	require.NoError(t, os.RemoveAll(filepath.Join(dir, "worktrees")))
	require.NoError(t, deleteData(dir))
	require.NoDirExists(t, dir)
	require.NoError(t, deleteData(dir))
}
