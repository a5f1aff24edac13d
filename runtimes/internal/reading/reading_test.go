package reading

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

func TestAPreviewSaysWhatACallDoes(t *testing.T) {
	const replaced = "--- a.go\n+++ a.go\n@@ -1 +1 @@\n-x\n+y\n"
	const patch = "*** Begin Patch\n*** Add File: /work/a.go\n+y\n*** Delete File: b.go\n*** End Patch"
	for _, c := range []struct {
		tool, input string
		want        transcript.Preview
	}{
		{"StrReplace", `{"path":"/work/a.go","old_string":"x","new_string":"y"}`, transcript.Preview{Summary: "a.go", Diff: replaced}},
		{"edit", `{"path":"a.go","before":"x\n","after":"y\n"}`, transcript.Preview{Summary: "a.go", Diff: replaced}},
		{"replace_in_file", `{"path":"a.go","diff":"------- SEARCH\nx\n=======\ny\n+++++++ REPLACE"}`, transcript.Preview{Summary: "a.go", Diff: replaced}},
		{"create", `{"path":"a.go","file_text":"y"}`, transcript.Preview{Summary: "a.go", Diff: "--- a.go\n+++ a.go\n@@ -0,0 +1 @@\n+y\n"}},
		{"apply_patch", string(JSON(patch)), transcript.Preview{Summary: "a.go, b.go", Diff: patch}},
		{"text_editor", `{"command":"view","path":"a.go"}`, transcript.Preview{Summary: "a.go"}},
		{"github_create_or_update_file", `{"path":"a.go","content":"y"}`, transcript.Preview{Summary: "a.go"}},
		{"todo_list", `{"command":"create"}`, transcript.Preview{}},
		{"run_commands", `{"commands":["ls","pwd"]}`, transcript.Preview{Command: "ls\npwd"}},
		{"bash", `{"command": "cut off`, transcript.Preview{}},
	} {
		require.Equal(t, c.want, Preview("/work", c.tool, Arguments([]byte(c.input))), c.tool)
	}
	require.Empty(t, Preview("", "task", []byte(`{}`)))
}

func TestAnEditorsURIBecomesAPath(t *testing.T) {
	for uri, want := range map[string]string{
		"file:///home/me/my%20app":               "/home/me/my app",
		"file:///c%3A/src/app":                   `C:\src\app`,
		"file://server/share/app":                `\\server\share\app`,
		"vscode-remote://ssh-remote%2Bbox/srv/a": "/srv/a",
		"":                                       "",
	} {
		require.Equal(t, want, PathOfURI(uri))
	}
}

func TestATimeIsReadAsProgramsWriteIt(t *testing.T) {
	for _, text := range []string{
		"1772618400", "1772618400000", "2026-03-04T10:00:00.000Z", "2026-03-04 10:00:00",
		"2026-03-04 11:00:00.000000+01:00", "2026-03-04T11:00:00+0100", "2026-03-04 05:00:00-0500",
	} {
		require.EqualValues(t, 1772618400000, ParseTime(text), text)
	}
	require.Zero(t, ParseTime("2026-03-04T10:00:00"), "its zone is not known")
}
