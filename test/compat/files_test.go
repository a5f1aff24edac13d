//go:build linux

package compat

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/modelserver"
)

// currentFiles is a sample of what Paddock keeps beside the database: snapshots, undo records
// and worktrees. When the format of those files changes, raise the number and run "make promises".
const currentFiles = "testdata/files-1.tar.gz"

// sampleRoot is fixed, because snapshots and worktrees hold absolute paths.
const sampleRoot = "/tmp/paddock-sample"

// atSampleRoot returns a machine that has sampleRoot to itself until the test ends.
func atSampleRoot(t *testing.T) *machine.Machine {
	lock := flock.New(sampleRoot + ".lock")
	require.NoError(t, lock.Lock())
	t.Cleanup(func() { require.NoError(t, lock.Close()) })
	require.NoError(t, os.RemoveAll(sampleRoot)) // A test that was killed leaves it.
	require.NoError(t, os.Mkdir(sampleRoot, 0o700))

	model := modelserver.Start(nil)
	t.Cleanup(model.Close)
	m, err := machine.Create(sampleRoot, model)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, m.Remove(sampleRoot)) })
	m.Env = append(m.Env, m.OwnBus())
	return m
}

func tar(t *testing.T, m *machine.Machine, archive string, args ...string) {
	archive, err := filepath.Abs(archive)
	require.NoError(t, err)
	out, err := m.Command("tar", append([]string{"--gzip", "--file", archive, "--directory", m.Home}, args...)...).CombinedOutput()
	require.NoError(t, err, "%s", out)
}

func makeFilesSample(t *testing.T) {
	m := atSampleRoot(t)
	require.NoError(t, m.InstallAgents())
	files := map[string]string{"project/a.txt": "a\n", "project/b.txt": "b\n", "project/.gitignore": "*.log\n"}
	for i := range 200 { // With so many files, a snapshot shares the repository's pack.
		files[fmt.Sprint("project/many/", i)] = "the same\n"
	}
	m.Commit(t, files)
	m.Git(t, m.Dir, "gc", "--quiet")

	agent := []string{"run", "claude", "--on-permission", "allow"}
	m.Run(t, append(agent, "--name", "Two runs", "[[sh echo first >a.txt; rm many/7]]")...)
	m.Run(t, append(agent, "--continue", "[[sh echo second >b.txt]]")...)
	m.Run(t, "undo", sessionNamed(t, m, "Two runs"), "--yes")

	m.Run(t, "run", "bash", "--worktree", "live", "--with-changes", "echo committed >c.txt; git add c.txt; git commit -qm C; echo open >d.txt")
	m.Run(t, "run", "bash", "--worktree", "gone", "echo staged >e.txt; git add e.txt; echo untracked >f.txt; echo ignored >g.log")
	m.Run(t, "worktrees", "rm", "gone", "--yes")
	m.EndKeepers()
	tar(t, m, currentFiles, "--create", "--numeric-owner", "--exclude=*.sample", "project", ".gitconfig", dataFolder)
}

func sessionNamed(t *testing.T, m *machine.Machine, title string) string {
	for _, session := range machine.Decode[[]machine.Object](t, m.Run(t, "history", "list", "--json")) {
		if session["title"] == title {
			return session["id"].(string)
		}
	}
	require.FailNow(t, "no session has the title "+title)
	return ""
}

func requireFiles(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	for name, content := range want {
		text, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		require.Equal(t, content, string(text), name)
	}
}

func TestEarlierSnapshotsAndWorktreesStillWork(t *testing.T) {
	t.Parallel()
	if *update && !exists(currentFiles) {
		t.Run("record", makeFilesSample)
	}
	require.FileExists(t, currentFiles, `the format is new: run "make promises"`)
	archives, _ := filepath.Glob("testdata/files-*.tar.gz")
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			m := atSampleRoot(t)
			tar(t, m, archive, "--extract", "--no-same-owner")

			m.Run(t, "worktrees", "restore", "gone")
			paths := map[any]string{}
			for _, tree := range machine.Decode[[]machine.Object](t, m.Run(t, "worktrees", "list", "--json")) {
				paths[tree["name"]] = tree["path"].(string)
			}
			require.Len(t, paths, 2)
			requireFiles(t, paths["gone"], map[string]string{"a.txt": "a\n", "e.txt": "staged\n", "f.txt": "untracked\n", "g.log": "ignored\n"})
			require.Equal(t, "A  e.txt\n?? f.txt", m.Git(t, paths["gone"], "status", "--porcelain"))

			// The worktree began with the uncommitted a.txt, which its merge must not commit.
			m.Run(t, "worktrees", "merge", "live", "--yes")
			requireFiles(t, m.Dir, map[string]string{"a.txt": "first\n", "b.txt": "b\n", "c.txt": "committed\n", "d.txt": "open\n"})
			require.Equal(t, "M a.txt\n D many/7", m.Git(t, m.Dir, "status", "--porcelain"))

			id := sessionNamed(t, m, "Two runs")
			require.Contains(t, m.Run(t, "diff", id, "--run", "1"), "-a\n+first\n")
			m.Run(t, "redo", id, "--yes")
			m.Run(t, "undo", id, "--run", "1", "--yes")
			requireFiles(t, m.Dir, map[string]string{"a.txt": "a\n", "b.txt": "second\n", "many/7": "the same\n"})
		})
	}
}
