//go:build linux

package window

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/modelserver"
	"github.com/paddock-app/paddock/test/internal/sshd"
	"github.com/paddock-app/paddock/test/internal/webdriver"
)

// offers puts another machine in the window's SSH config as "box". It returns that machine
// with the window's page, so that its files can be waited for.
func (w *window) offers(t testing.TB, m *machine.Machine) (*window, *sshd.Server) {
	far := (&window{TB: t, Machine: m}).only("claude")
	server := sshd.Start(t, m)
	server.Host = "box"
	server.Offer(t, w.Machine)
	return far, server
}

func (w *window) choosesFolder(typed string) *window {
	w.Helper()
	return w.click("Folder:").write("text", typed+webdriver.Enter)
}

func TestAChatOnAnotherMachineOutlastsItsConnection(t *testing.T) {
	t.Parallel()
	w := newWindow(t, machine.Bare(t))
	far, server := w.offers(t, machine.New(t, map[string][]modelserver.Reply{"Fix the total": {
		{Call: &modelserver.Call{Shell: "touch ../started; until [ -e ../go ]; do sleep 0.1; done; echo sum=0 >total.sh"}},
		{Call: &modelserver.Call{Shell: "touch ../checked"}},
		replies("The sum starts at 0 now."),
	}}))
	far.Commit(t, map[string]string{"project/total.sh": "sum=1\n", "project/CLAUDE.md": "Mention the okapi."})
	w.startPortal(true)
	server.ForgetHostKey(t)
	server.SetPassphrase(t, "quince jelly")

	w.open().click("New chat").click("Folder:").screenshot("machine-picker").click("On another machine…")
	w.click("box").screenshot("machine-add").click("Install and add")
	w.sees("Do you trust this host key?", "SHA256:").screenshot("machine-host-key").click("Trust and connect")
	w.sees("Enter your key’s passphrase").screenshot("machine-passphrase").write("Answer", "quince jelly"+webdriver.Enter)
	w.sees("Choose a folder on box", ".codex").screenshot("machine-folders").click("project").sees(".git")
	w.click("Choose this folder").sees("Do you trust “project”?", "box:"+far.Dir).click("Trust this folder")
	w.sees("Claude Code in project on box", "Billed to").screenshot("machine-new-chat")
	require.NotContains(t, w.Run(t, "trust", "list"), "project", "trust is for each machine")

	w.say("Fix the total").sees("Allow Bash?").lists("Needs you", "Fix the total").screenshot("machine-request").click("Allow once")
	w.until("the command to start", func() bool { return exists(far.Home, "started") })
	server.Refuse()
	w.sees("box is out of reach. The run goes on there.").screenshot("machine-away")
	far.Files(t, map[string]string{"go": ""})
	far.fileIs("total.sh", "sum=0\n")
	server.Resume()
	w.sees("touch ../checked", "Allow Bash?").click("Allow once").sees("The sum starts at 0 now.", "1 file changed").idle()
	require.Equal(t, 1, strings.Count(w.wholeThread(), "The sum starts at 0 now."))
	require.Contains(t, far.LastRequest(t), "okapi")

	w.write("Message", "@tot").sees("total.sh").shows("[role=listbox]").presses("Escape")
	w.click("Review").sees("sum=1", "sum=0").screenshot("machine-changes").click("Close Changes")
	w.click("Undo").shows("[role=dialog] li").click("Undo")
	far.fileIs("total.sh", "sum=1\n")

	// The passphrase is not kept, and a window that has just opened asks nothing.
	w.lacks("[role=dialog]").click("History").sees("1 session\n", "project on box").click("Machines").sees("Connected")
	w.restart(syscall.SIGTERM).sees("Out of reach", "passphrase").click("Fix the total")
	w.sees("The sum starts at 0 now.", "box is out of reach").screenshot("machine-off")
	w.click("Connect").write("Answer", "quince jelly"+webdriver.Enter).sees("Undone")
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

func TestEveryScreenWorksOnAnotherMachine(t *testing.T) {
	built.ReleaseOnly(t)
	w := newNativeWindow(t, machine.New(t))
	w.StartKeyring(t)
	m := machine.New(t, map[string][]modelserver.Reply{
		"Greet in French": {{Call: &modelserver.Call{Shell: "echo bonjour >greeting.txt"}}, replies("It greets in French now.")},
	})
	m.TakeKeyAway(t)
	far, server := w.offers(t, m)
	far.Commit(t, map[string]string{"project/greeting.txt": "hello\n", "project/.claude/commands/polish.md": "Polish it."})

	server.Refuse()
	w.open().withAxe().resize(900, 600).click("Machines").click("Add a machine").click("box").click("Install and add")
	w.shows("[role=dialog] [role=alert]").audited("machines-refused")
	server.Resume()
	w.click("Install and add").sees("Connected").audited("machines")

	w.click("Agents on box").sees("Not signed in").audited("machine-doctor").click("Sign in").sees("Sign in to Claude Code on box")
	w.click("Use an API key").write("API key", machine.Key).click("Use this key").sees("Billed to a gateway (ANTHROPIC_API_KEY)").click("Close")
	w.click("Keys").sees("Given to Claude Code on box").audited("machine-keys")

	w.click("New chat").choosesFolder("box:~/project").click("Trust this folder").sees("project on box")
	w.write("Message", "/pol").sees("Polish it.").presses("Escape").script(`document.activeElement.select()`)
	w.click("Worktree").say("Greet in French").click("Allow once").sees("It greets in French now.", "uncommitted changes").idle()
	w.audited("machine-worktree").click("Merge").shows(`[aria-label="Files to merge"]`).click("Merge now").sees("1 file went into main")
	far.fileIs("greeting.txt", "bonjour\n")

	w.click("Keep the worktree").click("History").sees("1 session\n").click("Machine:").click("This computer").sees("No session fits")
	w.click("Machine:").click("box").sees("1 session\n").audited("machine-history").click("Greet in French")
	w.click("1 file").script(`document.querySelector("[role=menuitem]").click()`).sees("bonjour", "Changed in 1 session", "box:/")
	w.click("Back to the session").click("Hand over").choosesFolder(w.Dir).write("Instruction", " [[say planted]]")
	w.audited("machine-handoff").click("Send to Codex").holds(`document.querySelector(".markdown")?.textContent === "planted"`).idle()
	require.Contains(t, w.LastRequest(t), "It greets in French now.")
	w.click("Show in History").sees("Taken over from Claude Code")
	w.click("Usage").sees("By machine", "This computer").audited("machine-usage")

	w.Commit(t, map[string]string{"project/greeting.txt": "hello\n"})
	w.click("Compare").click("Agent:").shows("[role=menu]").click("Claude Code").click("Machine:").shows("[role=menu]").click("box")
	// The menu gives the focus back a moment after it closes, which would close the next picker.
	w.holds(`document.activeElement.matches("button[aria-haspopup=menu]")`)
	w.script(`document.querySelector("[aria-label=Agents] [aria-haspopup=dialog]:has(.lucide-server)").click()`)
	w.write("Type a folder’s path", "~/project"+webdriver.Enter).sees("project on box")
	w.write("Prompt", `[[tool Write {"file_path":"new.txt","content":"x"}]]`).audited("machine-compare-new").click("Start")
	w.sees("Claude Code on box").click("Pick entry 2").sees("into main on box?").audited("machine-compare-pick")
	w.click("Merge").sees("On box: Merged 1 file into main.")
	far.fileIs("new.txt", "x")

	w.click("Machines").click("More for box").click("Trusted folders and rules…").sees(far.Dir).audited("machine-permissions")
	versions, _ := filepath.Glob(filepath.Join(far.Home, ".local/lib/paddock/versions/*"))
	require.NoError(t, os.Rename(versions[0], filepath.Join(filepath.Dir(versions[0]), "0.1.0-x86_64")))
	w.restart(syscall.SIGTERM).withAxe().sees("Needs an update").audited("machine-outdated")
	w.click("Update…").sees("Update Paddock on box").click("Update").sees("Connected")
	w.click("Remove box").click("Remove").sees("No other machines yet")
	w.click("Greet in French").sees("It greets in French now.", "box is not among your machines").audited("machine-removed")
}

func TestRunsOnAnotherMachineNotifyAndAreLeftOrStopped(t *testing.T) {
	built.ReleaseOnly(t)
	const question = "A run is still going"
	w := onADesktop(t)
	shown := w.serveNotifications(t)
	far, _ := w.offers(t, machine.Bare(t))
	w.open().click("Machines").click("Add a machine").click("box").click("Install and add").sees("Connected")
	w.click("New chat").click("Agent:").click("Shell").choosesFolder("box:~/project").sees("project on box")
	w.say("echo $((7 * 7)); until [ -e go ]; do sleep 0.1; done; echo $((8 * 8))").sees("49").close().find(question)
	w.screenshot("machine-quit").answers(question, "Tab", "Tab", "Return").ends()

	w.open().sees("49").shows(`[aria-label="Stop"]`).click("Doctor").sees("Check again")
	far.Files(t, map[string]string{"project/go": ""})
	w.until("a notification", func() bool { return len(shown) > 0 })
	require.Contains(t, <-shown, "Paddock: box: Shell has finished")

	w.click("echo $((7").sees("64").idle().say("echo $((9 * 9)); sleep 600").sees("81")
	w.close().answers(question, "Tab", "Return").ends()
	require.Contains(t, far.Run(t, "history", "list", "--json"), `"cancelled"`)
}
