package worktrees

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/git"
)

func TestMergeTakesAllWorkAndKeepsTheUsers(t *testing.T) {
	s := newShop(t)
	tree := s.open("fix", Start{})
	committed := s.commit(tree.Path, "committed.txt", "1\n")
	s.edit(tree.Path, "one", "ONE")
	s.write(tree.Path, "[a] é.txt", "2\r\n", "debug.log", "ignored")
	require.NoError(t, os.RemoveAll(filepath.Join(tree.Path, "web")))
	s.commit(s.main, "newer.txt", "3\n")
	s.edit(s.main, "nine", "NINE")
	s.write(s.main, "staged.txt", "4\n", "notes.txt", "5\n")
	s.git(s.main, "add", "staged.txt")

	before := s.state(s.main)
	preview, err := s.PreviewMerge(t.Context(), s.main, "fix")
	require.NoError(t, err)
	require.Equal(t, before, s.state(s.main))
	require.Equal(t, []string{"[a] é.txt", "committed.txt", "poem.txt", "web/index.html"}, preview.Files)
	require.Equal(t, preview, s.merge("fix"))

	require.Equal(t, strings.NewReplacer("one", "ONE", "nine", "NINE").Replace(poem), s.read(s.main, "poem.txt"))
	require.Equal(t, "2\r\n", s.read(s.main, "[a] é.txt"))
	require.NoDirExists(t, filepath.Join(s.main, "web"))
	require.Equal(t, " M poem.txt\nA  staged.txt\n?? notes.txt", s.status(s.main))
	require.NotContains(t, s.git(s.main, "show", "HEAD:poem.txt"), "NINE")
	s.git(s.main, "merge-base", "--is-ancestor", committed, "HEAD")
	require.Empty(t, s.status(tree.Path))
	require.Empty(t, s.merge("fix").Files)
}

func TestMergeOverwritesNothingOfTheUsers(t *testing.T) {
	s := newShop(t)
	tree := s.open("fix", Start{})
	s.edit(tree.Path, "one", "agent")
	s.write(tree.Path, ".gitignore", "", "a.log", "agent", "b.log/inner", "agent", "node_modules", "agent")
	for _, path := range []string{"poem.txt", "a.log", "b.log", "node_modules/deep/file"} {
		s.write(s.main, path, "the user's\n")
		conflict, _ := errors.AsType[*ConflictError](s.refusesMerge(tree, "conflicts with the files in your checkout"))
		require.Len(t, conflict.Files, 1, path)
		s.git(s.main, "clean", "-fdxq")
		s.git(s.main, "checkout", "-q", ".")
	}

	s.edit(s.main, "nine", "only staged")
	s.git(s.main, "add", "poem.txt")
	s.write(s.main, "poem.txt", poem)
	_ = s.refusesMerge(tree, "staged version of poem.txt")
}

func TestMergeWithoutAnIdentitySaysHowToSetOne(t *testing.T) {
	s := newShop(t)
	tree := s.open("fix", Start{})
	s.write(tree.Path, "new.txt", "new\n")
	s.write(s.home, ".gitconfig", "[user]\nuseConfigOnly = true\n")
	_ = s.refusesMerge(tree, "git config --global user.email")
}

func TestAHookThatRefusesStopsTheMerge(t *testing.T) {
	s := newShop(t)
	s.trustIt()
	s.program(filepath.Join(s.main, ".git/hooks/pre-commit"), "echo lint failed; exit 1")
	tree := s.open("fix", Start{})
	s.write(tree.Path, "new.txt", "new\n")
	_, err := s.Merge(t.Context(), s.main, "fix", "")
	require.ErrorContains(t, err, "lint failed")
	require.NoFileExists(t, filepath.Join(s.main, "new.txt"))
	require.FileExists(t, filepath.Join(tree.Path, "new.txt"))
}

func TestAMergeWaitsForWhatTheUserHasLeftUnfinished(t *testing.T) {
	for _, operation := range []string{"cherry-pick", "revert", "merge", "rebase"} {
		s := newShop(t)
		tree := s.open("fix", Start{})
		s.write(tree.Path, "new.txt", "new\n")
		s.git(s.main, "switch", "-qc", "other")
		other := s.commit(s.main, "poem.txt", "theirs\n")
		s.git(s.main, "switch", "-q", "main")
		s.commit(s.main, "poem.txt", "ours\n")
		program, err := git.Find(os.Environ())
		require.NoError(t, err)
		_, err = program.In(s.main).Run(t.Context(), operation, other)
		require.Equal(t, 1, git.ExitCode(err), "it stops at a conflict")
		_ = s.refusesMerge(tree, "a "+operation+" is in progress")
	}
}

