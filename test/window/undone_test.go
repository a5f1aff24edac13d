//go:build linux

package window

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestAnUndoneTurnIsLabelledEverywhere(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	var log strings.Builder
	for i, line := range []struct{ parent, role, text string }{
		{"", "user", "Plant a tree"}, {"0", "assistant", "Which kind?"},
		{"1", "user", "A cactus"}, {"2", "assistant", "That is no tree."},
		{"1", "user", "A quince"}, {"4", "assistant", "Planted."},
	} {
		fmt.Fprintf(&log, `{"type":%q,"uuid":"%d","parentUuid":%q,"cwd":%q,"timestamp":"2026-03-01T12:00:0%[2]dZ",`+
			`"message":{"content":%[5]q}}`+"\n", line.role, i, line.parent, w.Dir, line.text)
	}
	w.Files(t, map[string]string{".claude/projects/p/tree.jsonl": log.String()})
	w.Run(t, "history", "sync")
	require.Contains(t, w.Run(t, "history", "show", "tree"), "undone │ > A cactus\nundone │ That is no tree.\n\n> A quince")
	require.Equal(t, 2, strings.Count(w.Run(t, "history", "show", "tree", "--json"), `"undone": true`))
	require.Contains(t, w.Run(t, "history", "export", "tree"), "## Undone · User\n\nA cactus")
	require.NotContains(t, w.Run(t, "history", "digest", "tree"), "cactus")

	w.open().click("History").sees("1 session\n").click("Plant a tree").click("Continue")
	w.sees("Undone: this turn was taken back", "Planted.").screenshot("chat-undone")
	require.Equal(t, 1, strings.Count(w.text(), "Undone:"))
}
