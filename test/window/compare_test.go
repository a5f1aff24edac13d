//go:build linux

package window

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestAComparisonOutlivesTheWindowAndOneEntryIsMerged(t *testing.T) {
	w := newNativeWindow(t, machine.New(t, machine.Story), "1280x800")
	var err error
	w.Dir, err = w.CreateShop()
	require.NoError(t, err)
	setDark := w.startPortal(false)
	w.open().resize(1280, 800).withAxe().click("Compare").sees("Claude Code", "Codex")
	w.click("Add an agent").click("Agent:").shows("[role=menu]").click("Claude Code")
	w.chooseModel(3, "haiku").chooseModel(1, "sonnet").chooseModel(2, machine.ShopCodexModel)
	w.write("Prompt", machine.ShopPrompt).write("Check command", machine.ShopCheck).audited("compare-new")
	w.write("Budget", "5x").click("Start").sees("The budget must be an amount").write("Budget", backspaceKey)
	w.click("Start").sees("Judged by").restart(syscall.SIGKILL).resize(1280, 800).withAxe()
	w.sees("Passed on try 2", "Changed tests", "Every comma is removed now.").lacks(`table .animate-spin`)
	w.sees("Discard all").holds(`!document.querySelector("nav").innerText.includes("Prices")`).audited("compare")
	setDark(true)
	w.audited("compare-dark").resize(900, 600).audited("compare-small")
	w.click("2 files").sees("test.skip").audited("compare-diff")
	w.Files(t, map[string]string{"shop/price.js": "mine\n"})
	w.click("Pick entry 1").sees("Let the agent resolve it").click("Cancel").lacks("[role=dialog]")
	require.NoError(t, w.Command("git", "checkout", "price.js").Run())
	w.click("Pick entry 2").sees("Merge the work of Codex").audited("compare-pick").click("Merge")
	w.sees("Merged 1 file into main").click("Restore entry 1").shows(`[aria-label="Pick entry 1"]`)
	merged, _ := os.ReadFile(filepath.Join(w.Dir, "price.js"))
	require.Contains(t, string(merged), "/[$,]/g")
	setDark(false)
	w.click("All comparisons").sees("3 of 3 passed", "1 trial", "21–100%")
	w.script(`document.querySelector("[aria-label=Scoreboard]").scrollIntoView()`).audited("compare-scoreboard")
	w.click(machine.ShopPrompt).click("Run again").holds(`document.querySelector("[aria-label=Prompt]")?.value.startsWith("Prices")`)
	w.click(machine.ShopPrompt).click("Delete this comparison").sees("Its sessions stay").click("Delete").shows(`[aria-label="New comparison"]`)
	require.JSONEq(t, "[]", w.Run(t, "comparisons", "list", "--json"))
	require.JSONEq(t, "[]", w.Run(t, "worktrees", "list", "--json"))

	if !built.ForRelease() {
		return
	}
	// A past turn is replayed, and its request is answered here.
	w.script(`document.querySelector("[aria-label=Agents]").scrollIntoView({ block: "center" })`)
	w.click("Remove agent 3").click("Remove agent 2")
	w.Run(t, "run", "claude", "--detach", "--on-permission", "deny", "--name", "An old turn", "[[sh git tag v1]]")
	w.click("An old turn").click("Replay with…").sees("Replay a turn").audited("compare-replay").click("Start")
	w.sees("A replay in shop", "Waiting for you", "Allow Bash?").audited("compare-request")
	w.click("Deny").sees("Passed")
}

// chooseModel opens the picker again if a menu that was still closing has taken the focus from it.
func (w *window) chooseModel(row int, model string) *window {
	w.Helper()
	w.until("the model "+model, func() (chosen bool) {
		_ = w.page.Script(&chosen, `const [row, model] = arguments;
			const names = (e) => e.innerText.toLowerCase().includes(model);
			const picker = document.querySelectorAll("[aria-label=Agents] li")[row - 1].querySelectorAll("button")[1];
			if (document.querySelector("[role=menu]")) return false;
			if (names(picker)) return true;
			if (picker.ariaExpanded !== "true") picker.click();
			else [...document.querySelectorAll("[role=dialog] button")].find(names)?.click();
			return false`, row, model)
		return chosen
	})
	return w.lacks("[role=dialog]")
}
