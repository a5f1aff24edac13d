//go:build linux

package window

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

// presses sends keys as a keyboard does, to whatever has the focus.
func (w *window) presses(keys ...string) *window {
	w.xdotool(append([]string{"windowfocus", "--sync", w.showingPages(), "key"}, keys...)...)
	return w
}

func (w *window) types(text string) *window {
	w.xdotool("type", text)
	return w
}

func TestTheKeyboardReachesEverything(t *testing.T) {
	w := newNativeWindow(t, machine.Bare(t))
	w.Run(t, "run", "bash", "echo an older session")
	const inPalette = "input[role=combobox]:focus"
	w.open().sees("New chat").presses("ctrl+k").shows(inPalette).types("with SHELL").sees("Chat with Shell").presses("Return")
	w.shows(`[aria-label="Message"]:focus`).types("echo $((6 * 7))").shows(`[aria-label="Send"]:enabled`)
	w.script(`document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", isComposing: true, bubbles: true }))`)
	w.holds(`document.activeElement.value === "echo $((6 * 7))"`).presses("Return").sees("42").idle()
	w.presses("ctrl+k").shows(inPalette).types("older").sees("an older").presses("Return").holds(`document.querySelector("h1").innerText.includes("older")`)

	w.presses("ctrl+k").shows(inPalette).types("proj").presses("Return").click("New project").shows("input:focus").types("Half written")
	w.presses("ctrl+comma").sees("Discard your changes?").presses("Escape").lacks("[role=dialog]").holds(`document.querySelector("form input").value === "Half written"`)
	w.presses("ctrl+comma").sees("Discard your changes?").presses("Tab", "Return").sees("Trusted folders")
}

func TestSettingsAreSharedWithTheCommand(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	w.Run(t, "trust", "add", ".")
	w.open().click("Settings").sees("~/project").fill("timeout", "soon\ue007").sees("Not saved").fill("timeout", "30m\ue007").sees("Saved.")
	w.picks("Hand over to Codex").sees("that agent continues").screenshot("settings")
	require.Equal(t, "codex\n", w.Run(t, "config", "get", "on_limit"))
	w.picks("Plan").sees("Only reads and plans").click("Remove ~/project").click("Remove").sees("None yet")
	require.Equal(t, "30m\nplan\n[]\n", w.Run(t, "config", "get", "timeout")+w.Run(t, "config", "get", "permission_mode")+w.Run(t, "trust", "list", "--json"))
}
