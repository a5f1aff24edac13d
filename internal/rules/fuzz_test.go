package rules

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzRules checks that a stored rule reads back as itself, and that a narrow rule stays narrow.
func FuzzRules(f *testing.F) {
	f.Add(`Bash(git fetch *), Edit(./src/**/*.{go,ts}), mcp__docs__*`, "git fetch origin")
	f.Add(`Bash(echo ')' "(" \)) Read(~/notes/[a-z]*)`, `bash -lc 'echo ")"'`)
	f.Add(`Bash(CI=1 npm run test:*),WebFetch(domain:*.example.com),`, "CI=1 npm run test:unit >out")
	f.Add(`Edit(//etc/**),Bash(cat a* | wc)`, "cat a/../b")
	f.Add(`Bash(echo \ )`, "echo")
	dir, err := filepath.EvalSymlinks(f.TempDir())
	require.NoError(f, err)
	folders := Folders{Dir: dir, Home: dir}
	f.Fuzz(func(t *testing.T, text, subject string) {
		list, err := Parse(text)
		if err != nil {
			return
		}
		for _, rule := range list {
			again, err := Parse(rule.String())
			require.NoError(t, err)
			require.Equal(t, []Rule{rule}, again)
		}
		for _, tool := range []string{Shell, Edit, Read, Fetch} {
			action := Action{
				Tool: tool, Command: subject, CommandDir: dir, Target: subject, Folders: folders,
				Paths: []string{filepath.Join(dir, subject)},
			}
			isAbout := func(rule Rule) bool { return rule.names(tool) }
			require.False(t, Cover(list, action) && !slices.ContainsFunc(list, isAbout), tool)
		}
		// Nothing that follows a command can get it covered.
		if !Cover(list, Action{Tool: Shell, Command: "unnamed"}) && !strings.Contains(text, "unnamed") {
			require.False(t, Cover(list, Action{Tool: Shell, Command: "unnamed\n" + subject}))
		}
	})
}

func TestToolsNeedCommasBetweenThem(t *testing.T) {
	for _, text := range []string{"Read Edit", "Edit Bash(git status)", "mcp__docs Read"} {
		_, err := Parse(text)
		require.ErrorContains(t, err, "put a comma between tools")
	}
	_, err := Parse("Read file")
	require.NoError(t, err)
}
