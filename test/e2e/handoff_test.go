package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestAHandoffAsksForAFolderThatIsGoneAndIsTitledAfterItsInstruction(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	gone := filepath.Join(m.Home, "gone")
	require.NoError(t, os.Mkdir(gone, 0o700))
	m.Run(t, "run", "claude", "--cwd", gone, "Add a basket")
	require.NoError(t, os.Remove(gone))
	id := list(t, m, "history", "list")[0]["id"].(string)

	refused := m.Try(t, "run", "claude", "--from", id, "Now the checkout")
	require.Equal(t, 2, refused.Status)
	require.Contains(t, refused.Stderr, "--cwd")
	openTerminal(t, m.Command(machine.Paddock, "run", "claude", "--from", id, "Now the checkout"), 200).
		expect("Work in the current folder?").send("y\n").expect("completed")
	require.Subset(t, list(t, m, "history", "list")[0], machine.Object{"title": "Now the checkout", "cwd": m.Dir})
}
