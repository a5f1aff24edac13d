package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func repository(t *testing.T, environ ...string) (Git, string) {
	dir := t.TempDir()
	g, err := Find(append(environ, "PATH="+os.Getenv("PATH"), "HOME="+t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"))
	require.NoError(t, err)
	g = g.In(dir)
	run(t, g, "init", "-q")
	run(t, g, "config", "user.name", "Test")
	run(t, g, "config", "user.email", "test@example.com")
	return g, dir
}

func run(t *testing.T, g Git, args ...string) string {
	out, err := g.Line(t.Context(), args...)
	require.NoError(t, err)
	return out
}

func TestOnlyTheUsersWayRunsTheFoldersPrograms(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("git runs those programs with sh, which Wine lacks")
	}
	g, dir := repository(t)
	mark := filepath.ToSlash(filepath.Join(t.TempDir(), "ran"))
	program := "echo >>'" + mark + "'; cat"
	for _, key := range []string{"core.fsmonitor", "filter.a=b.clean", "filter.c.clean", "diff.external", "diff.d.textconv"} {
		run(t, g, "config", key, program)
	}
	run(t, g, "config", "filter.c.required", "true")
	run(t, g, "config", "hook.e=f.command", program)
	for _, event := range []string{"pre-commit", "post-index-change", "reference-transaction"} {
		run(t, g, "config", "--add", "hook.e=f.event", event)
	}
	for name, text := range map[string]string{
		".gitattributes": "one filter=a=b diff=d\ntwo filter=c\n", "one": "1\n", "two": "2\n",
		".git/hooks/pre-commit": "#!/bin/sh\necho >>'" + mark + "'\n",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700))
	}
	run(t, g, "add", "-A")
	require.Contains(t, run(t, g, "diff", "--cached"), "+1")
	run(t, g, "commit", "-qm", "first")
	run(t, g, "update-ref", "refs/heads/other", "HEAD")
	run(t, g, "symbolic-ref", "HEAD", "refs/heads/other")
	require.Empty(t, run(t, g, "status", "--porcelain"))
	require.NoFileExists(t, mark)

	run(t, g, "config", "--unset", "core.fsmonitor")
	run(t, g, "config", "--remove-section", "hook.e=f")
	run(t, g.AsUser(), "commit", "-qm", "second", "--allow-empty")
	require.FileExists(t, mark)
}

func TestTheCallersRepositoryIsIgnored(t *testing.T) {
	other := filepath.Join(t.TempDir(), "other")
	g, _ := repository(t, "GIT_DIR="+other, "GIT_INDEX_FILE="+other)
	require.Equal(t, ".git", run(t, g, "rev-parse", "--git-dir"))
	require.NoDirExists(t, other)
}

func TestAFailureHasGitsMessage(t *testing.T) {
	g, _ := repository(t)
	_, err := g.Feed(t.Context(), "input", "cat-file", "-p", "nothing")
	require.EqualError(t, err, "git cat-file: Not a valid object name nothing")
	require.Equal(t, 128, ExitCode(err))

	_, err = Find([]string{"PATH=" + t.TempDir()})
	require.ErrorIs(t, err, ErrMissing)
}
