//go:build linux

package window

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

const loading = `main :is([aria-label="Loading"], [aria-label="Checking"])`

// audited fails for what axe finds serious, and for whatever is wider than the screen.
func (w *window) audited(name string) *window {
	w.Helper()
	if !strings.Contains(name, "loading") {
		w.lacks(loading)
	}
	w.screenshot(name)
	w.script(`window.faults = null; axe.run({ resultTypes: ["violations"] }).then(({ violations }) => {
		window.faults = violations.filter((v) => ["serious", "critical"].includes(v.impact))
			.map((v) => v.id + ": " + v.nodes.slice(0, 3).map((n) => n.html.slice(0, 200) + (n.any[0]?.message ?? "")).join(" | "));
		for (const e of document.querySelectorAll("main, main > *, main form > *, [role=dialog]"))
			if (e.scrollWidth > e.clientWidth + 1) faults.push("too wide: " + e.className);
	})`).holds("window.faults")
	var faults []string
	require.NoError(w, w.page.Script(&faults, "return faults"))
	assert.Empty(w, faults, name)
	return w
}

// withAxe loads what audited needs, until the page is reloaded.
func (w *window) withAxe() *window {
	axe, err := os.ReadFile(filepath.Join(machine.Checkout(), "frontend", "node_modules", "axe-core", "axe.min.js"))
	require.NoError(w, err)
	return w.sees("New chat").script(string(axe))
}

// everyScreen audits each place in the sidebar. All but New chat and Machines, which need no
// call, must show what the selectors match.
func (w *window) everyScreen(state string, selectors ...string) {
	w.withAxe()
	for _, place := range append([]string{"Doctor", "New chat", "History", "Usage"}, setupScreens...) {
		w.unfoldFor(place)
		w.holds(fmt.Sprintf(`[...document.querySelectorAll("nav button")]
			.filter((b) => (b.ariaLabel ?? b.innerText.trim()) === %q).map((b) => b.click()).length`, place))
		w.holds(fmt.Sprintf(`document.querySelector("h1")?.innerText === %q`, place))
		for _, selector := range selectors {
			if place != "New chat" && place != "Machines" {
				w.shows(selector)
			}
		}
		w.audited("screen-" + state + "-" + strings.ReplaceAll(strings.ToLower(place), " ", "-"))
	}
}

func (w *window) resize(width, height int) *window {
	w.xdotool("windowsize", w.main(), fmt.Sprint(width), fmt.Sprint(height), "windowmove", w.main(), "0", "0")
	return w.holds(fmt.Sprint("innerWidth === ", width))
}

func TestEveryScreenIsAccessibleAndFits(t *testing.T) {
	w := newNativeWindow(t, machine.Bare(t), "1920x1080")
	stable := w.StartStable()
	defer stable.Close()
	setDark := w.startPortal(false)
	w.open().resize(900, 600).everyScreen("empty")

	const long = "Überlange Bezeichnung 很长的名字 that goes on and on and on"
	folder := filepath.Join(w.Home, strings.Repeat("a-folder-with-a-long-name-", 6), "<b>é 项目")
	require.NoError(t, os.MkdirAll(folder, 0o755))
	for _, args := range [][]string{
		{"agents", "add", long, "--template", "ollama", "--model", strings.Repeat("model-", 30), "--config", `{"base_url":"` + w.Model.URL + `/v1"}`},
		{"projects", "add", long, folder},
		{"trust", "add", folder},
		{"transforms", "add", long, "--example", "mask-contacts"},
		{"apis", "add", long, stable.Document, "--base-url", stable.URL, "--auth", machine.StableAuth},
		{"run", long, "--cwd", folder, "--api", long, strings.Repeat("Unbroken", 40) + " <script> مرحبا 🌍 [[tool horses_list {}]]"},
	} {
		w.Run(t, args...)
	}
	w.Try(t, "run", "bash", "echo 失败 >&2; exit 3")
	inner := func(state string) {
		w.continues("Unbroken").sees("Tool finished").audited("screen-" + state + "-session")
		w.click("Agents").click("Edit").sees("Base URL").audited("screen-" + state + "-agent")
		w.click("Projects").click("Edit").sees("Env variables").audited("screen-" + state + "-project")
		w.click("Transforms").click("Open " + long).shows(".cm-content").audited("screen-" + state + "-transform").click("Close")
		w.click("APIs").click("Open " + long).sees("8 tools").audited("screen-" + state + "-api")
		w.click("Try POST /horses").sees("foals").audited("screen-" + state + "-tool").click("Close")
		w.click("Commands (Ctrl+K)").sees("Recent sessions").audited("screen-" + state + "-palette").presses("Escape").lacks("[role=dialog]")
	}
	w.reload().everyScreen("full")
	inner("full")
	setDark(true)
	w.resize(1920, 1080).everyScreen("dark")
	inner("dark")
}

func TestEveryScreenSaysThatItIsLoadingOrHasFailed(t *testing.T) {
	w := newNativeWindow(t, machine.Bare(t), "900x600")
	w.writeCheckoutSession()
	w.open().resize(900, 600).sees("Why does checkout").starts("bash", w.Dir, "echo Ran here")
	for state, calls := range map[string]struct{ answer, shown string }{
		"loading": {`new Promise(() => {})`, loading},
		"failing": {`Promise.reject("the disk is full: free some space, and try again")`, "main [role=alert]"},
	} {
		// Settings keeps nothing of what it has read, so every screen then starts afresh.
		w.reload().click("Settings").sees("Every run").reload().sees("Every run", "Ran here")
		w.script(`const real = go.desktop.Window.Call;
			go.desktop.Window.Call = (name, params) => ["remember", "warmSandbox"].includes(name) ? real(name, params) : ` + calls.answer)
		w.everyScreen(state, calls.shown)
		w.click("echo Ran here").shows(calls.shown).audited("screen-" + state + "-chat")
		w.click("Why does checkout").shows(`[aria-label="Back to History"]`).shows(calls.shown).audited("screen-" + state + "-session")
	}
}
