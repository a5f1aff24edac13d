//go:build linux

package window

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/webdriver"
)

// inMode waits until the picker shows a mode.
func (w *window) inMode(label string) *window {
	w.Helper()
	return w.holds(`[...document.querySelectorAll("button")].some((b) => b.textContent === "Permissions:` + label + `")`)
}

// finished waits until the thread has so many answers that end a tool's turn.
func (w *window) finished(count string) *window {
	w.Helper()
	return w.holds(`document.body.innerText.split("Tool finished.").length - 1 === ` + count).idle()
}

func TestARuleIsShownEditedAndRevoked(t *testing.T) {
	w := trusting(t)
	w.say("[[sh touch a && mkdir b]]").sees("Bash(touch *), Bash(mkdir *)").screenshot("request")
	w.click("Edit the rule").write("Rule", ", Bash(ls").click("Allow always").sees("is not a rule")
	w.script(`document.querySelector("[aria-label=Rule]").select()`).write("Rule", "Bash(touch *)")
	w.picks("in this project").screenshot("request-rule").click("Allow always").finished("1")
	w.say("[[sh touch c]]").finished("2").lacks("[role=alertdialog]")
	require.FileExists(t, filepath.Join(w.Dir, "c"))

	w.say("[[sh rm c]]").write("Reason for denying", "The okapi needs it."+webdriver.Enter).finished("3")
	require.Contains(t, w.LastRequest(t), "The okapi needs it.")
	w.click("Settings").sees("Bash(touch *)", "In the project ~/project").screenshot("grants")
	w.click("Revoke Bash(touch *)").sees("“Allow always” in a chat adds one")
}

func TestTheModeShownIsTheModeInForce(t *testing.T) {
	w := newWindow(t, machine.New(t))
	w.Env = append(w.Env, "IS_SANDBOX=1") // Else Claude Code refuses a bypass to root.
	w.Run(t, "config", "set", "permission_mode", "bypass")
	w.open().click("New chat").inMode("Bypass")
	w.Run(t, "config", "unset", "permission_mode")
	w.reload().inMode("Ask").click("Permissions").click("Bypass")

	w.say("[[sh until [ -e go ]; do sleep 0.1; done]]").sees("Running a tool.").inMode("Bypass").screenshot("bypass")
	w.say("[[say first]]").sees("Not read yet").click("Permissions").click("Ask").sees("still runs in Bypass")
	w.say("[[sh touch late]]").sees("Queued").screenshot("mode-changed")
	w.Files(t, map[string]string{"project/go": ""})
	w.sees("Allow Bash?").click("Deny").idle()
	require.NoFileExists(t, filepath.Join(w.Dir, "late"))

	w.click("Permissions").click("Bypass").say("[[say again]]").holds(`/again[^]*again/.test(document.body.innerText)`).idle()
	w.restart(syscall.SIGTERM).sees("again").inMode("Ask").click("New chat").inMode("Ask")
}

func TestAnUnreadMessageIsHeldUntilItIsSentOrDiscarded(t *testing.T) {
	w := trusting(t)
	w.say("[[slow 900]]").sees("0 1 2").say("[[say okapi]]").say("never mind").sees("never mind", "Not read yet")
	w.click("Stop").sees("Stopped", "Not sent").idle()
	w.restart(syscall.SIGTERM).sees("Not sent").say("[[say fresh]]").sees("\nfresh").idle().screenshot("held")
	require.NotContains(t, w.LastRequest(t), "okapi")

	w.click("Discard").holds(`!document.body.innerText.includes("never mind")`)
	w.click("Send this message").sees("\nokapi").idle().lacks(`[aria-label="Queued messages"]`)
	require.NotContains(t, w.LastRequest(t), "never mind")
}

func TestFromTheDesktopANewChatStartsWithAChoiceOfProject(t *testing.T) {
	w := newWindow(t, machine.New(t))
	w.Run(t, "projects", "add", "shop", ".")
	w.Files(t, map[string]string{".claude/CLAUDE.md": "Mine.", "notes/a": ""})
	w.Dir = w.Home
	w.open().click("New chat").sees("Choose a project", "~/project").write("Message", "[[say hello]]")
	w.shows(`[aria-label="Send"]:disabled`).screenshot("choose-project")
	w.click("Folder").write("Type a folder’s path", "~/notes"+webdriver.Enter).sees("Claude Code in notes")
	w.click("Send").sees("\nhello").idle()
	require.NotContains(t, w.text(), "trust")
}

func TestPlanHoldsForAModelsToolsAndAChatNamesItsAgentsAPIs(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	stable := w.StartStable()
	defer stable.Close()
	w.Run(t, "apis", "add", "stable", stable.Document, "--base-url", stable.URL, "--auth", machine.StableAuth)
	w.Files(t, map[string]string{"groom.json": `{"runtime_id": "api-call", "apis": ["stable"],
		"runtime_config": {"provider": "openai-compat", "model_id": "scripted", "api_key_env": null,
		"base_url": "` + w.Model.URL + `/v1"}}`})
	w.Run(t, "agents", "add", "groom", filepath.Join(w.Home, "groom.json"))
	w.Run(t, "config", "set", "permission_mode", "plan")

	w.open().click("Agents").click("Chat").inMode("Plan").sees("stable")
	w.say(`[[tool addHorse {"name":"Ed"}]]`).sees("Denied").finished("1").screenshot("api-plan")
	require.NotContains(t, w.text(), "No APIs")
	require.Empty(t, stable.Requests())
}

func TestADeletedFolderIsNoLongerChosenForANewChat(t *testing.T) {
	built.ReleaseOnly(t)
	w := newWindow(t, machine.New(t))
	gone := filepath.Join(w.Home, "gone")
	require.NoError(t, os.Mkdir(gone, 0o700))
	w.open().click("New chat").click("Folder").write("Type a folder’s path", gone+webdriver.Enter).sees("Claude Code in gone")
	w.click("History").holds(`document.querySelector("h1").innerText === "History"`)
	require.NoError(t, os.Remove(gone))
	w.click("New chat").sees("no longer exists", "Claude Code in project").screenshot("new-chat-gone")
}

func TestAHandoffAsksForAFolderThatIsGone(t *testing.T) {
	w := newWindow(t, machine.New(t))
	gone := filepath.Join(w.Home, "gone")
	require.NoError(t, os.Mkdir(gone, 0o700))
	w.Run(t, "run", "claude", "--cwd", gone, "Add a basket")
	require.NoError(t, os.Remove(gone))

	w.open().continues("Add a basket").click("Show in History").click("Hand over").sees("is gone").screenshot("handoff-gone")
	w.click("Folder").write("Type a folder’s path", w.Dir).holds(fmt.Sprintf("document.activeElement.value === %q", w.Dir))
	// The picker that closes must not take the focus back from the field that has it by then.
	w.script(`document.activeElement.form.requestSubmit();
		return Promise.resolve().then(() => document.querySelector("[aria-label=Instruction]").focus())`)
	w.sees("Folder:\nproject").holds(`document.activeElement.ariaLabel === "Instruction"`)
	w.write("Instruction", " Now the checkout").click("Send to Codex")
	w.holds(`document.querySelector("h1").innerText === "Now the checkout"`).idle()
}
