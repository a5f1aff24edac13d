package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

// comparison has the names that scripts rely on.
type comparison struct {
	ID, Status string
	Entries    []struct {
		Target, SessionID, Worktree, Path, Status, Step string
		Check                                           *struct {
			Passed   bool
			ExitCode *int
			Attempts int
		}
		FilesChanged, TestsChanged []string
		CostUSD                    *float64
		DurationMS                 int
	}
}

func inShop(t *testing.T, m *machine.Machine) *machine.Machine {
	var err error
	m.Dir, err = m.CreateShop()
	require.NoError(t, err)
	return m
}

func TestRealAgentsCompeteOneIsPickedAndATurnIsReplayed(t *testing.T) {
	t.Parallel()
	m := inShop(t, machine.New(t, machine.Story))
	broken := readText(t, m.Dir, "price.js")
	c := machine.Decode[comparison](t, m.Run(t,
		"compare", "claude:sonnet,codex:"+machine.ShopCodexModel, machine.ShopPrompt, "--check", machine.ShopCheck, "--output", "json"))
	require.Equal(t, broken, readText(t, m.Dir, "price.js"))
	for i, attempts := range []int{2, 1} {
		entry := c.Entries[i]
		require.Equal(t, "completed", entry.Status)
		require.True(t, entry.Check.Passed)
		require.Equal(t, new(0), entry.Check.ExitCode)
		require.Equal(t, attempts, entry.Check.Attempts)
		require.Equal(t, []string{"price.js"}, entry.FilesChanged)
		require.Empty(t, entry.TestsChanged)
		require.NotNil(t, entry.CostUSD)
		require.Positive(t, *entry.CostUSD)
		require.Positive(t, entry.DurationMS)
	}
	claude := c.Entries[0]
	require.Contains(t, m.Run(t, "diff", claude.SessionID), `+  const digits = text.replace("$", "").replaceAll(",", "");`)
	require.Equal(t, "  modified  price.js  +1 -1\n1 file, +1 -1\n", m.Run(t, "diff", claude.SessionID, "--stat"))
	require.Regexp(t, `1 claude:sonnet +passed on try 2 .* 1 file \+1 -1`, m.Run(t, "comparisons", "show", c.ID))

	require.Equal(t, 2, m.Try(t, "comparisons", "pick", c.ID, "2").Status, "it needs --yes")
	m.Run(t, "comparisons", "pick", c.ID, "2", "--yes")
	require.Contains(t, readText(t, m.Dir, "price.js"), "/[$,]/g")
	require.NoDirExists(t, claude.Path)
	require.Regexp(t, `codex:\S+ +1 +1 of 1 +21–100% +0 +1 `, m.Run(t, "comparisons", "scoreboard"))

	// Claude Code's second turn, again: it has the half-made fix, and not the merged one.
	asked := len(m.Model.Requests())
	replay := machine.Decode[comparison](t, m.Run(t, "replay", claude.SessionID, "--run", "2", "claude:sonnet,codex", "-o", "json"))
	require.Nil(t, replay.Entries[0].Check)
	require.Contains(t, readText(t, replay.Entries[0].Path, "price.js"), `.replaceAll(",", "")`)
	require.Contains(t, readText(t, replay.Entries[1].Path, "price.js"), `.replace(",", "")`)
	for _, api := range []string{"/messages", "/responses"} {
		var first string
		for _, request := range m.Model.Requests()[asked:] {
			if first == "" && strings.HasSuffix(request.Path, api) {
				first = request.Body
			}
		}
		require.True(t, strings.Contains(first, "The comma is now removed first."), "%s lacks the turn before", api)
		require.False(t, strings.Contains(first, "Every comma is removed now."), "%s has the old answer", api)
	}
}

func TestAComparisonThatIsInterruptedOrKilledKeepsItsWork(t *testing.T) {
	t.Parallel()
	m := inShop(t, machine.Bare(t))
	require.Equal(t, 1, m.Try(t, "compare", "bash", "true", "--check", "false").Status)
	require.Equal(t, 2, m.Try(t, "compare", "bash,nobody", "true").Status)
	require.Equal(t, 2, m.Try(t, "compare", "bash", "true", "--cwd", filepath.Join(m.Home, "project")).Status)

	latest := func() comparison {
		return machine.Decode[[]comparison](t, m.Run(t, "comparisons", "list", "--json"))[0]
	}
	for signal, status := range map[os.Signal]string{os.Interrupt: "cancelled", syscall.SIGKILL: "interrupted"} {
		started := filepath.Join(m.Home, status)
		cmd := m.Command(machine.Paddock, "compare", "bash", "echo half > work; touch "+started+"; sleep 600", "--check", "true")
		require.NoError(t, cmd.Start())
		eventually(t, "the entry to start", func() bool {
			_, err := os.Stat(started)
			return err == nil && latest().Entries[0].Step == "working"
		})
		require.NoError(t, cmd.Process.Signal(signal))
		_ = cmd.Wait()
		if signal == os.Interrupt {
			require.Equal(t, 130, cmd.ProcessState.ExitCode())
		}
		c := latest()
		require.Equal(t, status, c.Status)
		require.Equal(t, status, c.Entries[0].Status)
		require.False(t, c.Entries[0].Check.Passed)
		require.Equal(t, "half\n", readText(t, c.Entries[0].Path, "work"))
	}
}
