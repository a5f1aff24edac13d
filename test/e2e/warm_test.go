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
			if slices.Contains(args, "stream-json") {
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
	require.True(t, isFresh("after another run"))
	require.True(t, strings.Contains(m.LastRequest(t), "from a terminal"))
	require.NoError(t, syscall.Kill(agent(), syscall.SIGKILL))
	require.True(t, isFresh("after a crash"))

	require.NoError(t, syscall.Kill(m.Keepers()[0], syscall.SIGKILL))
	awaitNoProcess(t, m)
}
