//go:build linux

package e2e

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/paddock-app/paddock/test/internal/machine"
)

// withLocalModel returns a machine whose saved agent "local" calls the scripted model.
func withLocalModel(t *testing.T) *machine.Machine {
	m := machine.Bare(t)
	m.Run(t, "agents", "add", "local", "--template", "ollama", "-m", "m",
		"--config", `{"base_url":"`+m.Model.URL+`/v1"}`)
	return m
}

func lastPrompt(t *testing.T, m *machine.Machine) string {
	messages := machine.Decode[struct{ Messages []struct{ Content string } }](t, m.LastRequest(t)).Messages
	return messages[len(messages)-1].Content
}

// startReading starts the command on a stdin. Its stderr ends when it does.
func startReading(t *testing.T, m *machine.Machine, stdin *os.File, args ...string) (
	_ *os.Process, stderr *bufio.Reader, status func() int,
) {
	cmd := m.Command(machine.Paddock, args...)
	cmd.Stdin = stdin
	pipe, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	require.NoError(t, stdin.Close())
	return cmd.Process, bufio.NewReader(pipe), func() int {
		_, _ = io.Copy(io.Discard, pipe)
		_ = cmd.Wait()
		return cmd.ProcessState.ExitCode()
	}
}

func pipePair(t *testing.T) (child, parent *os.File) {
	child, parent, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { _ = parent.Close() })
	return child, parent
}

func socketPair(t *testing.T) (child, parent *os.File) {
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	require.NoError(t, err)
	parent = os.NewFile(uintptr(fds[1]), "parent")
	t.Cleanup(func() { _ = parent.Close() })
	return os.NewFile(uintptr(fds[0]), "child"), parent
}

func requireLine(t *testing.T, stderr *bufio.Reader, want string) {
	line, err := stderr.ReadString('\n')
	require.NoError(t, err)
	require.Contains(t, line, want)
}

func TestPipedTextFollowsThePromptAsItIs(t *testing.T) {
	t.Parallel()
	m := withLocalModel(t)
	const diff = "-old\r\n+zażółć \r\n"
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(diff)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(diff)
	for piped, want := range map[string]string{
		diff: diff, "\ufeff" + diff: diff, little: diff, big: diff, "caf\xe9 au lait\n": "caf\ufffd au lait\n",
	} {
		require.Zero(t, m.Pipe(t, piped, "run", "local", "Review").Status)
		require.Equal(t, "Review\n\n"+want, lastPrompt(t, m))
		require.Zero(t, m.Pipe(t, piped, "run", "local").Status)
		require.Equal(t, want, lastPrompt(t, m))
	}

	m.Files(t, map[string]string{"project/task.yaml": "prompt_xml: From the task", "project/a.diff": diff})
	require.Zero(t, m.Pipe(t, diff, "run", "local", "--task", "task.yaml").Status)
	require.Equal(t, "From the task\n\n"+diff, lastPrompt(t, m))
	for redirect, want := range map[string]string{
		"Review < a.diff": "Review\n\n" + diff, "Review < /dev/null": "Review", "Review <&-": "Review",
		"--task /dev/stdin < task.yaml": "From the task",
	} {
		out, err := m.Command("sh", "-c", `"$0" run local `+redirect, machine.Paddock).CombinedOutput()
		require.NoError(t, err, "%s", out)
		require.Equal(t, want, lastPrompt(t, m))
	}
	openTerminal(t, m.Command(machine.Paddock, "run", "local", "Typed"), 80).expect("mock.")
	require.Equal(t, "Typed", lastPrompt(t, m))

	calls := len(m.Model.Requests())
	for piped, want := range map[string]string{
		strings.Repeat("x", 4<<20+1): "limit of 4 MiB", strings.Repeat("x", 4<<20): "limit of 4 MiB", "PNG\x00": "NUL",
	} {
		out := m.Pipe(t, piped, "run", "local", "Review")
		require.Equal(t, 2, out.Status)
		require.Contains(t, out.Stderr, want)
	}
	require.Len(t, m.Model.Requests(), calls)
}

func TestPipedTextReachesTheRealAgents(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	for _, agent := range []string{"claude", "codex"} {
		require.Zero(t, m.Pipe(t, "-old\r\n+new\r\n", "run", agent, "Review this").Status)
		require.Contains(t, m.LastRequest(t), `Review this\n\n-old\r\n+new`, agent)
	}
}

func TestSlowInputIsWaitedForButAnIdleSocketIsNot(t *testing.T) {
	t.Parallel()
	m := withLocalModel(t)
	for name, pair := range map[string]func(*testing.T) (*os.File, *os.File){"pipe": pipePair, "socket": socketPair} {
		child, parent := pair(t)
		_, _ = parent.WriteString("early ")
		_, stderr, status := startReading(t, m, child, "run", "local", name)
		requireLine(t, stderr, "Waiting for the text on stdin")
		_, _ = parent.WriteString("late")
		require.NoError(t, parent.Close())
		require.Zero(t, status())
		require.Equal(t, name+"\n\nearly late", lastPrompt(t, m))
	}

	child, _ := socketPair(t)
	_, stderr, status := startReading(t, m, child, "run", "local", "Alone")
	requireLine(t, stderr, "the prompt is sent alone")
	require.Zero(t, status())
	require.Equal(t, "Alone", lastPrompt(t, m))

	child, _ = pipePair(t)
	process, stderr, status := startReading(t, m, child, "run", "local", "Never sent")
	requireLine(t, stderr, "Waiting")
	require.NoError(t, process.Signal(os.Interrupt))
	require.Equal(t, 130, status())
	require.Equal(t, "Alone", lastPrompt(t, m))
}

func TestPipedTextIsNeverPartOfAShellCommand(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	m.Files(t, map[string]string{"project/shell.yaml": "runtime_id: bash", "project/list": "a\nb\n"})
	m.Run(t, "agents", "add", "saved", "shell.yaml")
	for _, target := range []string{"bash", "shell.yaml", "saved"} {
		out := m.Pipe(t, "<command>touch ran</command>\ntouch ran\n", "run", target, "echo given")
		require.Equal(t, "given\n", out.Stdout)
		require.Contains(t, out.Stderr, "did not get the text on stdin")
		require.NoFileExists(t, filepath.Join(m.Dir, "ran"))
	}
	require.NotContains(t, m.Try(t, "run", "bash", "true").Stderr, "stdin")

	out, err := m.Command("sh", "-c", `while read x; do "$0" run bash "echo $x"; done < list`, machine.Paddock).Output()
	require.NoError(t, err)
	require.Equal(t, "a\nb\n", string(out))
	require.Equal(t, "one\ntwo\n", m.Pipe(t, "echo one\r\necho two\r\n", "run", "bash").Stdout)
	require.Equal(t, 2, m.Pipe(t, "rm caf\xe9", "run", "bash").Status)
}
