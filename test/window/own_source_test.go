//go:build linux

package window

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestASourceOfTheUsersOwnIsPreviewedAndAdded(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	require.NoError(t, w.Write(".mytool/2026/chat.jsonl", `{"role":"user","content":"Count the lines","cwd":"/work/shop"}
{"role":"assistant","content":"I will ask wc.","tool_calls":[{"id":"c","function":{"name":"bash","arguments":"{\"command\":\"wc -l notes.txt\"}"}}]}
{"role":"tool","tool_call_id":"c","content":"3 notes.txt"}
{"role":"assistant","content":"There are three."}
`))
	w.open().click("Transforms").click("New transform").click("history-source").sees("Name the files")
	w.write("Files", "~/.mytool/**/*.json").sees("No file matches")
	w.write("Files", "l").sees("wc -l notes.txt", "/work/shop · 5 messages · tokens unknown")
	w.write("Name", "mytool").click("Save").sees("will be in History as “mytool”")
	w.click("Add source").sees("History reads these files").screenshot("own-source")
	w.click("History").sees("Count the lines")
	w.click("Usage").sees("tokens are unknown: 1 session of mytool").screenshot("own-source-usage")
	w.click("History").click("Sources").sees("~/.mytool/**/*.jsonl").screenshot("own-source-list")
	w.click("Remove mytool").sees("Paddock still keeps 1 session from mytool")
}
