//go:build linux

package e2e

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestFilesHandoffsAndChecksTravelToAnotherMachine(t *testing.T) {
	built.ReleaseOnly(t)
	t.Parallel()
	far := machine.New(t)
	near, _ := addBox(t, far)
	require.Equal(t, true, list(t, near, "doctor", "claude", "--machine", "box")[0]["available"])
	require.Contains(t, near.Run(t, "inspect", "claude", "installs", "--machine", "box"), far.Bin)

	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	near.Files(t, map[string]string{"project/only-here.png": picture.String()})
	out := near.Pipe(t, "The okapi is shy.", onBox("run", "claude", "Look", "--image", "only-here.png")...)
	require.Zero(t, out.Status, out.Stderr)
	require.Contains(t, far.LastRequest(t), "The okapi is shy.")
	require.Contains(t, far.LastRequest(t), "image/png")
	there := list(t, near, "history", "list")[0]
	require.Equal(t, "box", there["machine"])

	near.Run(t, "run", "codex", "--machine", "box", "--from", there["id"].(string), "Go on")
	require.Contains(t, far.LastRequest(t), "okapi")

	config := `{"base_url":"` + near.Model.URL + `/v1"}`
	near.Run(t, "agents", "add", "model", "--template", "ollama", "--model", "scripted", "--config", config)
	here := result(t, near, "model", "A quokka smiles.")["session_id"].(string)
	out = near.Try(t, onBox("run", "claude", "--from", here, "Go on")...)
	require.Equal(t, []any{0, ""}, []any{out.Status, out.Stderr})
	require.Contains(t, far.LastRequest(t), "quokka")
}

func TestAnotherMachineThatHangsOrHasAnotherVersionSaysSo(t *testing.T) {
	built.ReleaseOnly(t)
	t.Parallel()
	far := machine.Bare(t)
	near, server := addBox(t, far)
	versions, err := filepath.Glob(filepath.Join(far.Home, ".local/lib/paddock/versions/*"))
	require.NoError(t, err)
	require.NoError(t, os.Rename(versions[0], filepath.Join(filepath.Dir(versions[0]), "v0.0.1-x86_64")))
	require.Contains(t, near.Try(t, "ps", "--machine", "box").Stderr, "paddock machines update box")
	near.Run(t, "machines", "update", "box", "--yes")

	script := "echo before; until [ -e go ]; do sleep 0.05; done; echo after"
	u := onScreen(t, near, machine.Paddock, onBox("run", "bash", script)...)
	u.Sees("before")
	server.Hang()
	far.Files(t, map[string]string{"project/go": ""})
	u.Sees("box is out of reach")
	server.Resume()
	u.Sees("after", "completed")
	require.NoError(t, u.cmd.Wait())

	server.Hang()
	out := near.Try(t, "ps", "--machine", "box")
	require.Equal(t, 1, out.Status)
	require.Contains(t, out.Stderr, "can't reach box")
}

func TestAnAgentIsInstalledOnAnotherMachine(t *testing.T) {
	built.ReleaseOnly(t)
	t.Parallel()
	far := machine.Bare(t)
	publishCodex(t, far, far.StartNPM(t), "0.177.1", "echo 0.177.1", "true")
	near, _ := addBox(t, far)

	asked := near.Try(t, "install", "codex", "--machine", "box")
	require.Equal(t, 2, asked.Status)
	require.Contains(t, asked.Stdout, "npm install -g @openai/codex@latest")
	require.NoDirExists(t, filepath.Join(far.Home, ".npm-global"))

	require.Contains(t, near.Run(t, "install", "codex", "--machine", "box", "--yes"), "Paddock now uses Codex 0.177.1.")
	require.Equal(t, "0.177.1", versionAt(far, ".npm-global/bin/codex"))
	require.NoDirExists(t, filepath.Join(near.Home, ".npm-global"))
}
