//go:build linux

package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestQuotaComesFromRunsAndFromCodexsOwnTranscripts(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	require.Equal(t, "[]\n", m.Run(t, "quota", "--json"))
	require.Equal(t, "quota unknown\n", m.Run(t, "quota", "--line"))

	m.Subscribe()
	m.Run(t, "run", "claude", "[[quota 29 91]]")
	m.Run(t, "run", "codex", "[[quota 37 62]]")
	require.Equal(t, "claude 5h 29% week 91%! · codex 5h 37% week 62%\n", m.Run(t, "quota", "--line"))
	table := m.Try(t, "quota", "--runtime", "claude-code")
	require.Regexp(t, `claude .*week .*█+░ 91%`, table.Stdout)
	require.NotContains(t, table.Stdout, "codex")
	require.Contains(t, table.Stderr, "claude is near its usage limit (week).")

	// A store that has seen no run has only Codex's own files to go by.
	m.Env = append(m.Env, "PADDOCK_HOME="+t.TempDir())
	quotas := machine.Decode[[]struct {
		Runtime, Account string
		SeenAt           time.Time
		Windows          []struct {
			Minutes     int
			UsedPercent float64
			ResetsAt    time.Time
		}
	}](t, m.Run(t, "quota", "--json"))
	require.Len(t, quotas, 1)
	require.Equal(t, "codex", quotas[0].Runtime)
	week := quotas[0].Windows[1]
	require.Equal(t, 7*24*60, week.Minutes)
	require.Equal(t, 62.0, week.UsedPercent)
	require.True(t, week.ResetsAt.After(quotas[0].SeenAt))
}
