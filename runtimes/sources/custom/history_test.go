package custom

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

func homeWith(t *testing.T, names ...string) transcript.Place {
	home := t.TempDir()
	for _, name := range names {
		path := filepath.Join(home, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte("text"), 0o600))
	}
	return transcript.HomeAt(home)
}

func TestAGlobFindsItsFiles(t *testing.T) {
	place := homeWith(t, "logs/a.json", "logs/b.txt", "logs/2026/12/c.json")
	for glob, want := range map[string][]string{
		"~/logs/*.json":    {"a.json"},
		"~/logs/**/*.json": {"a.json", "2026/12/c.json"},
		"~/logs/?.txt":     {"b.txt"},
		"~/logs/a.json":    {"a.json"},
		"~/*/[ab].json":    {"logs/a.json"},
		"~/none/*":         nil,
	} {
		require.NoError(t, CheckGlob(glob))
		sources, err := Reader{Glob: glob}.Sources(t.Context(), place)
		require.NoError(t, err)
		var names []string
		for _, source := range sources {
			names = append(names, source.Name)
		}
		require.Equal(t, want, names, glob)
	}
	for _, glob := range []string{"", "logs/*", "~/[a", "~/*.{a,b}", "~/**.json", "~/**/a/**/b", "~/logs/"} {
		require.Error(t, CheckGlob(glob), glob)
	}
}

func readAs(t *testing.T, returned string) (*transcript.Batch, error) {
	reader := Reader{Glob: "~/**/*.log", Transform: func(context.Context, []byte) ([]byte, error) { return []byte(returned), nil }}
	sources, err := reader.Sources(t.Context(), homeWith(t, "day 1/chat.log"))
	require.NoError(t, err)
	for batch, err := range reader.Read(t.Context(), sources[0], nil) {
		return batch, err
	}
	return nil, nil
}

func TestAResultBecomesASession(t *testing.T) {
	b, err := readAs(t, `{"cwd": "/work", "title": null, "messages": [
		{"role": "user", "text": "Edit it", "time": "2026-12-25T12:00:00Z"},
		{"role": "tool", "tool": "edit", "input": {"path": "/work/a", "old_string": "x", "new_string": "y"}, "failed": true},
		{"role": "assistant", "text": "No", "time": 1798200009, "usage": {"model": "m", "inputTokens": 5, "outputTokens": 2}}]}`)
	require.NoError(t, err)
	require.Equal(t, transcript.Session{NativeID: "day-1-chat", Dir: "/work"}, b.Session)
	require.Len(t, b.Messages, 4)
	require.Equal(t, "--- a\n+++ a\n@@ -1 +1 @@\n-x\n+y\n", b.Messages[1].Preview.Diff)
	require.True(t, b.Messages[2].Failed)
	require.EqualValues(t, 1798200000_000, b.Messages[1].At)
	require.Equal(t, []transcript.Usage{{Key: b.Messages[3].Key, At: 1798200009_000, Model: "m", Input: 5, Output: 2}}, b.Usage)

	b, err = readAs(t, `null`)
	require.NoError(t, err)
	require.True(t, b.Blank)
}

func TestACostCountsWithoutTokens(t *testing.T) {
	b, err := readAs(t, `{"messages": [{"role": "assistant", "text": "Done", "usage": {"costUsd": 0.25}}]}`)
	require.NoError(t, err)
	require.Len(t, b.Usage, 1)
	require.Equal(t, new(0.25), b.Usage[0].CostUSD)
}

func TestAMistakeInAResultIsNamed(t *testing.T) {
	for returned, want := range map[string]string{
		`[]`:                                "must be an object with messages",
		`{}`:                                "needs a list named messages",
		`{"messages": [{"content": "Hi"}]}`: "messages/0/content is no known field",
		`{"messages": [{"text": ["Hi"]}]}`:  "messages/0/text has the wrong type",
		`{"messages": [{"role": "human"}]}`: `messages/0: unknown role "human"`,
		`{"messages": [{"role": "user", "time": "noon"}]}`:               "time must be",
		`{"messages": [{"role": "user", "usage": {"inputTokens": -1}}]}`: "negative",
	} {
		_, err := readAs(t, returned)
		require.ErrorContains(t, err, want)
		require.True(t, transcript.IsLasting(err))
	}
}
