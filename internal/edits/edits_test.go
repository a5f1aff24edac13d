package edits

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOf(t *testing.T) {
	replaced := []Edit{{Path: "a.go", Hunks: []Hunk{{Before: "old", After: "new", Partial: true}}}}
	written := []Edit{{Path: "a.go", Hunks: []Hunk{{After: "new\n"}}, Overwrites: true, Whole: true}}
	added := []Edit{{Path: "a.go", Hunks: []Hunk{{After: "new\n"}}}}
	patched := []Edit{{Path: "a.go", Hunks: []Hunk{{Before: "same\nold\n", After: "same\nnew\n"}}}}
	blocks := []Edit{{Path: "a.go", Hunks: []Hunk{{Before: "old\n", After: "new\n"}}}}
	const diff = "--- a.go\n+++ a.go\n@@ -1,2 +1,2 @@\n same\n-old\n+new\n"
	for name, c := range map[string]struct {
		tool, input, command, diff string
		want                       []Edit
	}{
		"snake case":    {tool: "Edit", input: `{"file_path":"a.go","old_string":"old","new_string":"new"}`, want: replaced},
		"camel case":    {tool: "edit", input: `{"filePath":"a.go","oldString":"old","newString":"new"}`, want: replaced},
		"an editor":     {tool: "str_replace_editor", input: `{"command":"str_replace","path":"a.go","old_str":"old","new_str":"new"}`, want: replaced},
		"a list":        {tool: "edit", input: `{"path":"a.go","edits":[{"oldText":"old","newText":"new"}]}`, want: replaced},
		"paths in list": {tool: "multi_replace_string_in_file", input: `{"replacements":[{"filePath":"a.go","oldString":"old","newString":"new"}]}`, want: replaced},
		"chunks":        {tool: "replace_file_content", input: `{"TargetFile":"a.go","ReplacementChunks":[{"TargetContent":"old","ReplacementContent":"new"}]}`, want: replaced},
		"write":         {tool: "Write", input: `{"file_path":"a.go","content":"new\n"}`, want: written},
		"create":        {tool: "fs_write", input: `{"command":"create","path":"a.go","file_text":"new\n"}`, want: written},
		"a file server": {tool: "mcp__files__write_file", input: `{"path":"a.go","content":"new\n"}`, want: written},
		"insert":        {tool: "insert_content", input: `{"path":"a.go","line":3,"content":"new\n"}`, want: added},
		"no text":       {tool: "Edit", input: `{"file_path":"a.go"}`, want: []Edit{{Path: "a.go"}}},

		"a preview alone":          {tool: "Changing a.go", diff: diff, want: patched},
		"a preview with more":      {tool: "replace", input: `{"file_path":"a.go","old_string":"old","new_string":"new"}`, diff: diff, want: patched},
		"a preview from the input": {tool: "Write", input: `{"file_path":"a.go","content":"new\n"}`, diff: "--- a.go\n+++ a.go\n@@ -0,0 +1 @@\n+new\n", want: written},
		"git's prefixes":           {tool: "patch", input: `{"patch":"--- /dev/null\n+++ b/a.go\n@@ -0,0 +1 @@\n+new\n"}`, want: added},
		"a change":                 {tool: "Edit", input: `{"changes":[{"path":"a.go","kind":{"type":"update"},"diff":"@@ -1,2 +1,2 @@\n same\n-old\n+new\n"}]}`, want: patched},
		"an added file":            {tool: "Edit", input: `{"changes":[{"path":"a.go","kind":{"type":"add"},"diff":"new\n"}]}`, want: added},
		"apply_patch":              {tool: "apply_patch", input: `{"input":"*** Begin Patch\n*** Update File: a.go\n@@ func\n same\n-old\n+new\n*** End Patch"}`, want: patched},
		"a move":                   {tool: "apply_patch", input: `"*** Update File: a.go\n*** Move to: b.go\n*** End Patch"`, want: []Edit{{Path: "b.go", From: "a.go"}}},
		"comments like a header": {
			tool: "x", diff: "--- a.go\n+++ a.go\n@@ -1 +1 @@\n--- old\n+++ new\n",
			want: []Edit{{Path: "a.go", Hunks: []Hunk{{Before: "-- old\n", After: "++ new\n"}}}},
		},
		"blocks":          {tool: "replace_in_file", input: `{"path":"a.go","diff":"------- SEARCH\nold\n=======\nnew\n+++++++ REPLACE"}`, want: blocks},
		"numbered blocks": {tool: "apply_diff", input: `{"path":"a.go","diff":"<<<<<<< SEARCH\n:start_line:4\n-------\nold\n=======\nnew\n>>>>>>> REPLACE"}`, want: blocks},
		"blocks as text":  {tool: "search_replace", input: `{"file_path":"a.go","content":"<<<<<<< SEARCH\nold\n=======\nnew\n>>>>>>> REPLACE"}`, want: blocks},

		"cat":               {tool: "Bash", command: "mkdir -p x && cat > a.go <<'EOF'\nnew\nEOF\ngo vet", want: written},
		"cat that appends":  {tool: "Bash", command: "cat <<END >> \"a.go\"\nnew\nEND", want: added},
		"patch in a shell":  {tool: "Bash", command: "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: a.go\n+new\n*** End Patch\nEOF", want: added},
		"another folder":    {tool: "Bash", command: "cd /tmp && cat > a.go <<EOF\nnew\nEOF"},
		"another host":      {tool: "Bash", command: "ssh host cat > a.go <<EOF\nnew\nEOF"},
		"cat in a document": {tool: "Bash", command: "python <<EOF\ncat > a.go <<END\nnew\nEND\nEOF"},

		"read":          {tool: "Read", input: `{"file_path":"a.go"}`},
		"view":          {tool: "str_replace_editor", input: `{"command":"view","path":"a.go"}`},
		"a dry run":     {tool: "mcp__files__edit_file", input: `{"path":"a.go","dryRun":true,"edits":[{"oldText":"a","newText":"b"}]}`},
		"a remote file": {tool: "mcp__github__create_or_update_file", input: `{"path":"a.go","content":"new"}`},
		"to-dos":        {tool: "TodoWrite", input: `{"todos":[{"content":"Edit a.go"}]}`},
		"no JSON":       {tool: "Edit", input: `{"file_pa`},
	} {
		t.Run(name, func(t *testing.T) {
			found := Of(Call{Tool: c.tool, Input: []byte(c.input), Command: c.command, Diff: c.diff})
			if c.want == nil {
				require.Empty(t, found)
				return
			}
			require.Equal(t, c.want, found)
		})
	}
}

