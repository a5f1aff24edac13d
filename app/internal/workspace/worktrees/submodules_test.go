package worktrees

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestResolvingAConflictKeepsTheUsersNewerSubmodules(t *testing.T) {
	s := newShop(t)
	s.addSubmodule()
	tree := s.open("fix", Start{})
	newer := s.commit(filepath.Join(s.main, "lib"), "lib.txt", "newer\n")
	require.NoError(t, os.Mkdir(filepath.Join(s.main, "empty"), 0o700))
	s.git(s.main, "update-index", "--add", "--cacheinfo", submoduleMode+","+newer+",empty")

	s.mergeAfterAConflict(tree)
	require.Equal(t, newer, s.git(s.main, "rev-parse", "HEAD:lib"))
	require.Equal(t, newer, s.git(s.main, "rev-parse", "HEAD:empty"))
}

func TestASubmoduleThatWasLeftBehindIsNotCommitted(t *testing.T) {
	s := newShop(t)
	s.addSubmodule()
	tree := s.open("fix", Start{})
	s.commit(filepath.Join(s.main, "lib"), "lib.txt", "newer\n")
	s.commit(s.main)
	s.git(tree.Path, "merge", "-q", "main") // It leaves the submodule at its old commit.
	_ = s.refusesMerge(tree, "git submodule update")

	s.git(tree.Path, "add", "lib")
	require.Equal(t, []string{"lib"}, s.merge("fix").Files)
}

func TestAFileAndASubmoduleNeverOverwriteEachOther(t *testing.T) {
	s := newShop(t)
	s.addSubmodule()
	tree := s.open("fix", Start{})
	require.NoError(t, os.Rename(filepath.Join(tree.Path, "lib"), filepath.Join(tree.Path, "lib.log")))
	s.git(tree.Path, "add", "--force", "lib.log")
	s.write(s.main, "lib.log", "the user's ignored file\n")
	_ = s.refusesMerge(tree, "lib.log")

	require.NoError(t, os.Remove(filepath.Join(s.main, "lib.log")))
	s.write(tree.Path, "lib", "now a file\n")
	s.write(s.main, "lib/notes.txt", "the user's untracked file\n")
	_ = s.refusesMerge(tree, "lib is a repository of its own")
}
