package store

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func aiderHome(t *testing.T, chats ...string) *home {
	h, text := newHome(t), ""
	h.from.Projects = []string{h.dir}
	for i, chat := range chats {
		text += fmt.Sprintf("\n# aider chat started at 2026-03-01 %02d:00:00\n\n%s\n", i, chat)
	}
	h.put(".aider.chat.history.md", text)
	h.sync()
	return h
}

func TestAidersOwnCommandsAreNoPrompts(t *testing.T) {
	h := aiderHome(t, strings.Join([]string{
		"#### /add total.sh  ", "#### Fix the total  ", "#### A heading\nDone.", "> Applied edit to total.sh  ",
		"#### /ask Why?  ", "####  Why?  ", "It began at 1.",
	}, "\n\n"), "> Aider v0.48.0  \n\n#### /exit  ")
	require.Len(t, h.list(), 1)
	require.Equal(t, "Fix the total", h.list()[0].Title)
	require.Equal(t, []string{
		"system: /add total.sh", "user: Fix the total", "assistant: #### A heading\nDone.", "tool: total.sh",
		"tool: Applied edit to total.sh", "user: /ask Why?", "assistant: It began at 1.",
	}, h.said(h.list()[0].ID))
	covered, err := h.Coverage(t.Context())
	require.NoError(t, err)
	require.Zero(t, covered[0].UnreadableFiles)
}

func TestEveryFormOfAidersUsageLineIsCounted(t *testing.T) {
	for _, line := range []string{
		"Tokens: 2.0k sent, 50 received. Cost: $0.25 message, $1.00 session.",
		"Tokens: 2,000 sent, 50 received. Cost: $0.25 request, $1.00 session.",
		"Tokens: 2,000 sent, 1,500 cached, 50 received. Cost: $0.25 message, $1.00 session, cache costs not included.",
		"Tokens: 2.0k sent, 1.0k cache write, 500 cache hit, 50 received.  \n> Cost: $0.25 message, $1.00 session.",
		"2000 prompt tokens, 50 completion tokens, $0.250000 cost",
	} {
		spent := aiderHome(t, "#### Go  \n\nDone\n\n> "+line+"  ").spent()
		require.EqualValues(t, 2050, spent.Tokens(), line)
		require.InDelta(t, 0.25, *spent.CostUSD, 1e-9, line)
	}
}
