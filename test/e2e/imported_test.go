package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestAnImportedSessionGoesOnInAnotherFolder(t *testing.T) {
	for _, runtime := range []string{"gemini", "opencode"} {
		t.Run(runtime, func(t *testing.T) {
			t.Parallel()
			m := machine.New(t)
			m.Run(t, "run", runtime, "Remember the okapi. [[say noted]]")
			ref := runtime + ":" + list(t, m, "history", "list")[0]["nativeId"].(string)
			// Only the agent's own transcript is left, and nothing has imported it yet.
			require.NoError(t, os.RemoveAll(filepath.Join(m.Home, ".local/share/paddock")))
			m.Files(t, map[string]string{"other/file": ""})

			out := result(t, m, runtime, "--resume", ref, "--cwd", filepath.Join(m.Home, "other"), "--timeout", "2m", "[[say moved]]")
			require.Equal(t, "moved", out["output"], out)
			require.True(t, strings.Contains(m.LastRequest(t), "Remember the okapi"))
		})
	}
}
