// Package bench measures the built command. docs/performance.md has the figures.
package bench

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/stats"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestMain(m *testing.M) {
	if flag.Parse(); flag.Lookup("test.bench").Value.String() != "" {
		machine.Main(m, "-tags", "guests")
	}
}

// A series is timings, of which the median is reported.
type series []time.Duration

func (s *series) time(work func()) {
	started := time.Now()
	work()
	*s = append(*s, time.Since(started))
}

func (s series) medianMS() float64 {
	return float64(stats.Median(s).Microseconds()) / 1000
}

func BenchmarkVersion(b *testing.B) {
	m := machine.Bare(b)
	var took series
	for b.Loop() {
		took.time(func() { m.Run(b, "--version") })
	}
	b.ReportMetric(took.medianMS(), "median-ms")
}

// smallRepository makes one of the machine's folder, with 100 files and an ignored one.
func smallRepository(b *testing.B, m *machine.Machine) {
	files := map[string]string{"project/.gitignore": "*.log\n", "project/build.log": ""}
	for i := range 100 {
		files[fmt.Sprintf("project/package%d/file%d.go", i/10, i)] = strings.Repeat(fmt.Sprintln("// line of", i), 200)
	}
	m.Files(b, files)
	const commit = "git init -q && git add -A && git -c user.name=Test -c user.email=test@example.com commit -qm First"
	require.NoError(b, m.Command("/bin/sh", "-c", commit).Run())
}

// BenchmarkTurn takes turns between Paddock and the agent's own one-shot command.
func BenchmarkTurn(b *testing.B) {
	for _, command := range [][]string{{"claude", "--print"}, {"codex", "exec", "--skip-git-repo-check", "-"}} {
		b.Run(command[0], func(b *testing.B) {
			m := machine.New(b)
			smallRepository(b, m)
			var through, bare series
			for b.Loop() {
				through.time(func() { m.Run(b, "run", command[0], "hello") })
				cmd := m.Command(filepath.Join(m.Bin, command[0]), command[1:]...)
				cmd.Stdin = strings.NewReader("hello")
				bare.time(func() { require.NoError(b, cmd.Run()) })
			}
			b.ReportMetric(through.medianMS(), "paddock-ms")
			b.ReportMetric(bare.medianMS(), "bare-ms")
			b.ReportMetric(through.medianMS()/bare.medianMS(), "ratio")
		})
	}
}

// BenchmarkStream replays Claude Code's protocol from a file, since no real agent
// is fast enough. Events are parsed, redacted, recorded and printed.
func BenchmarkStream(b *testing.B) {
	for _, events := range []int{200_000, 1_000_000} {
		b.Run(fmt.Sprint(events), func(b *testing.B) {
			m := machine.Bare(b)
			const delta = `{"type":"stream_event","event":{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"token "}},` +
				`"session_id":"6764ab73-dd4c-483f-9b9e-92ca8ffdb3dd","parent_tool_use_id":null,"uuid":"578db0a0-d50c-41b4-bbe9-eb68567b311c"}` + "\n"
			const whole = `{"type":"assistant","message":{"content":[{"type":"text"}]}}` + "\n" + `{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t","name":"Read"}]}}` + "\n"
			m.Files(b, map[string]string{"stream": strings.Repeat(strings.Repeat(delta, 1000)+whole, events/1000) + `{"type":"result"}` + "\n" +
				`{"type":"system","subtype":"session_state_changed","state":"idle"}` + "\n"})
			m.Program(b, "claude", `exec cat "$HOME/stream"`)

			var took series
			var peak float64
			for b.Loop() {
				cmd := m.Command(machine.Paddock, "run", "claude", "go", "--output", "ndjson")
				stdout, err := cmd.StdoutPipe()
				require.NoError(b, err)
				took.time(func() {
					require.NoError(b, cmd.Start())
					lines := bufio.NewScanner(stdout)
					for range events - 2000 { // The process is still there to be asked.
						require.True(b, lines.Scan())
					}
					peak = max(peak, peakMiB(b, cmd.Process.Pid))
					_, _ = io.Copy(io.Discard, stdout)
					require.NoError(b, cmd.Wait())
				})
			}
			b.ReportMetric(float64(events)/took.medianMS()*1000, "events/s")
			b.ReportMetric(peak, "peak-MiB")
		})
	}
}

func peakMiB(b *testing.B, pid int) (kib float64) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	require.NoError(b, err)
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(line, &kib)
	require.NoError(b, err)
	return kib / 1024
}

// BenchmarkCancel times Ctrl-C to exit, with a tool that ignores SIGTERM.
func BenchmarkCancel(b *testing.B) {
	const stubborn = `trap "" TERM; touch up; sleep 60`
	for _, run := range [][2]string{{"claude", "[[sh " + stubborn + "]]"}, {"codex", "[[escalate " + stubborn + "]]"}, {"bash", stubborn}} {
		b.Run(run[0], func(b *testing.B) {
			m := machine.New(b)
			var took series
			for b.Loop() {
				cmd := m.Command(machine.Paddock, "run", run[0], run[1], "--on-permission", "allow")
				require.NoError(b, cmd.Start())
				require.Eventually(b, func() bool { return os.Remove(filepath.Join(m.Dir, "up")) == nil }, time.Minute, 10*time.Millisecond)
				took.time(func() { _, _ = cmd.Process.Signal(os.Interrupt), cmd.Wait() })
			}
			b.ReportMetric(float64(slices.Max(took).Milliseconds()), "slowest-ms")
		})
	}
}

// BenchmarkDoctor compares the doctor with asking each CLI for the same facts.
func BenchmarkDoctor(b *testing.B) {
	m := machine.New(b)
	var first, repeat, own series
	for b.Loop() {
		first.time(func() { m.Run(b, "doctor", "--fresh") })
		repeat.time(func() { m.Run(b, "doctor") })
		own.time(func() {
			for agent, commands := range map[string][]string{
				"claude":   {"--version", "auth status", "mcp list", "plugin list"},
				"codex":    {"--version", "login status", "debug models", "mcp list", "plugin list"},
				"gemini":   {"--version", "--list-models -o json", "mcp list", "skills list", "extensions list"},
				"opencode": {"--version", "auth list", "models", "mcp list", "debug skill"},
			} {
				for _, command := range commands {
					_ = m.Command(filepath.Join(m.Bin, agent), strings.Fields(command)...).Run() // Some fail for "none".
				}
			}
		})
	}
	b.ReportMetric(first.medianMS(), "first-ms")
	b.ReportMetric(repeat.medianMS(), "repeat-ms")
	b.ReportMetric(own.medianMS(), "own-commands-ms")
}

// BenchmarkRejectedKey times a run whose key the provider rejects.
func BenchmarkRejectedKey(b *testing.B) {
	for _, agent := range []string{"claude", "codex"} {
		b.Run(agent, func(b *testing.B) {
			m := machine.New(b)
			var took series
			for b.Loop() {
				took.time(func() { require.Contains(b, m.Try(b, "run", agent, "[[status 401]]").Stderr, "AUTH") })
			}
			b.ReportMetric(float64(slices.Max(took).Milliseconds()), "slowest-ms")
		})
	}
}
