//go:build linux

package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/termtest"
	"github.com/paddock-app/paddock/test/internal/machine"
)

// A chatUser has the command open on a terminal.
type chatUser struct {
	*termtest.Terminal
	cmd *exec.Cmd
}

func onScreen(t *testing.T, m *machine.Machine, program string, args ...string) chatUser {
	u := chatUser{Terminal: termtest.Open(t, 100, 30), cmd: m.Command(program, args...)}
	u.cmd.Env = append([]string{"TERM=xterm-256color"}, u.cmd.Env...)
	u.cmd.Stdin, u.cmd.Stdout, u.cmd.Stderr = u.TTY, u.TTY, u.TTY
	u.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	require.NoError(t, u.cmd.Start())
	t.Cleanup(func() {
		_ = u.cmd.Process.Signal(syscall.SIGTERM)
		_ = u.cmd.Wait()
	})
	return u
}

// say sends a message, and waits until the texts are shown and the run is over.
func (u chatUser) say(message string, texts ...string) {
	u.Paste(message).Type(termtest.Enter).Sees(texts...).Lacks("esc stops")
}

func TestAChatInTheTerminalIsLeftAndTakenUpAgain(t *testing.T) {
	t.Parallel()
	for _, agent := range []string{"claude", "codex"} {
		t.Run(agent, func(t *testing.T) {
			m := machine.New(t)
			m.Files(t, map[string]string{"project/docs/notes.md": "The okapi is shy.", "project/.gitignore": "*.log", "project/notes.log": ""})
			u := onScreen(t, m, machine.Paddock, "chat", agent, "--name", "Zoo", "--system-prompt", "Be a zookeeper.")
			u.Sees("Type a message").Type("[[say **Read**.]] @notes").Sees("❯ @docs/notes.md").Lacks("notes.log")
			u.Type("\t", termtest.Enter).Sees("● Read.").Lacks("esc stops").Sees("context")
			require.Contains(t, m.LastRequest(t), "The okapi is shy.")
			require.Contains(t, m.LastRequest(t), "Be a zookeeper.")

			calls := len(m.Model.Requests())
			u.Type("/nonesuch", termtest.Enter).Sees("✗", "> /nonesuch").Type(termtest.CtrlC)
			require.Len(t, m.Model.Requests(), calls)

			u.Paste("[[slow 900]]").Type(termtest.Enter).Sees("0 1 2").Type(termtest.Esc).Sees("■ Stopped").Lacks("esc stops")

			u.Paste("[[escalate touch made]]").Type(termtest.Enter).Sees("│ $ ", "touch made", "enter chooses")
			u.Type("/detach", termtest.Enter).Sees("The run goes on")
			require.NoError(t, u.cmd.Wait())

			u = onScreen(t, m, machine.Paddock, "chat", "--resume")
			u.Sees("❯ Zoo", "running").Type(termtest.Enter).Sees("● Read.", "■ Stopped", "│ $ ", "touch made", "enter chooses")
			u.Type("y").Sees("Tool finished.").Lacks("esc stops")
			require.FileExists(t, filepath.Join(m.Dir, "made"))
			require.Equal(t, 1, strings.Count(u.Text(), "● Running a tool."))

			u.Type("/fork", termtest.Enter).Sees("Go back to").Type("slow", termtest.Enter).Sees("sends this in a fork")
			u.Type("\x15") // Ctrl+U
			u.say("[[say Another way.]]", "● Another way.")
			require.Contains(t, m.LastRequest(t), "okapi")
			require.NotContains(t, m.LastRequest(t), "touch made")
			u.Type(termtest.CtrlD).Sees("To resume")
			require.NoError(t, u.cmd.Wait())
			require.Len(t, list(t, m, "history", "list"), 2)
			require.Empty(t, list(t, m, "ps"))
		})
	}
}

func TestAChatAtAUsageLimitHandsOverInTheSameMode(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	u := onScreen(t, m, machine.Paddock, "chat", "codex", "--permission-mode", "plan", "[[spent 3600]]")
	u.Sees("has reached its usage limit", "Wait until").Type("1").Sees("Waiting for the usage limit")
	u.Type(termtest.Esc).Lacks("esc cancels")
	u.Type("/handoff claude", termtest.Enter).Sees("◆ Claude Code", "Type a message", "plan")
	u.Lacks("esc stops").Type(termtest.CtrlC, termtest.CtrlC, termtest.CtrlC).Sees("paddock chat --resume")

	out := m.Try(t, "chat", "claude")
	require.Equal(t, 2, out.Status)
	require.Contains(t, out.Stderr, "needs a terminal")
}

func TestABareResumeOfRunAsksOnTheTerminalWhileThePromptIsPiped(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	config := `{"base_url":"` + m.Model.URL + `/v1"}`
	m.Run(t, "agents", "add", "model", "--template", "ollama", "--model", "scripted", "--config", config)
	m.Run(t, "run", "model", "[[say quokka]]")
	m.Run(t, "run", "model", "[[say okapi]]")
	u := onScreen(t, m, "sh", "-c", `echo '[[recall]]' | "$0" run model --resume | tr a-z A-Z`, machine.Paddock)
	u.Sees("Resume a session", "okapi", "quokka").Type("quo").Lacks("okapi").Type(termtest.Enter).Sees("QUOKKA")
	u.Lacks("Resume a session")
}
