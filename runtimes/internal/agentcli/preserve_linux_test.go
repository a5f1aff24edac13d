package agentcli

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSettingsThatAreAPipeAreNotWaitedFor(t *testing.T) {
	path := filepath.Join(t.TempDir(), "settings.json")
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	Preserve([]string{path}, func(_, _ string) bool { return true })()
}