func TestAFileIsNotCommittedPastItsFilter(t *testing.T) {
	s := newShop(t)
	s.commit(s.main, ".gitattributes", "*.secret filter=crypt\n")
	s.git(s.main, "config", "filter.crypt.clean", "tr a-z n-za-m")
	s.git(s.main, "config", "filter.crypt.smudge", "tr a-z n-za-m")
	tree := s.open("fix", Start{})
	s.write(tree.Path, "a.secret", "plain")
	_ = s.refusesMerge(tree, "paddock trust add")

	s.trustIt()
	s.merge("fix")
	require.Equal(t, "cynva", s.git(s.main, "show", "HEAD:a.secret"))
	require.Equal(t, "plain", s.read(s.main, "a.secret"))
}

func TestAConflictChangesNothingAndCanBeResolved(t *testing.T) {
	for _, kind := range []string{"committed", "uncommitted", "brought along"} {
		t.Run(kind, func(t *testing.T) {
			s := newShop(t)
			s.edit(s.main, "nine", "NINE")
			tree := s.open("fix", Start{Changes: kind == "brought along"})
			s.edit(tree.Path, "one", "agent")
			s.write(tree.Path, "new.txt", "new\n")
			s.edit(s.main, "one", "user")
			if kind == "committed" {
				s.commit(s.main)
			}
			_ = s.refusesMerge(tree, "poem.txt")

			before := s.state(s.main)
			prompt, err := s.PrepareResolution(t.Context(), s.main, "fix")
			require.NoError(t, err)
			require.Contains(t, prompt, `"poem.txt"`)
			require.Regexp(t, `(?s)<<<<<<< .*agent\n=======\nuser\n>>>>>>> .*NINE`, s.read(tree.Path, "poem.txt"))
			require.Equal(t, before, s.state(s.main))
			_ = s.refusesMerge(tree, "still has conflict markers")

			resolved := strings.NewReplacer("one", "agent and user", "nine", "NINE").Replace(poem)
			s.write(tree.Path, "poem.txt", resolved)
			require.Equal(t, kind != "committed", s.merge("fix").Uncommitted)
			require.Equal(t, resolved, s.read(s.main, "poem.txt"))
			require.Equal(t, "new\n", s.read(s.main, "new.txt"))
		})
	}
}

func TestMarkersThatTheAgentStagedOrCommittedAreNotMerged(t *testing.T) {
	s := newShop(t)
	tree := s.open("fix", Start{})
	s.edit(tree.Path, "one", "agent")
	s.commit(tree.Path)
	s.edit(s.main, "one", "user")
	theirs := s.commit(s.main)
	merge := exec.CommandContext(t.Context(), "git", "-C", tree.Path, "merge", theirs)
	output, _ := merge.CombinedOutput()
	require.Contains(t, string(output), "CONFLICT")

	s.git(tree.Path, "add", "-A")
	_ = s.refusesMerge(tree, "still has conflict markers: poem.txt")
	s.commit(tree.Path)
	_ = s.refusesMerge(tree, "still has conflict markers: poem.txt")

	s.write(tree.Path, "poem.txt", "both\n", "example.txt", "<<<<<<< ours\n=======\n>>>>>>> theirs\n")
	s.merge("fix")
	require.Equal(t, "both\n", s.read(s.main, "poem.txt"))
}

func TestAnUncommittedBinaryFileIsNotLeftToAnAgent(t *testing.T) {
	s := newShop(t)
	tree := s.open("fix", Start{})
	s.write(tree.Path, "logo.png", "\x00agent")
	s.write(s.main, "logo.png", "\x00user")
	_, err := s.PrepareResolution(t.Context(), s.main, "fix")
	require.ErrorContains(t, err, "logo.png is not one of lines")
	_ = s.refusesMerge(tree, "logo.png")
}

