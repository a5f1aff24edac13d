package bench

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/builtin"
	"github.com/paddock-app/paddock/store"
	"github.com/paddock-app/paddock/test/internal/machine"
)

// BenchmarkNextTurn takes turns between a chat that keeps its agent warm and one that
// doesn't. As in a keeper, each turn opens a session and is recorded.
func BenchmarkNextTurn(b *testing.B) {
	for _, id := range []string{"claude", "codex"} {
		b.Run(id, func(b *testing.B) {
			m := machine.New(b)
			db, err := store.Open(b.Context(), filepath.Join(m.Home, "data"))
			require.NoError(b, err)
			defer db.Close()
			host := db.Host()
			registry := builtin.Registry(runtimes.Host{Environ: m.Environ, Journal: host.Journal, Ledger: host.Ledger})
			turn := func(opts *runtimes.Options) {
				session, err := registry.Open(b.Context(), id, *opts)
				require.NoError(b, err)
				defer session.Close()
				run, err := session.Run(b.Context(), runtimes.Input{Text: "hello", Expand: true})
				require.NoError(b, err)
				result := run.Wait()
				require.True(b, result.Success, result.Errors)
				opts.ID = session.ID()
			}
			coldChat := runtimes.Options{Dir: m.Dir, KeepProcesses: true}
			warmChat := runtimes.Options{Dir: m.Dir, KeepProcesses: true, Warm: &runtimes.Warm{}}
			defer warmChat.Warm.Close()
			turn(&coldChat)
			turn(&warmChat)

			var cold, warm series
			for b.Loop() {
				cold.time(func() { turn(&coldChat) })
				warm.time(func() { turn(&warmChat) })
			}
			b.ReportMetric(cold.medianMS(), "cold-ms")
			b.ReportMetric(warm.medianMS(), "warm-ms")
			b.ReportMetric(warm.medianMS()/cold.medianMS(), "ratio")
		})
	}
}
