//go:build linux

package window

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/webdriver"
)

func TestSendAllowDenyStopRestartAndResume(t *testing.T) {
	w := newWindow(t, machine.New(t, machine.Story))
	w.Files(t, map[string]string{"project/CLAUDE.md": "Mention the okapi."})
	w.open().click("New chat").sees("Claude Code in project").screenshot("new-chat")

	w.say(machine.StoryFix).sees("Do you trust “project”?", "CLAUDE.md").screenshot("trust").click("Trust this folder")
	w.sees("Allow Edit?", "-sum=1", "+sum=0").shows(`nav [aria-label="Waiting for you"]`).screenshot("allow-edit")
	w.reload().sees("I'll read it first.", "Allow Edit?").click("Allow once")
	w.sees("Allow Bash?").screenshot("chat").click("Allow always").sees("prints 5.", "1.2K tokens", "$0.0041").idle()
	fixed, _ := os.ReadFile(filepath.Join(w.Home, machine.StoryFile))
	require.Contains(t, string(fixed), "sum=0")
	require.True(t, strings.Contains(w.LastRequest(t), "okapi"))

	w.say(`[[tool Write {"file_path":"no.txt","content":"x"}]]`).click("Deny").sees("Denied", "Tool finished.").idle()
	require.NoFileExists(t, filepath.Join(w.Dir, "no.txt"))
	w.say("[[slow 900]]").sees("0 1 2 3").click("Stop").sees("Stopped").idle()
	w.write("Message", "half a thought").screenshot("stopped")

	before := w.sees("Billed to").text()
	w.restart(syscall.SIGTERM).sees("Stopped", "Billed to").holds(`document.querySelector("textarea").value === "half a thought"`)
	require.Equal(t, before, w.text())
	w.say(" [[sh sh total.sh 2 3]]").sees("Tool finished.").holds(`document.body.innerText.split("Tool finished.").length === 3`)
	require.True(t, strings.Contains(w.LastRequest(t), machine.StoryFix))

	w.idle().say("[[slow 800]]").holds(`/slow 800[^]*7 8 9/.test(document.body.innerText)`)
	w.restart(syscall.SIGKILL).holds(`/slow 800[^]*7 8 9/.test(document.body.innerText)`).shows(`[aria-label="Stop"]`)
	require.NoError(t, syscall.Kill(w.Keepers()[0], syscall.SIGKILL))
	w.sees("Interrupted")
	require.Contains(t, strings.Split(w.text(), "[[slow 800]]")[1], "0 1 2")
}

func TestSessionsRunSideBySideAndKeepTheirDrafts(t *testing.T) {
	w := trusting(t)
	w.say("[[sh touch first]]").sees("Allow Bash?").write("Message", "a draft")

	w.click("New chat").click("Agent:").screenshot("picker").click("Shell").holds(`!document.body.innerText.includes("Model:")`)
	w.say("echo '# one'; while [ ! -e go ]; do sleep 0.05; done").shows("figure").say("echo $((20 + 22))").sees("Queued")
	w.shows(`nav [aria-label="Working"]`).shows(`nav [aria-label="Waiting for you"]`).screenshot("side-by-side")
	w.Files(t, map[string]string{"project/go": ""})
	w.sees("\n42").idle().lacks(".markdown")

	w.click("[[sh touch first]]").holds(`document.querySelector("textarea").value === "a draft"`)
	w.say(" [[say mid-run]]").sees("a draft [[say").click("Allow once").holds(`[...document.querySelectorAll(".markdown")].at(-1).textContent === "mid-run"`).idle()
	require.FileExists(t, filepath.Join(w.Dir, "first"))

	w.Run(t, "run", "codex", "[[say from the command]]")
	w.click("History").sees("[[say from the command]]", "Codex").screenshot("history")
	w.click("[[say from the command]]").click("Continue").say("[[recall]]").holds(`document.querySelectorAll(".markdown")[1]?.textContent === "from the command"`).idle()
}

func TestACPAgentsAskAndOnlyAnEstimateIsMarked(t *testing.T) {
	built.ReleaseOnly(t)
	w := newWindow(t, machine.New(t))
	w.Run(t, "trust", "add", ".")
	require.NoError(t, errors.Join(os.RemoveAll(w.Bin), os.Mkdir(w.Bin, 0o700), w.InstallAgents())) // All four.
	w.open().click("New chat").say("[[say reported]]").sees("$0.").idle()
	require.NotContains(t, w.text(), "≈$")
	for _, agent := range []string{"opencode", "Gemini CLI"} {
		file := strings.Fields(agent)[0]
		w.click("New chat").click("Agent:").click(agent).sees(agent + " in project")
		w.say("[[sh touch "+file+"]]").sees("Allow Bash?").click("Allow once").sees("Tool finished.", "Billed to").idle().screenshot(file)
		require.FileExists(t, filepath.Join(w.Dir, file))
	}
	w.holds(`document.querySelector("header").textContent.includes("≈$0.")`)
	w.reload().holds(`document.querySelector("[role=log]")?.textContent.includes("≈$0.")`)
	w.click("History").holds(`document.querySelector("[aria-label=Sessions]")?.textContent.split("≈$").length === 2`).screenshot("history-costs")

	sessions := machine.Decode[[]struct{ ID string }](t, w.Machine.Try(t, "history", "list", "--json").Stdout)
	require.Contains(t, w.Machine.Try(t, "history", "show", sessions[0].ID).Stdout, " ~$0.")
	require.Contains(t, w.Machine.Try(t, "history", "show", sessions[2].ID).Stdout, " $0.")
}

func TestPickersReachTheAgentAndQuestionsAreForms(t *testing.T) {
	w := trusting(t)
	w.Files(t, map[string]string{"other/CLAUDE.md": ""})
	w.click("Folder").screenshot("folder").write("Type a folder’s path", "~/nowhere"+webdriver.Enter).sees("does not exist").screenshot("toast")
	w.click("Folder").write("Type a folder’s path", "~/other"+webdriver.Enter).click("Continue without trust").sees("Claude Code in other")
	w.click("Model").write("Type a model’s name", "claude-sonnet-4-6"+webdriver.Enter)
	w.click("Effort").click("Low").click("Permissions").screenshot("permissions").click("Accept edits")

	w.say(`[[tool AskUserQuestion {"questions":[{"question":"Which database?","header":"DB","multiSelect":false,` +
		`"options":[{"label":"SQLite","description":"One file"},{"label":"Postgres","description":"A server"}]}]}]]`)
	w.sees("This folder is not trusted", "Which database?").click("Postgres").screenshot("question").click("Answer").sees("Tool finished.").idle()
	for _, want := range []string{`\"Postgres\"`, `"model":"claude-sonnet-4-6"`, `"effort":"low"`} {
		require.True(t, strings.Contains(w.LastRequest(t), want), want)
	}
	w.say("[[status 401]]").sees("rejected", "the key in ANTHROPIC_API_KEY").idle().sees("Rejected in its last turn")
	w.screenshot("failed").click("Sign in").sees("Use an API key")
	w.press(escapeKey).lacks("[role=dialog]").say("[[say accepted]]").sees("Billed to")
}

func TestAFloodOfTextArrivesWhole(t *testing.T) {
	w := trusting(t)
	w.say("[[burst 20000]]").idle().sees("19998 19999").holds(`document.querySelector(".markdown").textContent.trim().split(" ").length === 20000`)
	w.click("New chat").click("Agent:").click("Shell").say("seq 1000000").sees("\n999999\n1000000", "characters not shown").idle()
}
