package store

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

func TestEarlierHasImportedMessagesImagesAndToolCalls(t *testing.T) {
	h := newHome(t)
	h.put(claudeFile("s"), h.prompt("imported")+h.answer("yes"))
	h.sync()
	run := func(id, prompt string, images []runtimes.Image, bodies ...runtimes.Body) []runtimes.Message {
		time.Sleep(2 * time.Millisecond) // A fork inherits by time.
		log, err := h.Begin(t.Context(), runtimes.RunStart{SessionID: id, RuntimeID: "claude", Input: runtimes.Input{Text: prompt, Images: images}})
		require.NoError(t, err)
		for _, body := range bodies {
			log.Record(runtimes.Event{Body: body})
		}
		earlier, err := log.Earlier(t.Context())
		require.NoError(t, err)
		require.NoError(t, log.Close())
		return earlier
	}
	images := []runtimes.Image{{MediaType: "image/png", Data: []byte{1}}}
	imported := []runtimes.Message{{Role: runtimes.RoleUser, Text: "imported"}, {Role: runtimes.RoleAssistant, Text: "yes"}}
	require.Equal(t, imported, run("claude:s", "look", images,
		runtimes.ReasoningDelta{PartID: "1", Text: "hm"},
		runtimes.ToolStarted{ID: "a", Name: "get", Input: []byte(`{"n":1}`)}, runtimes.ToolStarted{ID: "b", Name: "put"},
		runtimes.ToolFinished{ID: "a", Output: "got"}, runtimes.TextDelta{PartID: "2", Text: "done"},
	))

	want := append(slices.Clip(imported),
		runtimes.Message{Role: runtimes.RoleUser, Text: "look", Images: images},
		runtimes.Message{Role: runtimes.RoleTool, Text: "got", Tool: &runtimes.ToolCall{ID: "a", Name: "get", Input: []byte(`{"n":1}`)}},
		runtimes.Message{Role: runtimes.RoleTool, Text: "The call did not finish.", Tool: &runtimes.ToolCall{ID: "b", Name: "put", Input: []byte(`{}`), Error: true}},
		runtimes.Message{Role: runtimes.RoleAssistant, Text: "done"},
	)
	require.NoError(t, h.Link(t.Context(), "fork", "claude:s", Fork))
	require.Equal(t, want, run("fork", "forked", nil))
	require.Equal(t, want, run("claude:s", "later", nil))
	require.Equal(t, append(want, runtimes.Message{Role: runtimes.RoleUser, Text: "forked"}), run("fork", "again", nil))
}
