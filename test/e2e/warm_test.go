package e2e

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestAChatsAgentStaysWarmUntilSomethingChanges(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	agent := func() int {
		var pids []int
		for pid, args := range m.Processes() {
			if strings.Contains(args[0], "claude") {
				pids = append(pids, pid)
			}
		}
		require.NotEmpty(t, pids)
		return slices.Min(pids)
	}
	chat := m.OpenChat(t, "claude")
	seen := map[int]bool{}
	isFresh := func(text string) bool {
		chat.Say(text)
		pid := agent()
		defer func() { seen[pid] = true }()
		return !seen[pid]
	}
	require.True(t, isFresh("first"))
	require.False(t, isFresh("second"))
	require.Empty(t, list(t, m, "ps"), "an idle agent is no live run")

	m.Run(t, "trust", "add", m.Dir)
	require.True(t, isFresh("trusted"))
	m.Run(t, "run", "claude", "--resume", chat.Options["ID"].(string), "from a terminal")
	require.Len(t, m.Processes(), 1, "only the keeper is left, for its client to hang up")
	chat.Close()
	awaitNoProcess(t, m)

	m.OpenChat(t, "claude").Say("to be killed")
	require.NoError(t, syscall.Kill(m.Keepers()[0], syscall.SIGKILL))
	awaitNoProcess(t, m)
}
