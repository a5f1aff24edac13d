package store

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/pack"
)

func TestEachHitIsFoundOnceAcrossTheRoundsOfASearch(t *testing.T) {
	r, h := rand.New(rand.NewPCG(5, 6)), newHome(t)
	h.put(claudeFile("s"), h.prompt("Hello"))
	h.sync()
	var times []int64
	// Many blocks end at the same time, also where a round ends.
	addBlocks := func(count int) {
		require.NoError(t, h.change(t.Context(), "add blocks", func(w *script) {
			for i := range count {
				m := transcript.Message{Kind: transcript.Answer, At: 1000 + r.Int64N(40), Text: strings.Repeat(" ", 1500)}
				if r.IntN(20) == 0 {
					m.Text = fmt.Sprint("quince ", i)
					times = append(times, m.At)
				}
				w.insertBlocks(blockOwner{session: 1}, i, pack.Blocks([]transcript.Message{m}))
			}
		}))
	}
	addBlocks(3 * firstRound)
	h.sync()
	addBlocks(100) // These are not in the filter.
	slices.Sort(times)
	slices.Reverse(times)

	timesFound := func(filter Filter) (found []int64) {
		for _, hit := range h.find(Search{Text: "quince", Filter: filter}) {
			found = append(found, hit.Timestamp.UnixMilli())
		}
		return found
	}
	require.Equal(t, times, timesFound(Filter{}))
	for _, limit := range []int{1, len(times) / 2, len(times) - 1} {
		require.Equal(t, times[:limit], timesFound(Filter{Limit: limit}))
	}
	between := slices.DeleteFunc(times, func(at int64) bool { return at < 1010 || at > 1020 })
	require.Equal(t, between, timesFound(Filter{Since: time.UnixMilli(1010), Until: time.UnixMilli(1020)}))
}

func TestSkimLeavesTheCacheAsItWas(t *testing.T) {
	h := newHome(t)
	h.db.SetMaxOpenConns(1)
	cacheSize := func(db querier) int {
		sizes, err := query(t.Context(), db, single[int], `PRAGMA cache_size`)
		require.NoError(t, err)
		return sizes[0]
	}
	usual := cacheSize(h.db)
	ctx, cancel := context.WithCancel(t.Context())
	err := h.skim(ctx, "look", func(db querier) error {
		require.NotEqual(t, usual, cacheSize(db))
		cancel()
		return ctx.Err()
	})
	require.ErrorIs(t, err, context.Canceled)
	require.Equal(t, usual, cacheSize(h.db))
}
