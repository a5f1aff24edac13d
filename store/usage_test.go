package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/store/usage"
)

func TestUsageIsGroupedAndPriced(t *testing.T) {
	h := newHome(t)
	h.clock = time.Date(2026, 3, 1, 23, 59, 58, 0, time.Local)
	before := h.answer("before midnight")
	// A block of a message has its own line, and the last has the final count.
	partial := strings.NewReplacer(`"uuid":"`, `"uuid":"0`, `"output_tokens":10`, `"output_tokens":1`).Replace(before)
	h.put(claudeFile("s"), partial)
	h.sync()
	h.clock = h.clock.Add(time.Minute)
	h.put(claudeFile("s"), partial+before+strings.Replace(h.answer("after"), `"m"`, `"claude-sonnet-4-5-20250929"`, 1))
	h.sync()

	rows := func(q usage.Query) map[string]int64 {
		report := h.report(q)
		tokens := map[string]int64{}
		for _, row := range report.Rows {
			tokens[row.Key] = row.Tokens()
		}
		return tokens
	}
	require.Equal(t, map[string]int64{"2026-03-01": 11, "2026-03-02": 11}, rows(by(usage.ByDay)))
	require.Equal(t, map[string]int64{"2026-02-23": 11, "2026-03-02": 11}, rows(by(usage.ByWeek)))
	require.Equal(t, map[string]int64{"2026-03": 22}, rows(by(usage.ByMonth)))
	require.Equal(t, map[string]int64{"/work/shop": 22}, rows(by(usage.ByProject)))
	require.Equal(t, map[string]int64{"m": 11}, rows(usage.Query{By: []usage.Grouping{usage.ByModel}, Until: time.Date(2026, 3, 2, 0, 0, 0, 0, time.Local)}))
	behind := by(usage.BySession)
	behind.Only.By, behind.Only.Key = usage.ByDay, "2026-03-02"
	require.Equal(t, map[string]int64{"claude:s": 11}, rows(behind))

	require.EqualValues(t, 11, h.spent().UnpricedTokens)
	require.InDelta(t, (3+150)/1e6, *h.spent().CostUSD, 1e-12)
	require.NoError(t, os.WriteFile(filepath.Join(filepath.Dir(h.Path()), "prices.json"), []byte(`{"m":{"input":7,"output":1}}`), 0o600))
	require.Zero(t, h.spent().UnpricedTokens)
	require.InDelta(t, (3+150+17)/1e6, *h.spent().CostUSD, 1e-12)
}
