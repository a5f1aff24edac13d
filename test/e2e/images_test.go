package e2e

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestImagesAndFailuresAreImportedFromEachAgentsOwnTranscript(t *testing.T) {
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	for _, agent := range []string{"claude", "codex", "gemini", "opencode"} {
		t.Run(agent, func(t *testing.T) {
			if agent == "gemini" || agent == "opencode" {
				built.ReleaseOnly(t)
			}
			t.Parallel()
			m := machine.New(t)
			m.Files(t, map[string]string{"project/dot.png": picture.String()})
			m.Run(t, "run", agent, "--on-permission", "allow", "--image", "dot.png", "[[sh exit 3]]")
			type use struct{ Calls, Failures int }
			ran := machine.Decode[[]use](t, m.Run(t, "usage", "--tools", "--json"))
			require.Len(t, ran, 1)
			require.Equal(t, 1, ran[0].Calls, "the run and its transcript count once")

			m.Env = append(m.Env, "PADDOCK_HOME="+filepath.Join(m.Home, "another"))
			sessions := machine.Decode[[]struct{ ID string }](t, m.Run(t, "history", "list", "--json"))
			page := m.Run(t, "history", "export", sessions[0].ID, "--format", "html")
			require.Contains(t, page, "data:image/png;base64,"+base64.StdEncoding.EncodeToString(picture.Bytes())[:24])
			require.Equal(t, ran, machine.Decode[[]use](t, m.Run(t, "usage", "--tools", "--json")))
		})
	}
}
