package bench

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/builtin"
	"github.com/paddock-app/paddock/test/internal/machine"
)

// BenchmarkNextPrompt takes turns between a session that keeps its process and one that
// resumes in a new one. After a rest, Codex has unloaded its session.
func BenchmarkNextPrompt(b *testing.B) {
	for _, c := range []struct {
		name, runtime string
		rest          time.Duration
	}{
		{name: "codex", runtime: "codex"},
		{name: "codex-rested", runtime: "codex", rest: 11 * time.Second},
		{name: "gemini", runtime: "gemini"},
		{name: "opencode", runtime: "opencode"},
	} {
		b.Run(c.name, func(b *testing.B) {
			m := machine.New(b)
			registry := builtin.Registry(runtimes.Host{Environ: m.Environ})
			prompter := func(warm *runtimes.Warm) func() {
				session, err := registry.Open(b.Context(), c.runtime, runtimes.Options{Dir: m.Dir, Warm: warm})
				require.NoError(b, err)
				b.Cleanup(session.Close)
				return func() {
					run, err := session.Run(b.Context(), runtimes.Input{Text: "hello"})
					require.NoError(b, err)
					require.Empty(b, run.Wait().Errors)
				}
			}
			holder := &runtimes.Warm{}
			b.Cleanup(holder.Close)
			promptCold, promptWarm := prompter(nil), prompter(holder)
			promptCold()
			promptWarm()
			var cold, warm series
			for b.Loop() {
				cold.time(promptCold)
				time.Sleep(c.rest)
				warm.time(promptWarm)
			}
			b.ReportMetric(warm.medianMS(), "warm-ms")
			b.ReportMetric(cold.medianMS(), "cold-ms")
			b.ReportMetric(warm.medianMS()/cold.medianMS(), "ratio")
		})
	}
}
