package conformance

import (
	"strings"
	"testing"
	"time"

	_ "github.com/mattn/go-sqlite3" // For opencode's database.
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/builtin"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestNativeHistoryIsPagedAndRedacted(t *testing.T) {
	for _, id := range []string{"claude", "codex", "gemini", "opencode", "bash"} {
		t.Run(id, func(t *testing.T) {
			m := machine.New(t)
			session, err := builtin.Registry(runtimes.Host{Environ: m.Environ}).Open(t.Context(), id, runtimes.Options{Dir: m.Dir})
			require.NoError(t, err)
			defer session.Close()
			history := func(page runtimes.HistoryPage) (lines []string) {
				messages, err := session.History(t.Context(), page)
				require.NoError(t, err)
				for _, m := range messages {
					require.Equal(t, strings.Contains(m.Text, "[redacted]"), m.Redacted)
					lines = append(lines, string(m.Role)+": "+m.Text)
				}
				return lines
			}
			require.Empty(t, history(runtimes.HistoryPage{}))

			began := time.Now().Add(-time.Second)
			run, err := session.Run(t.Context(), runtimes.Input{Text: "echo " + machine.Key})
			require.NoError(t, err)
			require.True(t, run.Wait().Success)
			if id == "bash" {
				require.Empty(t, history(runtimes.HistoryPage{}))
				return
			}
			whole := []string{"user: echo [redacted]", "assistant: Hello from the mock."}
			require.Equal(t, whole, history(runtimes.HistoryPage{Since: began}))
			require.Equal(t, whole[1:], history(runtimes.HistoryPage{Limit: 1}))
			require.Empty(t, history(runtimes.HistoryPage{Since: time.Now().Add(time.Hour)}))
		})
	}
}
