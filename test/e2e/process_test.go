package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

// A background is a run whose tool has started a daemon: in a session of its own,
// with an empty environment, and deaf to SIGTERM.
type background struct {
	*exec.Cmd
	daemon string
}

func startBackground(t *testing.T, m *machine.Machine, runtime, name string) background {
	prompt := `(env -i setsid sh -c 'trap "" TERM; echo $$ > ` + name + `; exec sleep 300' &); echo so far; sleep 300`
	if runtime != "bash" {
		prompt = "[[escalate " + prompt + "]]"
	}
	b := background{Cmd: m.Command(machine.Paddock, "run", runtime, "--on-permission", "allow", prompt)}
	require.NoError(t, b.Start())
	t.Cleanup(func() { _, _ = b.Process.Signal(os.Interrupt), b.Wait() })
	eventually(t, "the daemon", func() bool {
		pid, _ := os.ReadFile(filepath.Join(m.Dir, name))
		b.daemon = strings.TrimSpace(string(pid))
		return b.daemon != ""
	})
	return b
}

func (b background) daemonLives() bool {
	stat, err := os.ReadFile("/proc/" + b.daemon + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func (b background) status() int {
	_ = b.Wait()
	return b.ProcessState.ExitCode()
}

func TestCtrlCEndsEveryDescendant(t *testing.T) {
	for _, runtime := range []string{"claude", "codex", "bash"} {
		t.Run(runtime, func(t *testing.T) {
			t.Parallel()
			m := machine.New(t)
			run := startBackground(t, m, runtime, "pid")
			require.NoError(t, run.Process.Signal(os.Interrupt))
			require.Equal(t, 130, run.status())
			require.False(t, run.daemonLives())
			require.Equal(t, "cancelled", list(t, m, "history", "list")[0]["status"])
		})
	}
}

func TestPsShowsARunAndStopCancelsIt(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	run := startBackground(t, m, "claude", "pid")
	live := list(t, m, "ps")[0]
	require.Positive(t, live["memoryBytes"])
	require.Contains(t, m.Run(t, "ps"), "sleep("+run.daemon+")")

	second := m.Try(t, "run", "claude", "--resume", live["sessionId"].(string), "hello")
	require.Equal(t, 1, second.Status)
	require.Contains(t, second.Stderr, "busy")
	require.True(t, run.daemonLives())

	m.Run(t, "stop", live["runId"].(string))
	require.False(t, run.daemonLives())
	require.Equal(t, 130, run.status())
	require.Empty(t, list(t, m, "ps"))
}

func TestAKilledCommandsProcessesEndAndOnlyThose(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	crashing := startBackground(t, m, "claude", "crashing")
	id := list(t, m, "history", "list")[0]["id"].(string)
	healthy := startBackground(t, m, "bash", "healthy")
	eventually(t, "the text to be stored", func() bool { return strings.Contains(m.Run(t, "history", "show", id), "Running a tool.") })

	require.NoError(t, crashing.Process.Kill())
	crashing.status()
	eventually(t, "the daemon to end", func() bool { return !crashing.daemonLives() })

	shown := m.Run(t, "history", "show", id)
	require.Contains(t, shown, "interrupted")
	require.Contains(t, shown, "Running a tool.")
	require.True(t, healthy.daemonLives())
	require.Len(t, list(t, m, "ps"), 1)
	require.Equal(t, "back\n", m.Run(t, "run", "claude", "--resume", id, "[[say back]]"))
}

func TestAClosedPipeCancelsTheRun(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	require.NoError(t, m.Command("sh", "-c", machine.Paddock+` run bash -o ndjson 'while sleep 0.01; do echo x; done' | head -n 1`).Run())
	require.Equal(t, "cancelled", list(t, m, "history", "list")[0]["status"])
}
