package transcript

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestASingleFileIsFollowedWithoutHoldingItsFolder(t *testing.T) {
	project, home := t.TempDir(), t.TempDir()
	look, held := make(chan time.Time), make(chan []string, 8)
	w := &watch{look: look, patterns: func() []Pattern {
		return []Pattern{{Dir: project, Glob: "chat.md"}, {Dir: filepath.Join(project, "gone"), Glob: "chat.md"}, {Dir: home, Glob: "*.jsonl"}}
	}}
	w.changed = func([]Pattern) { held <- w.watcher.WatchList() }
	ended := make(chan error, 1)
	go func() { ended <- w.run(t.Context()) }()
	t.Cleanup(func() { require.NoError(t, <-ended) })
	require.Equal(t, []string{home}, <-held)

	require.NoError(t, os.WriteFile(filepath.Join(project, "chat.md"), []byte("hello"), 0o600))
	look <- time.Now()
	require.Equal(t, []string{home}, <-held)
}

func TestAWatchNamesThePatternThatChanged(t *testing.T) {
	quiet, busy := Pattern{Dir: t.TempDir(), Glob: "*.jsonl"}, Pattern{Dir: t.TempDir(), Glob: "*.jsonl"}
	calls, ended := make(chan []Pattern, 8), make(chan error, 1)
	go func() {
		ended <- Watch(t.Context(), func() []Pattern { return []Pattern{quiet, busy} }, func(p []Pattern) { calls <- p })
	}()
	t.Cleanup(func() { require.NoError(t, <-ended) })
	require.Nil(t, <-calls)

	require.NoError(t, os.WriteFile(filepath.Join(busy.Dir, "a.jsonl"), []byte("{}"), 0o600))
	require.Equal(t, []Pattern{busy}, <-calls)
}
