//go:build linux

package window

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

var setupScreens = []string{"Agents", "Projects", "Transforms", "APIs", "Keys", "Machines", "Settings"}

// unfoldFor shows the set-up screens in the sidebar, if the name is one of them.
func (w *window) unfoldFor(name string) {
	if slices.Contains(setupScreens, name) {
		_ = w.page.Script(nil, `[...document.querySelectorAll("nav [aria-expanded=false]")]
			.find((button) => button.innerText.trim() === "Set up")?.click()`)
	}
}

// continues opens the chat of a session that only History lists, such as one of "paddock run".
func (w *window) continues(title string) *window {
	w.Helper()
	return w.click("History").sees(title).click(title).click("Continue")
}

func (w *window) titled(title string) *window {
	w.Helper()
	return w.holds(fmt.Sprintf(`document.querySelector("h1")?.innerText.startsWith(%q)`, title))
}

// lists waits until a section of the sidebar has sessions whose titles start so, in this order.
func (w *window) lists(section string, titles ...string) *window {
	w.Helper()
	rows := fmt.Sprintf(`document.querySelectorAll('nav section[aria-label=%q] li')`, section)
	w.holds(fmt.Sprint(rows, ".length === ", len(titles)))
	for i, title := range titles {
		w.holds(fmt.Sprintf(`%s[%d]?.innerText.trim().startsWith(%q)`, rows, i, title))
	}
	return w
}

// starts begins a chat without opening it.
func (w *window) starts(runtime, dir, prompt string) {
	w.Helper()
	w.script(`window.started = false;
		const [runtime, dir, text] = arguments;
		go.desktop.Window.Call("send", JSON.stringify({ settings: { runtime, dir }, text })).then(() => (started = true))`,
		runtime, dir, prompt).holds("started")
}

func TestTheSidebarPutsWhatNeedsYouFirst(t *testing.T) {
	w := newNativeWindow(t, machine.New(t))
	setDark := w.startPortal(false)
	blog := filepath.Join(w.Home, "blog")
	require.NoError(t, os.Mkdir(blog, 0o700))
	w.Run(t, "trust", "add", ".")
	w.writeCheckoutSession()
	w.open().resize(900, 600).click("New chat").withAxe()
	var older []string
	for n := range 6 {
		older = slices.Insert(older, 0, fmt.Sprint("echo Step ", n, " of the migration"))
		w.starts("bash", w.Dir, older[0])
		w.lists("Running")
	}
	w.starts("bash", blog, "echo Check the links; exit 1")
	w.starts("claude", w.Dir, "Add a basket [[sh touch basket]]")
	w.starts("claude", blog, "Publish the draft [[sh touch post]]")
	const build = "echo Build the site; until [ -e go ]; do sleep 0.1; done"
	w.starts("bash", blog, build)
	w.lists("Needs you", "Add a basket", "Publish the draft").lists("Running", build).find(`\(2\) Paddock`)
	for n := range 3 {
		w.Run(t, "run", "bash", fmt.Sprint("echo scripted ", n))
	}
	w.Background(t, program, "run", "bash", "--cwd", blog, "until [ -e go ]; do sleep 0.1; done")
	w.click("History").sees("echo scripted 2", "1 script or comparison run").lists("Running", build)
	w.holds(`!document.querySelector("nav").innerText.includes("echo scripted")`)
	w.lists("project", older...) // What is unread is never behind "Show more".

	w.click(older[5]).titled(older[5]).click(older[0]).titled(older[0]).lists("project", older[:5]...).sees("Show 1 more")
	w.holds(`document.querySelectorAll('nav [aria-label="project"] [aria-label="Unread"]').length === 4`)
	w.presses("ctrl+j").titled("Add a basket").sees("Allow once").audited("sidebar-light")
	setDark(true)
	w.presses("ctrl+j").titled("Publish the draft").click("Set up").audited("sidebar-dark")
	w.presses("ctrl+j").titled("Add a basket").click("Allow once").sees("Tool finished.").idle().find(`\(1\) Paddock`)
	w.resize(1180, 780).screenshot("sidebar-large")
	w.presses("ctrl+j").titled("Publish the draft").click("Allow once").sees("Tool finished.").idle().find("Paddock")
	require.NoError(t, os.WriteFile(filepath.Join(blog, "go"), nil, 0o600))
	w.lists("blog", build, "Publish the draft", "echo Check the links")
	w.shows(`nav [aria-label="blog"] li:first-child [aria-label="Unread"]`)

	const archive = `document.querySelector('nav [aria-label="blog"] li:last-child [aria-label="Archive"]').click()`
	w.script(archive).lists("blog", build, "Publish the draft").screenshot("sidebar-archived")
	w.script(`document.querySelector("nav [role=status] button").click()`)
	w.lists("blog", build, "Publish the draft", "echo Check the links")
	w.script(archive).lists("blog", build, "Publish the draft")
	w.restart(syscall.SIGTERM).titled("Publish the draft").lists("blog", build, "Publish the draft")
	w.shows(`nav [aria-label="blog"] li:first-child [aria-label="Unread"]`)
	w.click("History").click("echo Check the links").click("More").click("Unarchive")
	w.lists("blog", build, "Publish the draft", "echo Check the links")
	w.click("Start a chat in blog").sees(" in blog")
}

func TestTheFormSavesAReviewer(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	w.open().click("Agents").click("New agent").click("Claude Code").fill("name", "reviewer")
	w.fill("system_prompt", "Review the diff.").fill("allowed_tools", "Bash(git diff").picks("Plan").picks("high")
	w.click("Save").sees("is not a rule").fill("allowed_tools", "Bash(git diff *)")
	w.sees("It is allowed, without asking: Bash(git diff *)").screenshot("agent-reviewer")
	w.click("Save").sees("Claude Code · Plan · 1 rule")
	const want = "system_prompt: Review the diff.\neffort: high\npermission_mode: plan\nallowed_tools:\n  - Bash(git diff *)"
	require.Contains(t, w.Run(t, "agents", "show", "reviewer"), want)
}
