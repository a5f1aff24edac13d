//go:build linux

package window

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/webdriver"
)

// The other journeys go deep into one screen each. This one crosses them all, on one
// home that starts empty.
func TestADemandingUsersDay(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	w.StartKeyring(t)
	w.open().sees("Welcome to Paddock")

	// Agents are installed, one of them badly.
	require.NoError(t, w.InstallAgents())
	codex := filepath.Join(w.Bin, "codex")
	pinned, _ := os.Readlink(codex)
	w.only("claude", "codex", "opencode").Program(t, "codex", "echo 'native binary not installed' >&2; exit 126")
	w.click("Check again").sees("native binary not installed", "Needs attention")
	w.Program(t, "codex", `exec `+pinned+` "$@"`)
	w.click("Check again").holds(`document.querySelector("section[aria-label=Codex]")?.innerText.includes("Ready")`)

	// Three of them wait for approval at once.
	prompts := []string{"[[sh touch Claude]]", "[[escalate touch Codex]]", "[[sh touch opencode]]"}
	w.Run(t, "trust", "add", ".")
	for i, agent := range []string{"Claude Code", "Codex", "opencode"} {
		w.click("New chat").click("Agent:").click(agent).sees(agent + " in project").say(prompts[i]).sees("Allow once")
	}
	w.holds(`document.querySelectorAll('nav [aria-label="Waiting for you"]').length === 3`).screenshot("three-agents")
	for i, prompt := range prompts {
		w.script(`[...document.querySelectorAll('nav [aria-label="Waiting for you"]')][0].closest("button").click()`)
		w.holds(`document.querySelector("[role=log]")?.innerText.includes("` + prompt + `")`).click("Allow once").sees("Tool finished.").idle()
		w.holds(fmt.Sprint(`document.querySelectorAll('nav [aria-label="Waiting for you"]').length === `, 2-i))
		require.FileExists(t, filepath.Join(w.Dir, strings.TrimSuffix(strings.Fields(prompt)[2], "]]")))
	}

	// Last month's session is found, and Codex takes it over.
	s := &scribe{time.Now().AddDate(0, 0, -35)}
	w.Files(t, map[string]string{transcriptFile: s.line("user", "Why does checkout time out?") + s.tool("Bash", fields{"command": "rg ETIMEDOUT logs"}, "连接池已满")})
	w.click("History").sees("4 sessions").write("Search", "连接").sees("池已满").write("Search", escapeKey+`"rg etimedout"`).sees("ETIMEDOUT logs")
	w.click("Why does checkout").click("Hand over").holds(`document.querySelector("[aria-label=Digest]")?.value.includes("checkout")`)
	w.write("Instruction", " [[say taken over]]")
	w.click("Folder").write("Type a folder’s path", w.Dir+webdriver.Enter).click("Send to Codex").holds(`document.querySelector(".markdown")?.textContent === "taken over"`).idle()

	// A service becomes an agent, with a transform on its answers.
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"response": "quiet"}`) }))
	defer service.Close()
	w.click("Transforms").click("New transform").click("code-only").codes(`const run = ({ output }) => ({ output: output.toUpperCase() })`).sees("MAKE TEST").click("Save").sees("Saved")
	w.click("Agents").click("New agent").click("ollama-generate").fill("url", service.URL).fill("More", `{"model_id": "tiny"}`).fill("output_transform", "code-only")
	w.click("Save").sees("HTTP service · tiny").click("Chat").say("Speak up").sees("QUIET")

	// Claude Code calls an API with a key that it never sees.
	stable := w.StartStable()
	defer stable.Close()
	w.click("Keys").click("Add a key").write("Name", "YARD").write("Value", machine.StableKey).click("Store").sees("In the keyring")
	w.click("APIs").click("Import an API").write("File or URL", stable.Document).click("submit").sees("8 tools")
	w.fill("name", "stable").fill("base_url", stable.URL).picks("A key in a header").fill("key", "YARD").sees("YARD to ").click("Save").sees("Stable · 8 tools")
	w.click("New chat").click("Agent:").click("Claude Code").click("Attached APIs").click("stable").say("[[tool mcp__paddock__horses_list {}]]").sees("Tool finished.").idle()
	require.Equal(t, []string{"GET /horses"}, stable.Requests())
	require.Contains(t, w.LastRequest(t), "Bucephalus")
	require.NotContains(t, w.LastRequest(t), machine.StableKey)

	// The window and the command agree on the bill.
	type tokens struct{ InputTokens, CacheTokens, OutputTokens int }
	bill := machine.Decode[struct{ Total tokens }](t, w.Run(t, "usage", "--since", "7d", "--json"))
	require.Positive(t, bill.Total.OutputTokens)
	w.click("Usage").sees("Claude Code", "Codex", "opencode", "$0.").screenshot("day-usage")
	w.holds(fmt.Sprintf(`document.querySelector("dd[title]")?.title.replaceAll(",", "") === "%d"`, bill.Total.InputTokens+bill.Total.CacheTokens+bill.Total.OutputTokens))
}
