package worktrees

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/store"
)

func TestAWorktreeIsMadeOnceAndKeepsTheSubfolder(t *testing.T) {
	s := newShop(t)
	s.git(s.main, "branch", "paddock/fix")
	s.write(s.main, "notes.txt", "mine\n")
	before := s.state(s.main)

	tree, err := s.Open(t.Context(), filepath.Join(s.main, "web"), "fix", Start{})
	require.NoError(t, err)
	require.Equal(t, filepath.Join(tree.Path, "web"), tree.Dir)
	require.Equal(t, "paddock/fix-2", s.git(tree.Path, "branch", "--show-current"), "the user's branch is not taken")
	require.Empty(t, s.status(tree.Path))
	require.Contains(t, tree.Notes[0], "without the 1 uncommitted file")
	require.Equal(t, before, s.state(s.main))

	s.write(tree.Path, "new.txt", "new\n")
	require.Equal(t, tree.ID, s.open("FIX", Start{Changes: true}).ID)
	listed := s.list()
	require.Len(t, listed, 1)
	require.True(t, listed[0].Dirty)
	require.Greater(t, listed[0].SizeBytes, int64(len(poem)))
}

func TestWorktreesThatAreMadeAtOnceGetTheirOwnPorts(t *testing.T) {
	s := newShop(t)
	var making sync.WaitGroup
	for _, name := range []string{"a", "b", "a"} {
		making.Go(func() {
			_, err := s.Open(t.Context(), s.main, name, Start{})
			assert.NoError(t, err)
		})
	}
	making.Wait()
	trees := s.list()
	require.Len(t, trees, 2)
	require.NotEqual(t, trees[0].Port, trees[1].Port)
}

func TestNames(t *testing.T) {
	for _, name := range []string{"fix", "Fix_2.1", "größe", "修正"} {
		require.NoError(t, CheckName(name))
	}
	for _, name := range []string{"", ".", "..", "../x", "a/b", `a\b`, "-b", "a b", "a\n", "$(id)", "a..b", "a.", "a.lock", "NUL", "com1.txt", strings.Repeat("a", 65)} {
		require.True(t, problem.IsInvalid(CheckName(name)), name)
	}
	require.Equal(t, "fix-the-login-page", slug("Fix the login page, please"))
	require.Equal(t, "work", slug("?!"))
	require.NoError(t, CheckName(slug(strings.Repeat("修", 99))))
}

func TestAFolderThatCanHaveNoWorktreeIsRefused(t *testing.T) {
	s := newShop(t)
	plain := filepath.Join(s.home, "plain")
	s.write(plain, "a", "")
	require.ErrorContains(t, s.Check(t.Context(), plain), "not in a git repository")
	s.git(plain, "init", "-q")
	require.ErrorContains(t, s.Check(t.Context(), plain), "no commit yet")
	s.git(s.home, "init", "-q")
	require.ErrorContains(t, s.Check(t.Context(), s.home), "whole home folder")
}

func TestAWorktreeHasItsRepositorysTrustAndRootAlsoWhenItIsGone(t *testing.T) {
	s := newShop(t)
	tree := s.open("fix", Start{})
	require.NoError(t, s.trust.Add(t.Context(), tree.Path))
	trusted, err := s.trust.List(t.Context())
	require.NoError(t, err)
	require.Equal(t, []string{s.main}, trusted)

	cloned := filepath.Join(tree.Path, "web")
	s.git(cloned, "init", "-q")
	covered, err := s.trust.Covers(t.Context(), cloned)
	require.NoError(t, err)
	require.False(t, covered, "another repository in there")

	s.remove(tree)
	require.Equal(t, s.main, store.WorkspaceAt(filepath.Join(tree.Path, "web")).Root)
}

func TestIncludedFilesAreCopiedHoweverTheirListIsSaved(t *testing.T) {
	s := newShop(t)
	s.write(s.main, ".env", "A=1\n", "web/.env", "B=2\n", "a b.log", "x", "other.log", "x", "notes.txt", "x", "node_modules/p/.env", "x")
	for name, text := range map[string]string{
		"plain":   ".env\na b.log\nnotes.txt\n",
		"windows": "\ufeff.env\r\n\r\n# A comment\r\n  a b.log \t\r\n",
		"utf16":   "\xff\xfe" + strings.Join(strings.Split(".env\r\na b.log", ""), "\x00") + "\x00",
	} {
		s.write(s.main, ".worktreeinclude", text)
		tree := s.open(name, Start{})
		require.Equal(t, []string{".env", "a b.log", "web/.env"}, s.record(tree).Included, name)
		require.Equal(t, s.files(s.main)[".env"], s.files(tree.Path)[".env"])
	}
}

