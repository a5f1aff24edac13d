package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

// publishPrices serves a table in which "made-up" has the rate that is returned, or is broken while that is negative.
func publishPrices(t *testing.T, m *machine.Machine) (rate, asked *atomic.Int64) {
	rate, asked = new(atomic.Int64), new(atomic.Int64)
	publisher := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		const model = `{"id": "made-up", "match": {"equals": "made-up"}, "prices": {"input_mtok": 1, "output_mtok": %d}}`
		const table = `[{"id": "anthropic", "models": [%[1]s]}, {"id": "openai", "models": [%[1]s]}, {"id": "google", "models": [%[1]s]}]`
		_, _ = fmt.Fprintf(w, table, fmt.Sprintf(model, rate.Load()))
	}))
	t.Cleanup(publisher.Close)
	m.Env = append(m.Env, "PADDOCK_PRICES_URL="+publisher.URL)
	m.Files(t, map[string]string{".claude/projects/p/s.jsonl": claudeLines("/work", "five tokens", "made-up")})
	return rate, asked
}

func totalCost(t *testing.T, m *machine.Machine) any {
	return machine.Decode[struct{ Total object }](t, m.Run(t, "usage", "--json")).Total["costUsd"]
}

func TestPricesAreUpdatedAndSet(t *testing.T) {
	m := machine.Bare(t)
	rate, _ := publishPrices(t, m)
	require.Nil(t, totalCost(t, m))

	rate.Store(2e6)
	m.Run(t, "prices", "update")
	require.InDelta(t, 10, totalCost(t, m), 1e-9)
	rate.Store(-1)
	failed := m.Try(t, "prices", "update")
	require.Equal(t, 1, failed.Status)
	require.Contains(t, failed.Stderr, "a rate is negative; the prices are unchanged")
	require.InDelta(t, 10, totalCost(t, m), 1e-9)

	m.Run(t, "prices", "set", "Made-Up", "--input", "0", "--output", "1000000")
	require.InDelta(t, 5, totalCost(t, m), 1e-9)
	own := list(t, m, "prices", "list")[0]
	require.Equal(t, []any{"made-up", "user", 1e6, nil}, []any{own["model"], own["source"], own["output"], own["cacheRead"]})
	for _, flags := range [][]string{{}, {"--input", "1"}, {"--input", "-1", "--output", "1"}, {"--input", "NaN", "--output", "1"}} {
		require.Equal(t, 2, m.Try(t, append([]string{"prices", "set", "made-up"}, flags...)...).Status, flags)
	}
	m.Run(t, "prices", "set", "made-up", "--remove")
	require.InDelta(t, 10, totalCost(t, m), 1e-9)
	require.Regexp(t, `made-up +1 +2000000 +downloaded`, m.Run(t, "prices", "list"))
}

func TestPricesAreUpdatedDailyUnlessOffline(t *testing.T) {
	m := machine.Bare(t)
	rate, asked := publishPrices(t, m)
	rate.Store(2e6)
	m.Try(t, "doctor", "claude")
	require.Nil(t, totalCost(t, m))
	require.Zero(t, asked.Load())

	m.Env = append(m.Env, "PADDOCK_OFFLINE=")
	m.Try(t, "doctor", "claude", "codex")
	eventually(t, "the prices", func() bool { return totalCost(t, m) != nil })
	m.Try(t, "doctor", "claude")
	require.InDelta(t, 10, totalCost(t, m), 1e-9)
	require.EqualValues(t, 1, asked.Load())
}
