//go:build linux

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/termtest"
	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/sshd"
)

// addBox returns a machine without agents, which knows far as "box".
func addBox(t *testing.T, far *machine.Machine) (*machine.Machine, *sshd.Server) {
	near, server := machine.Bare(t), sshd.Start(t, far)
	near.Run(t, "machines", "add", "box", "--ssh", server.Host, "--ssh-config", server.Config, "--yes")
	return near, server
}

func onBox(args ...string) []string { return append(args, "--machine", "box", "--cwd", "project") }

func awaitRequestOnBox(t *testing.T, near *machine.Machine) (sessionID string) {
	eventually(t, "a run to wait", func() bool {
		for _, row := range list(t, near, "ps", "--machine", "box") {
			if row["status"] == "waiting" {
				sessionID = row["sessionId"].(string)
			}
		}
		return sessionID != ""
	})
	return sessionID
}

func residentsOf(far *machine.Machine) (pids []int) {
	for pid, args := range far.Processes() {
		if slices.Contains(args, "far-side-resident") {
			pids = append(pids, pid)
		}
	}
	return pids
}

func TestCommandsWorkOnAnotherMachineAsTheyDoHere(t *testing.T) {
	t.Parallel()
	far := machine.Bare(t)
	far.Commit(t, map[string]string{"project/a.txt": "one\n"})
	near, server := machine.Bare(t), sshd.Start(t, far)
	near.Env = append(near.Env, "NEAR_ONLY=1")
	add := []string{"machines", "add", "box", "--ssh", server.Host, "--ssh-config", server.Config}
	require.Equal(t, 2, near.Try(t, add...).Status, "it installs only with agreement")
	require.Empty(t, list(t, near, "machines", "list"))
	near.Run(t, append(add, "--yes")...)
	require.Equal(t, server.Host, list(t, near, "machines", "list")[0]["ssh"])

	out := near.Pipe(t, `printf '%s %s \033[2J' "$PWD" "$NEAR_ONLY"; exit 3`, onBox("run", "bash")...)
	require.Equal(t, []any{1, far.Dir + "  \x1b[2J"}, []any{out.Status, out.Stdout}, out.Stderr)
	out = near.Try(t, "run", "bash", "true", "--machine", "box", "--cwd", "nowhere")
	require.Equal(t, 2, out.Status, out.Stderr)

	out = near.Try(t, onBox("run", "bash", "echo two >b.txt", "--worktree", "w", "-o", "json")...)
	id := machine.Decode[object](t, out.Stdout)["session_id"].(string)
	require.Contains(t, near.Run(t, "attach", id[:8], "-o", "json"), `"success": true`)
	near.Run(t, onBox("worktrees", "merge", "w", "--yes")...)
	require.FileExists(t, filepath.Join(far.Dir, "b.txt"))

	near.Run(t, "trust", "add", "project", "--machine", "box")
	require.Equal(t, far.Dir+"\n", near.Run(t, "trust", "list", "--machine", "box"))
	require.Empty(t, near.Run(t, "trust", "list"))

	id = detach(t, near, onBox("bash", "sleep 600")...)
	near.Run(t, "stop", id[:8])
	require.Equal(t, 130, near.Try(t, "attach", id).Status)

	u := onScreen(t, near, machine.Paddock, onBox("run", "bash", `printf 'up\033[2J\n'; sleep 600`)...)
	u.Sees("up␛[2J").Type(termtest.CtrlC).Sees("cancelled")
	require.EqualError(t, u.cmd.Wait(), "exit status 130")
	require.Empty(t, list(t, far, "ps"))
	eventually(t, "the far side to end", func() bool { return len(residentsOf(far))+len(far.Keepers()) == 0 })

	server.Refuse()
	out = near.Try(t, "diff", id)
	require.Equal(t, 1, out.Status)
	require.Contains(t, out.Stderr, "can't reach box")
	near.Run(t, "machines", "rm", "box")
	require.Equal(t, 2, near.Try(t, "ps", "--machine", "box").Status)
}

func TestARunOnAnotherMachineOutlastsBrokenConnections(t *testing.T) {
	t.Parallel()
	far := machine.New(t)
	near, server := addBox(t, far)
	for seed := range uint64(built.Rounds(1, 8)) {
		agent := []string{"claude", "codex"}[seed%2]
		calls := len(far.Model.Requests())
		cmd := near.Command(machine.Paddock, onBox("run", agent, "[[slow 30]]", "-o", "ndjson")...)
		var stdout, stderr bytes.Buffer
		cmd.Stdout, cmd.Stderr = &stdout, &stderr
		require.NoError(t, cmd.Start())
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		eventually(t, "the run to start", func() bool { return len(far.Keepers()) > 0 || len(ended) > 0 })
		random := rand.New(rand.NewPCG(seed, 22))
		for cuts := 0; cuts < 6 && len(ended) == 0; cuts++ {
			server.Cut()
			time.Sleep(time.Duration(random.Int64N(int64(1500 * time.Millisecond))))
		}
		require.NoError(t, <-ended, "seed %d: %s", seed, &stderr)

		var text, want strings.Builder
		for line := range strings.Lines(stdout.String()) {
			var event struct{ Type, Text string }
			require.NoError(t, json.Unmarshal([]byte(line), &event))
			if event.Type == "text_delta" {
				text.WriteString(event.Text)
			}
		}
		for n := range 30 {
			fmt.Fprint(&want, n, " ")
		}
		require.Equal(t, strings.TrimSpace(want.String()), strings.TrimSpace(text.String()), "seed %d", seed)
		require.Equal(t, 1, strings.Count(stdout.String(), `"type":"done"`))
		require.Len(t, far.Model.Requests(), calls+1, "the prompt was sent once")
		eventually(t, "the keeper to end", func() bool { return len(far.Keepers()) == 0 })
	}
}

