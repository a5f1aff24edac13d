package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

func TestAChatFileIsRedactedAndGoesWithItsSession(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	setKey(t, s, shapeless)
	chat, scratch := filepath.Join(dir, "agent", "n.md"), filepath.Join(dir, "agent", "n.run-1")
	other := filepath.Join(dir, "agent", "nn.md")
	require.NoError(t, os.MkdirAll(scratch, 0o700))
	require.NoError(t, os.WriteFile(other, nil, 0o600))
	require.NoError(t, os.WriteFile(chat, []byte("#### "+shapeless+" sk-ant-api03-"+strings.Repeat("aB3xQ9", 15)+"\n"), 0o600))

	record(t, s, runtimes.RunStart{SessionID: "s", NativeID: "n"})
	text, err := os.ReadFile(chat)
	require.NoError(t, err)
	require.Equal(t, "#### [redacted] [redacted]\n", string(text))
	require.NoDirExists(t, scratch)

	require.NoError(t, s.Delete(t.Context(), "s"))
	require.NoFileExists(t, chat)
	require.FileExists(t, other)
}
