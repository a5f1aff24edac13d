package private

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFileThatOthersCouldReadBecomesPrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "export.md")
	require.NoError(t, os.WriteFile(path, []byte("the longer, older text"), 0o600))
	share(t, path)
	require.True(t, othersCanRead(t, path))

	require.NoError(t, WriteFile(path, []byte("new")))
	require.False(t, othersCanRead(t, path))
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, "new", string(text))
}
