package store

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheBestHitsComeFirst(t *testing.T) {
	h := newHome(t)
	filler := strings.Repeat("and so on ", 300)
	lines := h.prompt("Hello") + h.prompt("The cache key is wrong") + h.answer("The cache key is wrong") +
		h.answer("The key of the cache is wrong") + h.answer("The monkey cached it") +
		h.answer("monkey cached "+filler)
	h.put(claudeFile("s"), lines)
	h.sync()

	var order []string
	for _, hit := range h.find(Search{Text: "cache key", ByRelevance: true}) {
		order = append(order, hit.MessageID)
	}
	require.Equal(t, []string{"1.2", "1.3", "1.4", "1.5", "1.6"}, order, "the reverse of the newest first")
	found := must(h.Search(t.Context(), Search{Text: "cache key", ByRelevance: true, Filter: Filter{Limit: 1}}))
	require.True(t, found.More)
	require.Equal(t, "1.2", found.Hits[0].MessageID, "the limit cuts after the ranking")
}

func TestTheBestHitIsFoundHoweverManyNewerOnesThereAre(t *testing.T) {
	h := newHome(t)
	var lines strings.Builder
	lines.WriteString(h.prompt("Hello") + h.prompt("quince"))
	for range 2*finalists + 2000 {
		lines.WriteString(h.answer("some quinces"))
	}
	h.put(claudeFile("s"), lines.String())
	h.sync()
	found := must(h.Search(t.Context(), Search{Text: "quince", ByRelevance: true, Filter: Filter{Limit: 2}}))
	require.Equal(t, "quince", found.Hits[0].Snippet)
	require.True(t, found.More)
}

func TestALimitForEachSessionEqualsCuttingAllHits(t *testing.T) {
	r, h := rand.New(rand.NewPCG(3, 4)), newHome(t)
	files := make([]string, 8)
	for range 300 {
		files[r.IntN(1+r.IntN(len(files)))] += h.answer("quince " + strings.Repeat("x", r.IntN(20_000)))
	}
	for i, content := range files {
		h.put(claudeFile(fmt.Sprint(i)), content)
	}
	h.sync()
	for range 12 {
		search := Search{Text: "quince", ByRelevance: r.IntN(2) == 0}
		all := h.find(search)
		search.PerSession, search.Limit = 1+r.IntN(4), 1+r.IntN(30)
		var want, got []string
		counts := map[string]int{}
		for _, hit := range all {
			counts[hit.SessionID]++
			if counts[hit.SessionID] <= search.PerSession && len(want) < search.Limit {
				want = append(want, hit.MessageID)
			}
		}
		found := must(h.Search(t.Context(), search))
		flagged := map[string]bool{}
		for _, hit := range found.Hits {
			got = append(got, hit.MessageID)
			flagged[hit.SessionID] = hit.MoreInSession
		}
		require.Equal(t, want, got, "%+v", search)
		for id, count := range counts {
			require.True(t, found.More || flagged[id] == (count > search.PerSession), "%+v", search)
		}
	}
}

func (h *home) toolCall(tool string, failed bool) string {
	id := fmt.Sprint("call", h.clock.UnixNano())
	output := strings.Repeat("x", 70_000) // So that it lies in another block than its call.
	return h.line("assistant", object{"content": []object{{"type": "tool_use", "id": id, "name": tool, "input": object{}}}}) +
		h.line("user", object{"content": []object{{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}}})
}

func TestAForkIsSearchedWholeAndItsToolsCountOnce(t *testing.T) {
	h := newHome(t)
	start := h.prompt("Plant a quince") + h.toolCall("Bash", true) + h.toolCall("Read", false)
	h.put(claudeFile("parent"), start)
	h.sync()
	forked := h.clock
	h.put(claudeFile("fork"), start+h.prompt("Water the quince")+h.toolCall("Read", false)+h.toolCall("Bash", false))
	h.sync()

	hits := h.find(Search{Text: "QUINCE", Session: "claude:fork"})
	require.Len(t, hits, 2)
	require.Equal(t, "Plant a quince", hits[0].Snippet)
	want := []ToolUse{{Tool: "Bash", Calls: 2, Failures: 1}, {Tool: "Read", Calls: 2}}
	require.Equal(t, want, must(h.ToolUses(t.Context(), Filter{})))
	want = []ToolUse{{Tool: "Bash", Calls: 1}, {Tool: "Read", Calls: 1}}
	require.Equal(t, want, must(h.ToolUses(t.Context(), Filter{Since: forked})))
}
