package rules

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNoSpellingOfAGuardedFileIsCovered(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	covers := func(name string) bool {
		action := Action{Tool: Edit, Paths: []string{dir + `\` + name}, Folders: Folders{Dir: dir}}
		return Cover([]Rule{{Tool: Edit, Pattern: "./**"}}, action)
	}
	require.True(t, covers(`src\main.go`))
	for _, name := range []string{`.MCP.json`, `.mcp.json.`, `.mcp.json `, `.mcp.json::$DATA`, `.claude.\settings.json`} {
		require.False(t, covers(name), name)
	}
}
