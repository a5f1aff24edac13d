package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestASpentQuotaFailsWaitsOrHandsOver(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	m.Subscribe()
	failed := m.Try(t, "run", "claude", "[[spent 3600 failing]]")
	require.Equal(t, 1, failed.Status)
	require.Contains(t, failed.Stderr, "--on-limit wait")

	id := detach(t, m, "claude", "--on-limit", "wait", "[[spent 8 waiting]]")
	require.Equal(t, "The limit has passed.\n", m.Run(t, "attach", id))
	require.Contains(t, m.LastRequest(t), "The usage limit has reset")

	// Codex has a key here, and not a subscription.
	m.Run(t, "config", "set", "on_limit", "codex")
	refused := m.Try(t, "run", "claude", "[[spent 3600 refused]]")
	require.Equal(t, 1, refused.Status)
	require.Contains(t, refused.Stderr, "on_limit_billed")

	handed := m.Try(t, "run", "claude", "--permission-mode", "plan", "--on-limit", "codex", "[[spent 3600 handed]]")
	require.Contains(t, handed.Stderr, "Handing over to codex. Billed to")
	latest := list(t, m, "history", "list")[0]
	require.Equal(t, "codex", latest["runtime"])
	shown := m.Run(t, "history", "show", latest["id"].(string), "--json")
	require.True(t, strings.Contains(shown, `"handoff"`) && strings.Contains(shown, `"permissionMode": "plan"`), shown)
}
