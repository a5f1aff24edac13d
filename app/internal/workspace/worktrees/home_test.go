package worktrees

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestARepositoryThatMovesKeepsItsWorktreesAndNotItsTrust(t *testing.T) {
	old := newShop(t)
	old.trustIt()
	tree, removed := old.open("fix", Start{}), old.open("removed", Start{})
	old.write(tree.Path, "new.txt", "new\n")
	old.write(removed.Path, "kept.txt", "kept\n")
	old.remove(removed)

	copied := old
	copied.main = filepath.Join(old.home, "copy")
	require.NoError(t, os.CopyFS(copied.main, os.DirFS(old.main)))
	require.Empty(t, copied.list(), "they are still the original's")

	s := old
	s.main = filepath.Join(old.home, "renamed [1]")
	require.NoError(t, os.Rename(old.main, s.main))
	_, err := s.List(t.Context(), tree.Path)
	require.ErrorContains(t, err, "If you moved it")
	require.Len(t, s.list(), 2)
	require.Equal(t, "?? new.txt", s.status(tree.Path))
	trusted, err := s.trust.Covers(t.Context(), tree.Path)
	require.NoError(t, err)
	require.False(t, trusted)

	s.git(s.home, "clone", "-q", s.main, old.main)
	require.Empty(t, old.list(), "another repository has the old path")
	s.merge("fix")
	require.Equal(t, "new\n", s.read(s.main, "new.txt"))
	require.Equal(t, "?? kept.txt", s.status(s.restore("removed").Path))
}