func TestInAnswer(t *testing.T) {
	const answer = "Here:\n\na.go\n```go\n<<<<<<< SEARCH\nold\n=======\nnew\n>>>>>>> REPLACE\n```\n\nb.go\n```\nwhole\n```"
	require.Equal(t, []Hunk{{Before: "old\n", After: "new\n"}}, InAnswer(answer, "a.go").Hunks)
	require.Equal(t, Edit{Path: "b.go", Hunks: []Hunk{{After: "whole\n"}}, Overwrites: true, Whole: true}, InAnswer(answer, "b.go"))
	require.Empty(t, InAnswer(answer, "c.go").Hunks)
}

func TestKey(t *testing.T) {
	for _, line := range []string{"", " \t\r", "}", "});", "} else {", "if err != nil {", "return 0", "</div>", "---"} {
		require.Empty(t, Key(line), line)
	}
	for _, line := range []string{"x = 1", "苹果", "return total", "42"} {
		require.NotEmpty(t, Key(line), line)
	}
	require.Equal(t, Key("sum:=a+b"), Key("\ufeff\tsum := a + b\r\n"))
}

func FuzzOf(f *testing.F) {
	f.Add("*** Move to: b\n+new\n--- a\n+++ b\n@@ -1 +1 @@\n-x\ncat > a <<E\nE")
	f.Fuzz(func(t *testing.T, text string) {
		for _, call := range []Call{{Diff: text}, {Command: text}, {Tool: "edit", Input: []byte(text)}} {
			for _, edit := range Of(call) {
				require.NotEmpty(t, edit.Path)
			}
		}
	})
}
