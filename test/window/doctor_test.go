//go:build linux

package window

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

func (w *window) clipboard() string {
	copied, _ := w.Command("xclip", "-out", "-selection", "clipboard").Output()
	return string(copied)
}

func TestFromTheFirstRunToAWorkingAgent(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	w.Files(t, map[string]string{".claude/skills/review/SKILL.md": "---\nname: review\ndescription: Reviews a change before it is sent.\n---\n"})
	w.open().sees("Welcome to Paddock", "Codex", "Python function").screenshot("first-run")
	w.click("New chat").sees("claude was not found").click("Install").sees("Install Claude Code").click("Cancel").click("Doctor")

	require.NoError(t, w.InstallAgents())
	w.only("claude", "codex").Program(t, "codex", "echo 'native binary not installed' >&2; exit 126")
	w.Program(t, "../home/.local/bin/claude", "echo 2.0.1")
	w.click("Check again").sees("native binary not installed", "A gateway")
	w.holds(`document.querySelector("main section").ariaLabel === "Codex"`).screenshot("doctor")
	w.click("Copy a report for a bug, without secrets").until("the report", func() bool { return strings.Contains(w.clipboard(), "shim-broken") })
	require.NotContains(t, w.clipboard(), w.Home)
	require.NotContains(t, w.clipboard(), "review")

	w.click("Details of Claude Code").click("Deep check").sees("A real turn was answered.", "No chats yet.").screenshot("doctor-checks")
	w.click("Models").sees("sonnet").screenshot("doctor-models").click("Skills").sees("Reviews a change")
	w.click("Installs").click("Use this one").sees("Pinned", "Needs a look").screenshot("doctor-installs")
	w.click("Unpin").sees("In use").click("Close")

	w.click("New chat").sees("Billed to a gateway").click("Model").screenshot("models").click("Haiku")
	w.say("[[sh sleep 600; touch late]]").click("Allow once")
	require.Contains(t, w.LastRequest(t), `"model":"claude-haiku`)
	w.click("Doctor").sees("sleep (", "MiB").screenshot("live-runs").click("Stop").lacks(`[aria-label="Live runs"]`)
}

func TestFromTheDesktopItSeesWhatATerminalSees(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	w.Env = append(w.Env, "SHELL=/bin/bash")
	w.Program(t, "../home/tools/greet", "echo $GREETING")
	w.Files(t, map[string]string{".bash_profile": `echo Welcome; export PATH="$HOME/tools:$PATH" GREETING="from the profile"`})
	w.open().click("New chat").click("Agent:").click("Shell").say("greet").sees("from the profile")
}

// only removes the other agents, whose probes are slow.
func (w *window) only(agents ...string) *window {
	entries, _ := os.ReadDir(w.Bin)
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink != 0 && !strings.Contains("node "+strings.Join(agents, " "), entry.Name()) {
			require.NoError(w, os.Remove(filepath.Join(w.Bin, entry.Name())))
		}
	}
	return w
}

func TestANewChatStartsWithAnAgentThatIsInstalled(t *testing.T) {
	w := newWindow(t, machine.New(t)).only("codex").open()
	w.sees("All your coding agents in one place").shows(`[aria-label="Chat with Codex"]`).shows(`[aria-label="Install Claude Code"]`)
	w.click("Start a chat").sees("Codex in project")
}
