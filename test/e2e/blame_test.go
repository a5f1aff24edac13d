package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/modelserver"
)

// appending has each agent add a line to notes.txt with its own edit tool.
func appending(agent string) map[string][]modelserver.Reply {
	calls := func(name, input string) modelserver.Reply {
		return modelserver.Reply{Text: []string{"Working."}, Call: &modelserver.Call{Name: name, Input: input}}
	}
	scenes := map[string][]modelserver.Reply{}
	for _, word := range []string{"denied", "allowed"} {
		after := `apples\n` + word + ` pears`
		patch := `*** Begin Patch\n*** Update File: notes.txt\n@@\n apples\n+` + word + ` pears\n*** End Patch`
		steps := map[string][]modelserver.Reply{
			"claude": {
				calls("Read", `{"file_path":"notes.txt"}`),
				calls("Edit", `{"file_path":"notes.txt","old_string":"apples","new_string":"`+after+`"}`),
			},
			"codex":    {calls("exec", `text(await tools.apply_patch("`+patch+`"));`)},
			"gemini":   {calls("replace", `{"file_path":"notes.txt","instruction":"Add","old_string":"apples","new_string":"`+after+`"}`)},
			"opencode": {calls("edit", `{"filePath":"notes.txt","oldString":"apples","newString":"`+after+`"}`)},
		}[agent]
		scenes["Add "+word] = slices.Concat(steps, []modelserver.Reply{{Text: []string{"Done."}}})
	}
	return scenes
}

func TestBlameCreditsWhatRealAgentsWrote(t *testing.T) {
	for _, agent := range []string{"claude", "codex", "gemini", "opencode"} {
		t.Run(agent, func(t *testing.T) {
			if agent == "gemini" || agent == "opencode" {
				built.ReleaseOnly(t)
			}
			t.Parallel()
			m := machine.New(t, appending(agent))
			m.Files(t, map[string]string{"project/notes.txt": "apples\n"})
			m.Try(t, "run", agent, "--permission-mode", "ask", "--on-permission", "deny", "Add denied")
			id := result(t, m, agent, "--permission-mode", "ask", "--on-permission", "allow", "Add allowed")["session_id"]
			text, err := os.ReadFile(filepath.Join(m.Dir, "notes.txt"))
			require.NoError(t, err)
			require.Equal(t, "apples\nallowed pears\n", string(text))
			m.Files(t, map[string]string{"project/notes.txt": "denied pears\n" + string(text)})

			blamed := func() string {
				lines := list(t, m, "blame", "notes.txt")
				require.Len(t, lines, 1)
				sessions := list(t, m, "history", "list", "--file", "notes.txt")
				require.Len(t, sessions, 1)
				require.Equal(t, sessions[0]["id"], lines[0]["sessionId"])
				return fmt.Sprintln(lines[0]["line"], lines[0]["prompt"], lines[0]["exact"], lines[0]["sessionId"] == id)
			}
			require.Equal(t, "3 Add allowed true true\n", blamed())
			// Another store has only the agent's own transcripts, as for sessions from before Paddock.
			m.Env = append(m.Env, "PADDOCK_HOME="+filepath.Join(m.Home, "other"))
			require.Equal(t, "3 Add allowed false false\n", blamed())
		})
	}
}

func TestBlameTakesLinesAndRanges(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	writePast(t, m, "past", m.Dir, "Write the \x1b[31mpool", "pool.go", "open()\n}\nclose()\n")
	m.Files(t, map[string]string{"project/pool.go": "open()\n}\nclose()\nbyHand()\n"})
	all := m.Run(t, "blame", "pool.go")
	require.Regexp(t, `(?s)^\[1\] claude ~ 1 │ open\(\)\n +2 │ }\n.*\n +4 │ byHand\(\)\n.*claude:past .*Write the`, all)
	require.NotContains(t, all, "\x1b")
	require.Regexp(t, `(?s)^3  close\(\)\n.*matched with an edit\n> Write the`, m.Run(t, "blame", "pool.go:3:7"))
	require.Len(t, list(t, m, "blame", "pool.go:2-99"), 1)
	require.JSONEq(t, "[]", m.Run(t, "blame", "pool.go:4", "--json"))
	require.Contains(t, m.Try(t, "blame", "pool.go:2").Stderr, "trivial")
	require.Empty(t, list(t, m, "history", "list", "--file", "other.go"))
	for arg, want := range map[string]string{"pool.go:5": "no line 5", "pool.go:0": "no line 0", "pool.go:3-2": "ends before", "gone.go:1": "no file", ".": "not a file"} {
		out := m.Try(t, "blame", arg)
		require.Regexp(t, "^2 .*"+want, fmt.Sprint(out.Status, " ", out.Stderr))
	}
}
