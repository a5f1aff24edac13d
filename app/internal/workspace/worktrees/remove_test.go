package worktrees

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
	"github.com/paddock-app/paddock/internal/built"
)

func TestRestoreBringsBackAllWork(t *testing.T) {
	s := newShop(t)
	s.addSubmodule()
	s.git(s.main, "config", "core.autocrlf", "input")
	tree := s.open("fix", Start{})
	s.commit(tree.Path, "unpushed.txt", "1\n")
	inLib := s.commit(filepath.Join(tree.Path, "lib"), "unpushed.txt", "2\n")
	s.write(tree.Path, "staged.txt", "only in the index\n")
	s.git(tree.Path, "add", "staged.txt")
	long := strings.Repeat(strings.Repeat("d", 60)+"/", 6) + "file"
	s.write(tree.Path, "staged.txt", "3\r\n", "lib/lib.txt", "4\n", ".env", "5\n", long, "6\n", "nested/a", "7\n", "large", "")
	s.program(filepath.Join(tree.Path, "run.sh"), "true")
	s.git(filepath.Join(tree.Path, "nested"), "init", "-q")
	nested := s.commit(filepath.Join(tree.Path, "nested"))
	require.NoError(t, os.Remove(filepath.Join(tree.Path, "poem.txt")))
	before := s.state(tree.Path)
	delete(before, "large")
	require.NoError(t, os.Truncate(filepath.Join(tree.Path, "large"), snapshots.MaxFileSize+1))
	s.write(tree.Path, "node_modules/p/index.js", "installed")

	require.Equal(t, []string{"node_modules"}, s.remove(tree).Dropped)
	require.NotContains(t, s.git(s.main, "worktree", "list"), tree.Path)
	require.NoFileExists(t, filepath.Join(s.record(tree).leftovers(), "unpushed.txt"))
	require.Greater(t, s.list()[0].SizeBytes, int64(snapshots.MaxFileSize))
	s.git(s.main, "branch", "-D", tree.Branch)
	s.git(s.main, "reflog", "expire", "--expire=now", "--all")
	s.git(s.main, "gc", "-q", "--prune=now")

	require.Contains(t, s.restore("fix").Notes[0], "node_modules")
	large, err := os.Stat(filepath.Join(tree.Path, "large"))
	require.NoError(t, err)
	require.EqualValues(t, snapshots.MaxFileSize+1, large.Size())
	require.NoError(t, os.Remove(filepath.Join(tree.Path, "large")))
	require.Equal(t, before, s.state(tree.Path))
	require.Equal(t, "only in the index", s.git(tree.Path, "show", ":staged.txt"))
	require.Equal(t, inLib, s.git(filepath.Join(tree.Path, "lib"), "rev-parse", "HEAD"))
	require.Equal(t, nested, s.git(filepath.Join(tree.Path, "nested"), "rev-parse", "HEAD"))
}

func TestAPythonEnvironmentWithWorkInItIsKept(t *testing.T) {
	s := newShop(t)
	tree := s.open("fix", Start{})
	for _, name := range []string{".venv", "experiments"} { // As uv makes them.
		s.write(filepath.Join(tree.Path, name), ".gitignore", "*\n", "pyvenv.cfg", "", "CACHEDIR.TAG", "", "bin/python", "")
	}
	s.write(tree.Path, "experiments/train.py", "mine\n")
	require.Equal(t, []string{".venv"}, s.remove(tree).Dropped)
	require.Equal(t, "mine\n", s.read(s.restore("fix").Path, "experiments/train.py"))
}

func TestOnlyWhatPaddockMadeIsRemoved(t *testing.T) {
	s := newShop(t)
	tree := s.open("fix", Start{})
	users := filepath.Join(filepath.Dir(tree.Path), "users")
	s.git(s.main, "worktree", "add", "-q", users)
	for _, name := range []string{"users", users, "../users", "main"} {
		_, err := s.Remove(t.Context(), s.main, name)
		require.ErrorContains(t, err, "Paddock has made no worktree")
	}
	_, err := s.Open(t.Context(), s.main, "users", Start{})
	require.ErrorContains(t, err, "Paddock did not make it")

	s.git(s.main, "worktree", "remove", tree.Path)
	s.git(s.main, "worktree", "move", users, tree.Path)
	_, err = s.Remove(t.Context(), s.main, "fix")
	require.ErrorContains(t, err, "left alone")
	require.FileExists(t, filepath.Join(tree.Path, "poem.txt"))
}

func TestRemovalFollowsNoLink(t *testing.T) {
	s := newShop(t)
	outside := filepath.Join(s.home, "outside")
	s.write(outside, "index.html", "<p>\n")
	tree := s.open("fix", Start{})
	s.write(tree.Path, "node_modules/p/index.js", "")
	require.NoError(t, os.RemoveAll(filepath.Join(tree.Path, "web")))
	for _, link := range []string{"web", "node_modules/linked", "ignored.log"} {
		require.NoError(t, os.Symlink(outside, filepath.Join(tree.Path, link)))
	}
	s.remove(tree)
	require.NoError(t, s.Purge(t.Context(), s.main, "fix"))
	require.FileExists(t, filepath.Join(outside, "index.html"))
	require.Empty(t, s.list())
	require.Equal(t, "refs/heads/main", s.git(s.main, "for-each-ref", "--format=%(refname)"), "nothing piles up")

	tree = s.open("moved", Start{})
	require.NoError(t, os.Rename(tree.Path, filepath.Join(outside, "moved")))
	require.NoError(t, os.Symlink(filepath.Join(outside, "moved"), tree.Path))
	_, err := s.Remove(t.Context(), s.main, "moved")
	require.ErrorContains(t, err, "left alone")
}

