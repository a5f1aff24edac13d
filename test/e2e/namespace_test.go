package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

// confined runs the command in a PID namespace of its own, with bubblewrap's options for the files.
func confined(t *testing.T, m *machine.Machine, bind string, args ...string) machine.Output {
	bwrap, err := exec.LookPath("bwrap")
	options := []string{bind, "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-user", "--unshare-pid"}
	if err == nil {
		err = m.Command(bwrap, append(options, "true")...).Run()
	}
	if err != nil {
		t.Skip("bubblewrap does not work here: ", err)
	}
	var stdout, stderr bytes.Buffer
	cmd := m.Command(bwrap, slices.Concat(options, []string{machine.Paddock}, args)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	_ = cmd.Run()
	return machine.Output{Stdout: stdout.String(), Stderr: stderr.String(), Status: cmd.ProcessState.ExitCode()}
}

func TestReadingFromAnotherNamespaceHarmsNothing(t *testing.T) {
	for _, bind := range []string{"--bind", "--ro-bind"} {
		t.Run(bind, func(t *testing.T) {
			t.Parallel()
			m := machine.Bare(t)
			run := startBackground(t, m, "bash", "pid")
			for _, args := range [][]string{{"ps"}, {"history", "list"}} {
				out := confined(t, m, bind, append(args, "--json")...)
				require.Zero(t, out.Status, out.Stderr)
				require.Equal(t, "running", machine.Decode[[]object](t, out.Stdout)[0]["status"])
			}
			require.Equal(t, "running", list(t, m, "history", "list")[0]["status"])
			require.True(t, run.daemonLives())

			// What a crash leaves can't be ended from in there, and must not be forgotten.
			require.NoError(t, run.Process.Kill())
			run.status()
			require.JSONEq(t, "[]", confined(t, m, bind, "ps", "--json").Stdout)
			require.True(t, run.daemonLives())
			require.Equal(t, "interrupted", list(t, m, "history", "list")[0]["status"])
			require.False(t, run.daemonLives())
		})
	}
}

func TestAReadOnlyDataFolderCanBeRead(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	id := result(t, m, "bash", "echo okapi")["session_id"].(string)
	withTranscript(t, m, "not imported yet")
	for _, removed := range [][]string{nil, {"paddock.db-wal", "paddock.db-shm"}} { // A backup has neither.
		for _, name := range removed {
			require.NoError(t, os.Remove(filepath.Join(m.Home, ".local/share/paddock", name)))
		}
		for _, args := range [][]string{{"history", "list"}, {"history", "search", "okapi"}, {"history", "show", id}, {"history", "export", id}} {
			out := confined(t, m, "--ro-bind", args...)
			require.Zero(t, out.Status, out.Stderr)
			require.Contains(t, out.Stdout, "okapi", args)
		}
		require.Contains(t, confined(t, m, "--ro-bind", "usage").Stderr, "only what is stored already")
	}
	for _, args := range [][]string{{"history", "sync"}, {"run", "bash", "true"}, {"config", "set", "timeout", "1m"}} {
		out := confined(t, m, "--ro-bind", args...)
		require.Equal(t, 1, out.Status)
		require.Contains(t, out.Stderr, "the data folder is read-only here")
	}
}

func TestCodexCanListItsOwnRunFromItsSandbox(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	command := "readlink /proc/self/ns/pid >seen; " + machine.Paddock + " ps >>seen; " + machine.Paddock + " history list >>seen; echo end >>seen"
	out := result(t, m, "codex", "--permission-mode", "accept-edits", "[[sh "+command+"]]")
	require.Equal(t, true, out["success"], out)
	seen, err := os.ReadFile(filepath.Join(m.Dir, "seen"))
	require.NoError(t, err)
	require.Regexp(t, `(?s)codex +running.*running.*\nend\n$`, string(seen))
	own, _ := os.Readlink("/proc/self/ns/pid")
	require.NotContains(t, string(seen), own)
	require.Equal(t, "completed", list(t, m, "history", "list")[0]["status"])
}
