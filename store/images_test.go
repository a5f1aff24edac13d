package store

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

func TestAPromptsImagesOutlastTheirTranscript(t *testing.T) {
	h := newHome(t)
	png := []byte("\x89PNG\r\n\x1a\nrest")
	image := func(data any) object {
		return object{"type": "image", "source": object{"type": "base64", "media_type": "image/png", "data": data}}
	}
	content := []object{image(png), image([]byte("<svg onload=x>")), image("no base64!"), {"type": "text", "text": "Look"}}
	path := h.put(claudeFile("s"), h.line("user", object{"content": content})+h.answer("A dot"))
	h.sync()
	require.NoError(t, os.Remove(path))
	h.sync()

	prompt := must(h.Conversation(t.Context(), "claude:s"))[0]
	require.Equal(t, 1, prompt.ImageCount)
	require.Empty(t, prompt.Input)
	require.Equal(t, []runtimes.Image{{MediaType: "image/png", Data: png}}, must(h.Images(t.Context(), prompt.ID)))
	require.Empty(t, h.find(Search{Text: "iVBOR"}))
}