func TestARemovedWorktreeOutlastsItsNameAndItsBranch(t *testing.T) {
	s := newShop(t)
	first := s.open("fix", Start{})
	tip := s.commit(first.Path, "first.txt", "1\n")
	s.remove(first)
	s.git(s.main, "switch", "-q", first.Branch)
	s.commit(s.main, "later.txt", "2\n")

	second := s.open("fix", Start{})
	_, err := s.Restore(t.Context(), s.main, "fix")
	require.ErrorContains(t, err, "restore "+first.ID)
	s.remove(second)
	restored := s.restore(first.ID)
	require.NotEqual(t, first.Branch, restored.Branch)
	require.Equal(t, tip, s.git(restored.Path, "rev-parse", "HEAD"))
	require.Empty(t, s.status(restored.Path))
}

func TestAWorktreeThatWasDeletedByHandComesBackWithItsCommits(t *testing.T) {
	s := newShop(t)
	tree := s.open("fix", Start{})
	s.commit(tree.Path, "new.txt", "new\n")
	aside := filepath.Join(s.home, "aside")
	require.NoError(t, os.Rename(tree.Path, aside))
	require.NotNil(t, s.list()[0].RemovedAt)
	require.NoError(t, os.Rename(aside, tree.Path))
	require.Nil(t, s.list()[0].RemovedAt)

	require.NoError(t, os.RemoveAll(tree.Path))
	require.NotNil(t, s.list()[0].RemovedAt)
	require.True(t, s.list()[0].DeletedOutside)
	require.Contains(t, s.restore("fix").Notes[0], "only what was committed")
	require.Equal(t, "new\n", s.read(tree.Path, "new.txt"))
	require.Empty(t, s.status(tree.Path))
	require.False(t, s.list()[0].DeletedOutside)

	s.remove(tree)
	require.False(t, s.list()[0].DeletedOutside)
}

// interrupt leaves a removed worktree as a kill would have, at one of the steps that remove or restore it.
func (s shop) interrupt(tree Worktree, step int) {
	record := s.record(tree)
	switch step {
	case 0: // Its folder has moved, and git still lists it.
		require.NoError(s.t, move(record.removedAdmin(), record.admin()))
		require.NoError(s.t, record.enter(removing))
	case 1: // Its files are being deleted.
		require.NoError(s.t, record.enter(removing))
	case 2: // Its snapshot is being written out.
		s.write(record.staging(), "poem.txt", "cut sh")
	default: // Git lists it again, and its folder has not moved back.
		s.restore(tree.ID)
		require.NoError(s.t, move(tree.Path, record.leftovers()))
		require.NoError(s.t, record.enter(restoring))
	}
}

// Each edit adds a line of its own, so an edit that is lost shows in the end.
func TestNoEditIsLostInAnyMixOfSteps(t *testing.T) {
	for seed := range built.Rounds(1, 30) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := newShop(t)
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			var lines []string
			edit := func(dir string) {
				name := []string{"poem.txt", "poem.txt", "a.txt", "web/b.txt"}[random.IntN(4)]
				text, _ := os.ReadFile(filepath.Join(dir, name))
				old := strings.SplitAfter(string(text), "\n")
				at := random.IntN(len(old))
				lines = append(lines, fmt.Sprintf("edit %d\n", len(lines)))
				s.write(dir, name, strings.Join(old[:at], "")+lines[len(lines)-1]+strings.Join(old[at:], ""))
			}
			edit(s.main)
			tree := s.open("fix", Start{Changes: seed%2 == 0})
			for range 12 {
				dir := []string{s.main, tree.Path}[random.IntN(2)]
				edit(dir)
				switch random.IntN(6) {
				case 0:
					s.commit(dir)
				case 1:
					s.mergeKeepingBothSides(tree)
				case 2:
					before := s.state(tree.Path)
					s.remove(tree)
					s.interrupt(tree, random.IntN(4))
					if s.list()[0].RemovedAt != nil {
						s.restore("fix")
					}
					require.Equal(t, before, s.state(tree.Path))
				}
			}
			s.mergeKeepingBothSides(tree)
			all := fmt.Sprint(s.files(s.main))
			for _, line := range lines {
				require.Contains(t, all, line)
			}
		})
	}
}

func (s shop) mergeKeepingBothSides(tree Worktree) {
	for range 3 { // It may conflict with commits, and then with uncommitted changes.
		before := s.state(s.main)
		_, err := s.Merge(s.t.Context(), s.main, tree.Name, "")
		if err == nil {
			return
		}
		require.ErrorAs(s.t, err, new(*ConflictError))
		require.Equal(s.t, before, s.state(s.main))
		_, err = s.PrepareResolution(s.t.Context(), s.main, tree.Name)
		require.NoError(s.t, err)
		for _, name := range s.record(tree).Resolving {
			var kept strings.Builder
			for line := range strings.Lines(s.read(tree.Path, name)) {
				if !strings.ContainsAny(line, "<=>") {
					kept.WriteString(line)
				}
			}
			s.write(tree.Path, name, kept.String())
		}
	}
	s.t.Fatal("the conflicts do not end")
}