func TestChangesThatWereBroughtAlongAreNeitherDoubledNorCommitted(t *testing.T) {
	s := newShop(t)
	s.edit(s.main, "one", "one and a half")
	s.write(s.main, "notes.txt", "private\n")
	require.NoError(t, os.Remove(filepath.Join(s.main, "web/index.html")))
	status := s.status(s.main)
	tree := s.open("fix", Start{Changes: true})
	require.Equal(t, status, s.status(tree.Path))
	s.git(s.main, "gc", "-q", "--prune=now")

	s.write(tree.Path, "new.txt", "new\n")
	merged := s.merge("fix")
	require.False(t, merged.Uncommitted)
	require.Equal(t, []string{"new.txt"}, merged.Files)
	require.Equal(t, status, s.status(s.main))

	// Now it builds on them, and commits them too, while the user goes on.
	head := s.git(s.main, "rev-parse", "HEAD")
	s.edit(tree.Path, "half", "quarter")
	s.commit(tree.Path)
	s.edit(s.main, "nine", "NINE")
	require.True(t, s.merge("fix").Uncommitted)
	s.edit(tree.Path, "quarter", "third")
	require.Equal(t, []string{"poem.txt"}, s.merge("fix").Files)
	require.Equal(t, strings.NewReplacer("one", "one and a third", "nine", "NINE").Replace(poem), s.read(s.main, "poem.txt"))
	require.Equal(t, head, s.git(s.main, "rev-parse", "HEAD"))
	require.Equal(t, status, s.status(s.main))
}

func TestAWorktreeFromAnOldSnapshotMergesOnlyItsOwnWork(t *testing.T) {
	s := newShop(t)
	snapshot, err := s.snapshots.Take(t.Context(), s.main, "test")
	require.NoError(t, err)
	s.edit(s.main, "nine", "NINE")
	s.commit(s.main, "later.txt", "later\n")

	tree := s.open("replay", Start{Snapshot: snapshot.ID})
	require.Equal(t, poem, s.read(tree.Path, "poem.txt"))
	require.Equal(t, snapshot.Head, s.git(tree.Path, "rev-parse", "HEAD"))
	require.Empty(t, s.status(tree.Path))
	s.edit(tree.Path, "one", "ONE")
	require.Equal(t, []string{"poem.txt"}, s.merge("replay").Files)
	require.Equal(t, strings.NewReplacer("one", "ONE", "nine", "NINE").Replace(poem), s.read(s.main, "poem.txt"))
	require.FileExists(t, filepath.Join(s.main, "later.txt"))
}

func TestSubmodulesNeedNoNetworkAndTheirWorkIsMerged(t *testing.T) {
	s := newShop(t)
	s.addSubmodule()
	tree := s.open("fix", Start{})
	require.Equal(t, "lib\n", s.read(tree.Path, "lib/lib.txt"))
	require.Empty(t, s.status(tree.Path))

	s.write(tree.Path, "lib/lib.txt", "better\n", "lib/new.txt", "new\n")
	require.Equal(t, []string{"lib"}, s.merge("fix").Files)
	require.Equal(t, "better\n", s.read(s.main, "lib/lib.txt"))
	require.Equal(t, "new\n", s.read(s.main, "lib/new.txt"))
	require.Empty(t, s.status(s.main))
}

func TestAMergeThatWasKilledIsFinishedByTheNext(t *testing.T) {
	s := newShop(t)
	tree := s.open("fix", Start{})
	s.edit(tree.Path, "one", "ONE")
	tip := s.commit(tree.Path, "a.txt", "a\n", "b.txt", "b\n", "z.txt", "z\n")
	record := s.record(tree)
	record.Writing = &update{From: s.git(s.main, "rev-parse", "HEAD^{tree}"), To: s.git(tree.Path, "rev-parse", "HEAD^{tree}")}
	require.NoError(t, record.save())
	s.write(s.main, "a.txt", "a\n", "b.txt", "")
	require.NoError(t, os.Remove(filepath.Join(s.main, "poem.txt")))

	s.merge("fix")
	require.Equal(t, tip, s.git(s.main, "rev-parse", "HEAD"))
	require.Empty(t, s.status(s.main))
}

