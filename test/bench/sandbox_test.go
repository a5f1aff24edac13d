package bench

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/internal/stats"
	"github.com/paddock-app/paddock/sandbox"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func openSandbox(b *testing.B) *sandbox.Sandbox {
	s := sandbox.New(sandbox.Options{Worker: built.Worker(b), CacheDir: built.GuestCache()})
	b.Cleanup(s.Close)
	return s
}

// reply returns a chat completion of about the given size, most of it small objects.
func reply(size int) json.RawMessage {
	const token = `{"token":"word","logprob":-0.25,"bytes":[119,111,114,100]},`
	return fmt.Appendf(nil, `{"logprobs":[%s{}],"choices":[{"message":{"content":"Hello there"}}]}`, strings.Repeat(token, size/len(token)))
}

// meanOf returns the time of one call among count, back to back, in milliseconds.
// So it includes the clean-up that a worker does after it has answered.
func meanOf(b *testing.B, count int, call func() error) float64 {
	require.NoError(b, call())
	started := time.Now()
	for range count {
		require.NoError(b, call())
	}
	return time.Since(started).Seconds() * 1000 / float64(count)
}

func BenchmarkSandboxCall(b *testing.B) {
	s, doc := openSandbox(b), reply(1<<10)
	const script = `function run(state) { return { output: state.choices[0].message.content.toUpperCase() } }`
	node, err := exec.Command("node", "--print", "process.execPath").Output() // Past any version manager's shim.
	require.NoError(b, err)
	spawn := func() error {
		cmd := exec.Command(strings.TrimSpace(string(node)), "-e", script+`; console.log(JSON.stringify(run(JSON.parse(fs.readFileSync(0)))))`)
		cmd.Env, cmd.Stdin = []string{}, strings.NewReader(string(doc))
		return cmd.Run()
	}
	for name, call := range map[string]func() (sandbox.Result, error){
		"JavaScript": func() (sandbox.Result, error) {
			return s.Transform(b.Context(), sandbox.Code{Source: []byte(script)}, doc, json.RawMessage("{}"), sandbox.Limits{})
		},
		"JSONPath": func() (sandbox.Result, error) {
			return s.Extract(b.Context(), map[string]string{"output": "$.choices[0].message.content"}, doc, sandbox.Limits{})
		},
		"Jinja": func() (sandbox.Result, error) {
			variables := fmt.Appendf(nil, `{"prompt_xml":%q,"runtime_config":{"model_id":"llama3.2"}}`, strings.Repeat("word ", 200))
			return s.Render(b.Context(), json.RawMessage(`{"model":"{{ runtime_config.model_id }}","prompt":"{{ prompt_xml }}","stream":false}`), variables, sandbox.Limits{})
		},
	} {
		b.Run(name, func(b *testing.B) {
			var own, nodes []float64
			for b.Loop() {
				own = append(own, meanOf(b, 300, func() error { _, err := call(); return err }))
				nodes = append(nodes, meanOf(b, 10, spawn))
			}
			b.ReportMetric(stats.Median(own), "ms/call")
			b.ReportMetric(stats.Median(nodes), "node-ms")
			b.ReportMetric(stats.Median(nodes)/stats.Median(own), "x-node")
		})
	}
}

func BenchmarkSandboxExtraction(b *testing.B) {
	s := openSandbox(b)
	for _, megabytes := range []int{1, 5, 20} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			var times []float64
			for doc := reply(megabytes * 1e6); b.Loop(); {
				times = append(times, meanOf(b, 1, func() error {
					_, err := s.Extract(b.Context(), map[string]string{"output": "$.choices[0].message.content"}, doc, sandbox.Limits{})
					return err
				}))
			}
			b.ReportMetric(stats.Median(times), "ms/call")
		})
	}
}

func BenchmarkSandboxOvershoot(b *testing.B) {
	s, limits := openSandbox(b), sandbox.Limits{Time: 100 * time.Millisecond}
	call := func(script string) error {
		_, err := s.Transform(b.Context(), sandbox.Code{Source: []byte(script)}, json.RawMessage("{}"), json.RawMessage("{}"), limits)
		return err
	}
	var worst time.Duration
	for b.Loop() {
		for range 10 {
			require.NoError(b, call(`const run = () => 1`))
			started := time.Now()
			require.ErrorContains(b, call(`function run() { for (;;); }`), "time limit")
			worst = max(worst, time.Since(started)-limits.Time)
		}
	}
	b.ReportMetric(worst.Seconds()*1000, "worst-ms")
}

// BenchmarkRunHTTP times the whole command, with its guests compiled.
func BenchmarkRunHTTP(b *testing.B) {
	m := machine.Bare(b)
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(`{"response":"ok"}`)) }))
	defer service.Close()
	m.Run(b, "agents", "add", "local", "--template", "ollama-generate", "--model", "m", "--config", `{"url":"`+service.URL+`"}`)
	run := func() { require.Equal(b, "ok", m.Run(b, "run", "local", "hello")) }
	run()
	var took series
	for b.Loop() {
		for range 7 {
			took.time(run)
		}
	}
	b.ReportMetric(took.medianMS(), "median-ms")
}