func TestAnIncludedFileIsNeverCommitted(t *testing.T) {
	s := newShop(t)
	s.write(s.main, ".gitignore", "secret.json\n", "secret.json", "{}", ".worktreeinclude", "secret.json\n")
	tree := s.open("fix", Start{}) // Its .gitignore is the committed one.
	s.write(tree.Path, "new.txt", "new\n")
	require.Equal(t, []string{"new.txt"}, s.merge("fix").Files)
}

func TestCreationNeedsNoGitLFS(t *testing.T) {
	s := newShop(t)
	r, err := s.locate(t.Context(), s.main)
	require.NoError(t, err)
	if !r.lacksLFS {
		t.Skip("git-lfs is installed")
	}
	const pointer = "version https://git-lfs.github.com/spec/v1\n"
	s.commit(s.main, ".gitattributes", "*.bin filter=lfs\n", "model.bin", pointer)
	s.git(s.main, "config", "--global", "filter.lfs.process", "git-lfs filter-process")
	s.git(s.main, "config", "--global", "filter.lfs.required", "true")
	s.program(filepath.Join(s.main, ".git/hooks/post-checkout"), "git-lfs post-checkout")
	s.trustIt()

	tree := s.open("fix", Start{})
	require.Equal(t, pointer, s.read(tree.Path, "model.bin"))
	require.Contains(t, tree.Notes[0], "post-checkout hook failed")
	s.write(tree.Path, "model.bin", "the real thing")
	_, err = s.Merge(t.Context(), s.main, "fix", "")
	require.ErrorContains(t, err, "install git-lfs")
}

func TestHooksWorkInAWorktreeAndPaddockRunsThemOnlyWithTrust(t *testing.T) {
	s := newShop(t)
	log := filepath.ToSlash(filepath.Join(s.home, "ran"))
	s.write(s.main, ".husky/_/.gitignore", "*\n") // As husky installs itself.
	for _, hook := range []string{"post-checkout", "pre-commit", "post-merge"} {
		s.program(filepath.Join(s.main, ".husky/_", hook), "echo "+hook+" >>'"+log+"'")
	}
	s.git(s.main, "config", "core.hooksPath", ".husky/_")
	s.git(s.main, "config", "core.fsmonitor", "echo fsmonitor >>'"+log+"'; false")

	tree := s.open("untrusted", Start{Changes: true})
	s.write(tree.Path, "a.txt", "a\n")
	require.Contains(t, s.merge("untrusted").Notes[0], "not trusted")
	s.list()
	s.remove(tree)
	s.restore("untrusted")
	require.NoFileExists(t, log)

	s.git(s.main, "config", "--unset", "core.fsmonitor")
	s.commit(tree.Path, "b.txt", "b\n")
	require.Equal(t, "pre-commit\n", s.read(log, ""), "an agent's own commit")

	s.trustIt()
	s.write(s.open("trusted", Start{}).Path, "c.txt", "c\n")
	require.Empty(t, s.merge("trusted").Notes)
	require.Equal(t, "pre-commit\npost-checkout\npre-commit\npost-merge\n", s.read(log, ""))
}

func TestAFailedCreationLeavesNothing(t *testing.T) {
	s := newShop(t)
	s.write(s.main, ".worktreeinclude", "\xe9\n")
	_, err := s.Open(t.Context(), s.main, "fix", Start{})
	require.ErrorContains(t, err, "not UTF-8")
	require.Empty(t, s.list())
	require.Equal(t, "refs/heads/main", s.git(s.main, "for-each-ref", "--format=%(refname)"))
	require.NotContains(t, s.git(s.main, "worktree", "list"), "paddock")
}

func TestACreationThatWasKilledIsTakenBack(t *testing.T) {
	s := newShop(t)
	tree := s.open("fix", Start{})
	record := s.record(tree)
	require.NoError(t, record.enter(creating))
	require.NoError(t, move(tree.Path, record.staging()))
	require.NoError(t, os.Remove(filepath.Join(record.staging(), "poem.txt")))

	again := s.open("fix", Start{})
	require.Equal(t, tree.Branch, again.Branch)
	require.Equal(t, poem, s.read(again.Path, "poem.txt"))
	require.NoDirExists(t, record.admin())
}
