package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

func writeTranscript(t *testing.T, lines ...string) (runtimes.Setup, string) {
	dir := t.TempDir()
	path := filepath.Join(dir, "projects", "p", "s.jsonl")
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	return runtimes.Setup{Environ: []string{"CLAUDE_CONFIG_DIR=" + dir}}, path
}

func TestAForkKeepsWholeTurnsFromBeforeItsTime(t *testing.T) {
	line := func(second int, id, parent, kind, content string) string {
		const format = `{"uuid":%q,"parentUuid":%q,"type":%q,"timestamp":%q,"message":{"content":%s}}`
		return fmt.Sprintf(format, id, parent, kind, time.Unix(int64(second), 0).UTC().Format(time.RFC3339), content)
	}
	setup, _ := writeTranscript(t,
		line(10, "hook", "", "attachment", "null"),
		line(11, "one", "hook", "user", `"first"`),
		line(12, "call", "one", "assistant", `[{"type":"tool_use"}]`),
		line(13, "result", "call", "user", `[{"type":"tool_result"}]`),
		`{"type":"last-prompt"}`, "damaged",
		line(14, "answer", "result", "assistant", `"done"`),
		line(20, "resumed", "answer", "attachment", "null"),
		line(21, "two", "resumed", "user", `"second"`),
		line(22, "taken back", "two", "assistant", `"done"`),
		line(31, "two again", "answer", "user", `"second, edited"`),
	)
	for second, last := range map[int64]string{5: "", 11: "", 12: "answer", 20: "answer", 21: "resumed", 30: "answer"} {
		from, err := startOf(runtimes.Request{Setup: setup, NativeID: "s", ForkBefore: time.Unix(second, 999)})
		require.NoError(t, err)
		require.Equal(t, last, from.lastLine, second)
		copied, _ := os.ReadFile(from.session)
		require.NotContains(t, string(copied), "second")
		require.Contains(t, string(copied), last)
		require.NoError(t, os.RemoveAll(from.scratch))
	}
	from, err := startOf(runtimes.Request{Setup: setup, NativeID: "s", ForkBefore: time.Unix(40, 0)})
	require.NoError(t, err)
	require.Equal(t, start{session: "s"}, from)
	_, err = startOf(runtimes.Request{Setup: setup, NativeID: "gone", ForkBefore: time.Unix(40, 0)})
	require.ErrorContains(t, err, "no longer has")
}

func TestOnlyMessagesOutdateAWarmProcess(t *testing.T) {
	const first = `{"type":"user"}` + "\n"
	for content, want := range map[string]string{
		first: "", first + `{"type":"ai-title"}` + "\n": "", first + `{"type":"assistant"}` + "\n": "continued",
		first + `{"type":"us`: "continued", "{}": "replaced",
	} {
		_, path := writeTranscript(t, strings.TrimSpace(first))
		before, err := os.Stat(path)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		require.Equal(t, want, additionsTo(path, before), content)
	}
}
