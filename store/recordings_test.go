package store

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/sources"
	"github.com/paddock-app/paddock/runtimes/transcript/transcripttest"
)

// sideCalls has the tokens that only an agent's running total tells of.
var sideCalls = map[string]int64{
	"claude:863a31ef-31e1-44d1-892b-7f992bf29491": 2 * (100 + 50 + 20 + 10), // Its compaction made two.
}

func TestEverySourcesRecordingsAreImportedWhole(t *testing.T) {
	for _, agent := range sources.All() {
		dir := filepath.Join("..", "runtimes", "sources", "testdata", agent.ID)
		for _, recording := range transcripttest.Recordings(t, dir) {
			h := homeAt(t, recording.Unpack(t).Projects[0])
			h.from.Projects = []string{h.dir}
			h.sync()
			require.Len(t, h.list(), len(recording.Want), recording.Dir)
			for nativeID, want := range recording.Want {
				id := agent.ID + ":" + nativeID
				said := map[runtimes.Role][]string{}
				for _, m := range must(h.Conversation(t.Context(), id)) {
					if !m.Inherited && m.Subagent == "" {
						said[m.Role] = append(said[m.Role], m.Text)
					}
				}
				require.Equal(t, want.Prompts, said[runtimes.RoleUser], id)
				require.Equal(t, want.Answers, said[runtimes.RoleAssistant], id)
				tokens := want.Tokens.Input + want.Tokens.CacheRead + want.Tokens.CacheWrite + want.Tokens.Output
				require.Equal(t, tokens+sideCalls[id], h.usageOf(id).Tokens(), id)
			}
		}
	}
}
