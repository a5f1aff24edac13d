package usage

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/runtimes"
)

func TestTheUsersPriceAppliesToPastRuns(t *testing.T) {
	dir := t.TempDir()
	const own = `{"m": {"input": 2, "output": 0, "tiers": [{"above": 1000000, "input": 4, "output": 0}]}}`
	require.NoError(t, os.WriteFile(filepath.Join(dir, "prices.json"), []byte(own), 0o600))
	book, err := prices.OpenBook(dir)
	require.NoError(t, err)
	costOf := func(model string, millions int64, recorded float64, source runtimes.CostSource) float64 {
		used := runtimes.Usage{Model: model, InputTokens: millions * 1e6, CostUSD: &recorded, CostSource: source}
		record := Record{Runs: []*Run{{Requests: []Request{{Usage: used}}}}}
		total, err := record.Total(book)
		require.NoError(t, err)
		return *total.CostUSD
	}

	require.InDelta(t, 2, costOf("m", 1, 9, runtimes.CostEstimated), 1e-9)
	require.InDelta(t, 9, costOf("m", 1, 9, runtimes.CostReported), 1e-9)
	require.InDelta(t, 9, costOf("other", 1, 9, runtimes.CostEstimated), 1e-9)
	require.InDelta(t, 6, costOf("m", 3, 6, runtimes.CostEstimated), 1e-9, "a sum of requests has no tier")
}
