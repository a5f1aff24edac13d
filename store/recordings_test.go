package store

import (
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// recordings returns a folder of real agents' stores, and decodes what they hold.
func recordings(t *testing.T, name string, expected any) string {
	dir, _ := filepath.Abs(filepath.Join("../../shared/data/recordings", name))
	doc, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	if err != nil {
		t.Skip("the recordings are not beside the checkout")
	}
	require.NoError(t, json.Unmarshal(doc, expected))
	return filepath.Join(dir, "native")
}

// unlikeTheStream has the tokens by which a transcript's requests differ from what
// the agent reported live, which is what the recordings expect.
var unlikeTheStream = map[string]int64{
	"codex:01a2ae22-590a-76b1-8487-44b1bca1d120": 200 + 120 + 15, // Its subagent's.
}

func TestRecordedClaudeAndCodex(t *testing.T) {
	type scenario struct {
		ID     string `json:"session_id"`
		Native []string
		Text   string `json:"final_text"`
		Tokens map[string]int64
	}
	var expected struct{ Claude, Codex map[string]scenario }
	h := homeAt(t, recordings(t, "claude-codex", &expected))
	h.sync()
	for runtime, scenarios := range map[string]map[string]scenario{"claude": expected.Claude, "codex": expected.Codex} {
		tokens := map[string]int64{}
		for name, s := range scenarios {
			if len(s.Native) == 0 {
				continue
			}
			id := runtime + ":" + s.ID
			tokens[id] += s.Tokens["input_uncached"] + s.Tokens["cache_read"] + s.Tokens["cache_write"] + s.Tokens["output"]
			require.Contains(t, strings.Join(h.said(id), "\n"), s.Text, name)
		}
		for id, want := range tokens {
			want += unlikeTheStream[id]
			session, err := h.Session(t.Context(), id)
			require.NoError(t, err)
			require.Equal(t, want, h.usageOf(session.ID).Tokens(), id)
		}
	}
}

func TestRecordedGeminiAndOpencode(t *testing.T) {
	var expected struct {
		Native map[string][]struct {
			ID, SessionID, ParentID string
			Prompts, Replies        []string
			Input                   *int64 `json:"tokens_input"`
		}
	}
	dir := recordings(t, "opencode-gemini", &expected)
	for name, sessions := range expected.Native {
		t.Run(name, func(t *testing.T) {
			h := homeAt(t, filepath.Join(dir, name))
			if dump, err := os.ReadFile(filepath.Join(h.dir, ".local/share/opencode/opencode.db.sql")); err == nil {
				h = newHome(t)
				db, _ := sql.Open("sqlite3", h.put(".local/share/opencode/opencode.db", ""))
				_, err := db.Exec(string(dump))
				require.NoError(t, err)
				require.NoError(t, db.Close())
			}
			h.sync()
			for _, want := range sessions {
				if want.ParentID != "" || want.Input == nil && len(want.Prompts) == 0 {
					continue
				}
				session, err := h.Session(t.Context(), want.ID+want.SessionID)
				require.NoError(t, err)
				if want.Input != nil {
					require.Equal(t, *want.Input, h.usageOf(session.ID).InputTokens)
				}
				for _, prompt := range want.Prompts {
					require.Contains(t, h.said(session.ID), "user: "+prompt)
				}
				for _, reply := range want.Replies {
					require.Contains(t, h.said(session.ID), "assistant: "+reply)
				}
			}
		})
	}
}
