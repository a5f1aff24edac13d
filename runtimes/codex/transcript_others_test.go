package codex

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAThreadsRolloutsAreFoundInEveryFolder(t *testing.T) {
	const thread, other = "01a2ae22-6cbf-7cd0-9dfc-eb706519acb2", "01a2ae22-6cbf-7cd0-9dfc-000000000000"
	dir := t.TempDir()
	files := []string{
		"archived_sessions/rollout-2026-01-01T00-00-00-" + thread + ".jsonl.zst",
		"sessions/2026/01/02/rollout-2026-01-02T00-00-00-" + thread + "_" + other + ".jsonl",
		"sessions/2026/01/03/rollout-2026-01-03T00-00-00-" + other + "_" + thread + ".jsonl",
	}
	for i := range files {
		files[i] = filepath.Join(dir, files[i])
		require.NoError(t, os.MkdirAll(filepath.Dir(files[i]), 0o700))
		require.NoError(t, os.WriteFile(files[i], nil, 0o600))
	}
	others := rolloutsBeside(t.Context(), files[2])

	var found []string
	for _, source := range others.ofThread(thread) {
		found = append(found, source.Path)
	}
	require.Equal(t, files[:2], found)
	require.Empty(t, others.ofThread(other))
}
