package bench

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

// BenchmarkWarmTurn compares a chat's first turn with its later ones.
func BenchmarkWarmTurn(b *testing.B) {
	for _, agent := range []string{"claude", "codex"} {
		b.Run(agent, func(b *testing.B) {
			m := machine.New(b)
			var cold, warm series
			var private float64
			for b.Loop() {
				chat := m.OpenChat(b, agent)
				cold.time(func() { chat.Say("hello") })
				for range 3 {
					warm.time(func() { chat.Say("again") })
				}
				for _, pid := range m.Keepers() {
					private = max(private, privateMB(b, pid))
				}
				chat.Close()
				m.EndKeepers()
			}
			b.ReportMetric(cold.medianMS(), "cold-ms")
			b.ReportMetric(warm.medianMS(), "warm-ms")
			b.ReportMetric(warm.medianMS()/cold.medianMS(), "ratio")
			b.ReportMetric(private, "keeper-MB")
		})
	}
}

// BenchmarkBareNextTurn takes turns between a chat's later turns and those of a bare
// "codex app-server", which are the least that Paddock's can take.
func BenchmarkBareNextTurn(b *testing.B) {
	m := machine.New(b)
	var through, bare series
	for b.Loop() {
		chat, server := m.OpenChat(b, "codex"), openAppServer(b, m)
		chat.Say("hello")
		server.say("hello")
		for range 3 {
			through.time(func() { chat.Say("again") })
			bare.time(func() { server.say("again") })
		}
		server.close()
		chat.Close()
		m.EndKeepers()
	}
	b.ReportMetric(through.medianMS(), "paddock-ms")
	b.ReportMetric(bare.medianMS(), "bare-ms")
	b.ReportMetric(through.medianMS()/bare.medianMS(), "ratio")
}

// privateMB leaves out the program's own pages, which all of its processes share.
func privateMB(b *testing.B, pid int) (kib float64) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	require.NoError(b, err)
	_, line, _ := strings.Cut(string(status), "RssAnon:")
	_, err = fmt.Sscan(line, &kib)
	require.NoError(b, err)
	return kib * 1024 / 1e6
}

// BenchmarkAttach times the command from its start to the live run's latest output.
func BenchmarkAttach(b *testing.B) {
	m := machine.Bare(b)
	id := strings.TrimSpace(m.Run(b, "run", "bash", "--detach", "seq 1000; echo latest; sleep 600"))
	var took series
	for b.Loop() {
		cmd := m.Command(machine.Paddock, "attach", id, "--output", "ndjson")
		stdout, err := cmd.StdoutPipe()
		require.NoError(b, err)
		took.time(func() {
			require.NoError(b, cmd.Start())
			for lines := bufio.NewScanner(stdout); !strings.Contains(lines.Text(), "latest"); {
				require.True(b, lines.Scan())
			}
		})
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
	}
	b.ReportMetric(took.medianMS(), "median-ms")
}

// BenchmarkDetached64 has 64 runs live at once, each with its own keeper and watcher.
func BenchmarkDetached64(b *testing.B) {
	const runs = 64
	var took series
	var private float64
	for b.Loop() {
		m := machine.Bare(b)
		took.time(func() {
			var started, ended sync.WaitGroup
			started.Add(runs)
			for n := range runs {
				ended.Go(func() {
					script := fmt.Sprintf("until [ -e go ]; do sleep 0.2; done; seq -f %d.%%g 2000", n)
					id := strings.TrimSpace(m.Try(b, "run", "bash", "--detach", script).Stdout)
					started.Done()
					var want strings.Builder
					for i := range 2000 {
						fmt.Fprintf(&want, "%d.%d\n", n, i+1)
					}
					assert.Equal(b, machine.Output{Stdout: want.String()}, m.Try(b, "attach", id))
				})
			}
			started.Wait()
			assert.Len(b, m.Keepers(), runs)
			for _, pid := range m.Keepers() {
				private = max(private, privateMB(b, pid))
			}
			m.Files(b, map[string]string{"project/go": ""})
			ended.Wait()
		})
	}
	b.ReportMetric(took.medianMS(), "median-ms")
	b.ReportMetric(private, "largest-keeper-MB")
}
