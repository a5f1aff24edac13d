package desktop

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyAFolderThatWasDeletedIsGone(t *testing.T) {
	dir := t.TempDir()
	for path, want := range map[string]bool{dir: false, filepath.Join(dir, "deleted"): true, "src/shop": false} {
		gone, err := new(API).FolderIsGone(t.Context(), path)
		require.NoError(t, err)
		require.Equal(t, want, gone, path)
	}
}