func TestARequestOnAnotherMachineWaitsForTheUser(t *testing.T) {
	t.Parallel()
	far := machine.New(t)
	far.Commit(t, map[string]string{"project/a.txt": "one\n"})
	near, server := addBox(t, far)
	u := onScreen(t, near, machine.Paddock, onBox("run", "claude", "[[sh touch made]]")...)
	u.Sees("$ touch made", "[y] yes")
	id := awaitRequestOnBox(t, near)

	// An agent of this machine can't approve it.
	inside := near.Try(t, "run", "bash", machine.Paddock+" answer "+id+" allow")
	require.Contains(t, inside.Stderr, "a process that a run started can't answer")
	require.NoFileExists(t, filepath.Join(far.Dir, "made"))

	server.Refuse()
	u.Type("y", termtest.Enter)
	before := server.Connections()
	eventually(t, "an attempt to reconnect", func() bool { return server.Connections() > before })
	server.Resume()
	u.Sees("Tool finished.", "completed")
	require.NoError(t, u.cmd.Wait())

	require.Contains(t, near.Run(t, "diff", id, "--json"), `"made"`)
	near.Run(t, "undo", id, "--yes")
	require.NoFileExists(t, filepath.Join(far.Dir, "made"))

	// The run outlives both the command and the process that serves it there.
	u = onScreen(t, near, machine.Paddock, "run", "claude", "--resume", id[:8], "[[sh touch again]]")
	u.Sees("$ touch again", "[y] yes")
	for _, pid := range append(residentsOf(far), u.cmd.Process.Pid) {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	near.Run(t, "answer", id, "allow")
	require.Equal(t, "Tool finished.\n", near.Run(t, "attach", id))
	require.FileExists(t, filepath.Join(far.Dir, "again"))
}

func TestAKeyGoesOnlyToAMachineThatItIsLinkedToAndIsNotKeptThere(t *testing.T) {
	t.Parallel()
	const key = "planted-value-that-travels-0451"
	far := machine.Bare(t)
	near, _ := addBox(t, far)
	near.Env = proc.Layer(near.Env, map[string]*string{"TRAVELS": new(key)})
	near.Files(t, map[string]string{"project/shell.json": `{"runtime_id": "bash", "keys": ["TRAVELS"]}`})
	near.Run(t, "agents", "add", "shell", "shell.json")
	near.Run(t, "keys", "link", "TRAVELS", "bash")

	require.Equal(t, "0\n", near.Run(t, onBox("run", "bash", `echo ${#TRAVELS}`)...))
	out := near.Try(t, onBox("run", "shell", "true")...)
	require.Equal(t, 2, out.Status)
	require.Contains(t, out.Stderr, "paddock keys link TRAVELS --machine box")

	near.Run(t, "keys", "link", "TRAVELS", "--machine", "box")
	script := `echo ${#TRAVELS} $TRAVELS; cat /proc/[0-9]*/cmdline >argv 2>/dev/null; true`
	for _, target := range []string{"shell", "shell.json"} {
		require.Equal(t, fmt.Sprint(len(key), " [redacted]\n"), near.Run(t, onBox("run", target, script)...))
	}
	require.Equal(t, "0\n", far.Run(t, "run", "bash", `echo ${#TRAVELS}`))
	require.Empty(t, list(t, far, "agents", "list"))
	eventually(t, "the far side to end", func() bool { return len(residentsOf(far))+len(far.Keepers()) == 0 })
	require.NoError(t, filepath.WalkDir(far.Home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			data, _ := os.ReadFile(path)
			require.False(t, bytes.Contains(data, []byte(key)), path)
		}
		return nil
	}))

	near.Run(t, "machines", "rm", "box")
	require.NotContains(t, near.Run(t, "keys", "list"), "@box")
}

func TestAChatInTheTerminalRunsOnAnotherMachine(t *testing.T) {
	t.Parallel()
	far := machine.New(t)
	far.Commit(t, map[string]string{"project/docs/notes.md": "The okapi is shy."})
	near, server := addBox(t, far)
	u := onScreen(t, near, machine.Paddock, onBox("chat", "claude", "--system-prompt", "Be a zookeeper.")...)
	u.Sees("box:", "Type a message").Type("[[say Read.]] @notes").Sees("❯ @docs/notes.md")
	u.Type("\t", termtest.Enter).Sees("● Read.").Lacks("esc stops")
	require.Contains(t, far.LastRequest(t), "The okapi is shy.")

	// A far side that has lost its process gets the flags again, and the chat catches up.
	u.Paste("[[sh touch made]]").Type(termtest.Enter).Sees("touch made", "enter chooses")
	server.Refuse()
	for _, pid := range residentsOf(far) {
		require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
	}
	u.Sees("Reconnecting to box")
	server.Resume()
	u.Lacks("Reconnecting to box").Type("y").Sees("Tool finished.", "1 file changed").Lacks("esc stops")
	require.Equal(t, 1, strings.Count(u.Text(), "● Running a tool."))
	u.say("[[say Still here.]]", "● Still here.")
	require.Contains(t, far.LastRequest(t), "Be a zookeeper.")
	u.Type(termtest.CtrlD).Sees("To resume")
	require.NoError(t, u.cmd.Wait())

	u = onScreen(t, near, machine.Paddock, onBox("chat", "--continue")...)
	u.Sees("● Read.", "● Still here.").Type(termtest.CtrlD).Sees("To resume")
}
