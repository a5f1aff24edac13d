package store

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func (h *home) putVibe(minute, tokens int) {
	const dir = ".vibe/logs/session/session_20260301_120000_11111111/"
	h.put(dir+"messages.jsonl", `{"role":"user","content":"Hi","message_id":"m1"}`+"\n")
	h.put(dir+"meta.json", fmt.Sprintf(`{"session_id":"11111111-01","start_time":"2026-03-01T12:00:00Z",
		"end_time":"2026-03-01T12:%02d:00Z","stats":{"session_prompt_tokens":%d}}`, minute, tokens))
}

func TestVibesTotalsAddUpOverResumes(t *testing.T) {
	h := newHome(t)
	for _, step := range []struct{ minute, total, want int }{
		{1, 60, 60},
		{2, 100, 100},
		{3, 20, 120}, // Resumed.
		{3, 20, 120},
		{4, 150, 250},
		{2, 100, 250}, // An old version is back.
		{1, 60, 250},
		{3, 20, 250},
		{5, 0, 250},
		{6, 5, 255},
	} {
		h.putVibe(step.minute, step.total)
		h.sync()
		require.EqualValues(t, step.want, h.spent().Tokens(), step)
	}
}

func TestACopyFromBeforeVibesResumeAddsItsTotalOnce(t *testing.T) {
	h := newHome(t)
	h.putVibe(9, 20)
	h.addHome().putVibe(2, 100)
	h.addHome().putVibe(1, 60)
	h.sync()
	require.EqualValues(t, 120, h.spent().Tokens())
}
