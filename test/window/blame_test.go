//go:build linux

package window

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/webdriver"
)

func TestAFileLeadsToItsTurnsAndBack(t *testing.T) {
	w := newWindow(t, machine.New(t, machine.Story))
	var log strings.Builder
	write := machine.Object{"file_path": filepath.Join(w.Dir, "total.sh"), "content": machine.StoryText}
	for i, content := range []any{
		"Which shell is this?", "It is sh.", "Write a <b>script</b> that adds up its arguments, and prints the sum",
		[]machine.Object{{"type": "tool_use", "id": "w", "name": "Write", "input": write}},
		[]machine.Object{{"type": "tool_result", "tool_use_id": "w", "content": "Written."}},
	} {
		line, _ := json.Marshal(machine.Object{
			"type": []string{"user", "assistant"}[i%2], "uuid": fmt.Sprint(i), "cwd": w.Dir,
			"timestamp": fmt.Sprintf("2026-03-01T12:00:0%dZ", i), "message": machine.Object{"content": content},
		})
		log.WriteString(string(line) + "\n")
	}
	w.Files(t, map[string]string{".claude/projects/p/sum.jsonl": log.String(), machine.StoryFile: machine.StoryText})
	w.Run(t, "run", "claude", "--on-permission", "allow", machine.StoryFix)
	w.Run(t, "history", "sync")
	fixed := strings.Replace(machine.StoryText, "sum=1", "sum=0", 1)
	w.Files(t, map[string]string{machine.StoryFile: fixed + "# Checked by hand.\n"})

	w.open().click("History").sees("2 sessions").click("Blame a file").sees("total.sh").screenshot("blame-open")
	w.write("text", "tot"+webdriver.Enter).sees("Changed in 2 sessions", "≈ Write a <b>script</b>", "Checked by hand").screenshot("blame")
	w.script(`document.querySelector("[aria-label=Lines] [data-index='2'] button").click()`)
	w.shows("[role=log] [aria-current]").holds(`document.querySelector("[role=log] [aria-current]").innerText.includes("adds up")`)
	w.click("Back to the file").sees("Changed in 2 sessions")
	w.script(`document.querySelector("[aria-label=Lines] [data-index='1'] button").click()`)
	w.sees("The sum starts at 1.").click("1 file").sees("Changed in this session").screenshot("blame-session-files")
	w.script(`document.querySelector("[role=menuitem]").click()`)
	w.sees("Changed in 2 sessions").screenshot("blame-of-session")
	w.click("Back to the session").click("Continue")

	const label = "Let the agent read this project’s history"
	w.click(label).shows("[role=switch][aria-checked=true]")
	w.say(`[[tool mcp__paddock__history_blame {"file":"total.sh"}]]`).sees("Tool finished.").idle().screenshot("chat-history")
	require.Contains(t, w.LastRequest(t), "adds up its arguments")
	w.reload().shows("[role=switch][aria-checked=true]").click(label).shows("[role=switch][aria-checked=false]")
	w.say("[[say No tools now.]]").until("the answer", func() bool { return strings.Contains(w.LastRequest(t), "No tools now") })
	require.NotContains(t, w.LastRequest(t), "Search the earlier sessions")
}
