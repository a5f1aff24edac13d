package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestInspectListsCommandsAndAFoldersOnlyWithTrust(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	hook := `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch $HOME/ran"}]}]}}`
	m.Files(t, map[string]string{
		"project/.claude/commands/ship.md": "---\ndescription: Ships it\n---\nShip.",
		"project/.claude/settings.json":    hook, ".claude/settings.json": hook,
	})
	table := m.Run(t, "inspect", "claude", "commands")
	require.Contains(t, table, "/compact")
	require.NotContains(t, table, "/ship")

	m.Run(t, "trust", "add", m.Dir)
	listing := machine.Decode[struct {
		Status string
		Items  []object
	}](t, m.Run(t, "inspect", "claude", "commands", "--json"))
	require.Equal(t, "ok", listing.Status)
	require.Contains(t, listing.Items, object{"name": "ship", "description": "Ships it (project)"})
	require.NoFileExists(t, filepath.Join(m.Home, "ran"))
	require.Empty(t, m.Model.Requests())

	m.Program(t, "claude", "exit 1")
	require.JSONEq(t, `{"status":"unknown","items":[]}`, m.Run(t, "inspect", "claude", "commands", "--json"))
}
