package history

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/store"
	"github.com/paddock-app/paddock/store/usage"
)

func TestTokensThatASourceLacksAreUnknown(t *testing.T) {
	h := newTestHome(t)
	h.add(".kiro/sessions/cli/k1.jsonl",
		`{"kind":"Prompt","data":{"message_id":"m","content":[{"kind":"text","data":"Hi"}],"meta":{"timestamp":1798200000}}}`+"\n")
	h.add(".claude/projects/p/c1.jsonl",
		`{"type":"user","uuid":"u","timestamp":"2026-12-25T12:00:00Z","message":{"role":"user","content":"Never answered"}}`+"\n")
	_, err := h.Import(t.Context(), nil)
	require.NoError(t, err)

	for id, unknown := range map[string]bool{"kiro:k1": true, "claude:c1": false} {
		session, err := h.Find(t.Context(), id)
		require.NoError(t, err)
		require.Equal(t, unknown, session.TokensUnknown, id)
	}
	report, err := h.Usage(t.Context(), store.Filter{}, usage.ByRuntime)
	require.NoError(t, err)
	require.Empty(t, report.Rows)
	require.Equal(t, []usage.Unknown{{Runtime: "kiro", Sessions: 1}}, report.Unknown)

	overview, err := h.Overview(t.Context(), store.Filter{Runtime: "claude"})
	require.NoError(t, err)
	require.Empty(t, overview.Unknown)
}