func TestAPullRequestPushesAllWorkOnceTrusted(t *testing.T) {
	s := newShop(t)
	tree := s.open("fix", Start{})
	s.write(tree.Path, "new.txt", "new\n")
	_, err := s.OpenPullRequest(t.Context(), s.main, "fix", "")
	require.ErrorContains(t, err, "no remote")

	remote := filepath.Join(s.home, "remote.git")
	s.git(s.home, "init", "-q", "--bare", remote)
	s.git(s.main, "remote", "add", "origin", remote)
	s.git(s.main, "push", "-q", "origin", "main")
	gh := filepath.Join(s.home, "bin", "gh")
	t.Setenv("PATH", filepath.Dir(gh)+string(os.PathListSeparator)+os.Getenv("PATH"))
	s.program(gh, `echo "$@" >"$HOME/asked"; echo https://example.com/pull/1`)
	_, err = s.OpenPullRequest(t.Context(), s.main, "fix", "")
	require.ErrorContains(t, err, "paddock trust add")

	s.trustIt()
	opened, err := s.OpenPullRequest(t.Context(), s.main, "fix", "--Add $(a) file")
	require.NoError(t, err)
	require.Equal(t, "https://example.com/pull/1", opened.URL)
	require.Equal(t, "pr create --fill --base=main\n", s.read(s.home, "asked"))
	require.Equal(t, "--Add $(a) file\n\nnew.txt", s.git(remote, "show", "--format=%s", "--name-only", "paddock/fix"))

	s.program(gh, `printf 'a pull request already exists:\nhttps://example.com/pull/1\n' >&2; exit 1`)
	again, err := s.OpenPullRequest(t.Context(), s.main, "fix", "")
	require.NoError(t, err)
	require.Equal(t, opened.URL, again.URL)
}

// mergeAfterAConflict commits all that the user has changed, with an edit that conflicts with the agent's.
func (s shop) mergeAfterAConflict(tree Worktree) {
	s.edit(tree.Path, "one", "agent")
	s.edit(s.main, "one", "user")
	s.commit(s.main)
	_, err := s.PrepareResolution(s.t.Context(), s.main, tree.Name)
	require.NoError(s.t, err)
	s.write(tree.Path, "poem.txt", "resolved\n")
	require.Equal(s.t, []string{"poem.txt"}, s.merge(tree.Name).Files)
}

func TestASparseCheckoutLosesNoFileInAMerge(t *testing.T) {
	s := newShop(t)
	s.git(s.main, "sparse-checkout", "set", "--cone", "src")
	tree := s.open("fix", Start{})
	s.git(s.main, "sparse-checkout", "add", "web")
	s.write(s.main, "web/index.html", "<p>newer\n")
	s.mergeAfterAConflict(tree)
	require.Equal(t, "<p>newer\n", s.read(s.main, "web/index.html"))

	s.write(tree.Path, "docs/new.txt", "new\n")
	s.merge("fix")
	require.Equal(t, "new\n", s.read(s.main, "docs/new.txt"))
	require.Empty(t, s.status(s.main))
}

func TestARunBitThatOnlyTheIndexHasIsMerged(t *testing.T) {
	s := newShop(t)
	s.git(s.main, "config", "core.fileMode", "false") // As on Windows.
	tree := s.open("fix", Start{})
	s.git(tree.Path, "update-index", "--chmod=+x", "poem.txt")
	s.edit(tree.Path, "one", "ONE")
	s.merge("fix")
	require.Equal(t, "100755", s.git(s.main, "ls-tree", "--format=%(objectmode)", "HEAD", "poem.txt"))
}

func TestAnIncludedFileThatTheAgentCommittedIsNeitherMergedNorPushed(t *testing.T) {
	s := newShop(t)
	s.commit(s.main, ".worktreeinclude", ".env\n", ".env", "KEY=private\n")
	s.git(s.main, "remote", "add", "origin", filepath.Join(s.home, "remote.git"))
	tree := s.open("fix", Start{})
	s.commit(tree.Path, ".gitignore", "dist/\n")
	s.git(tree.Path, "rm", "-q", "--cached", ".env")
	s.git(tree.Path, "commit", "-qm", "The first commit still has it")
	_ = s.refusesMerge(tree, "has committed .env")
	_, err := s.PreviewPullRequest(t.Context(), s.main, "fix")
	require.ErrorContains(t, err, "has committed .env")

	s.write(s.main, ".gitignore", "dist/\n")
	require.Equal(t, []string{".gitignore"}, s.merge("fix").Files)
}

func TestLocalEditsThatTheUserHidFromGitStayHidden(t *testing.T) {
	s := newShop(t)
	s.commit(s.main, "copy.txt", poem)
	tree := s.open("fix", Start{})
	agents, users := strings.Replace(poem, "one", "ONE", 1), poem+"private\n"
	s.write(tree.Path, "poem.txt", agents, "copy.txt", agents)
	s.write(s.main, "poem.txt", users, "copy.txt", users)
	s.git(s.main, "update-index", "--skip-worktree", "poem.txt")
	s.git(s.main, "update-index", "--assume-unchanged", "copy.txt")
	s.merge("fix")
	require.Equal(t, agents+"private\n", s.read(s.main, "poem.txt"))
	require.Empty(t, s.status(s.main))
}
