package transform

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
	"github.com/paddock-app/paddock/sandbox"
)

func newSandbox(t *testing.T) *sandbox.Sandbox {
	box := sandbox.New(sandbox.Options{Worker: built.Worker(t), CacheDir: built.GuestCache()})
	t.Cleanup(box.Close)
	return box
}

func script(t *testing.T, source string) string {
	path := filepath.Join(t.TempDir(), "script.js")
	require.NoError(t, os.WriteFile(path, []byte(source), 0o600))
	return path
}

func TestConformance(t *testing.T) {
	config := runtimes.Config{
		"transform":      script(t, `function run({ prompt_xml: output }) { while (output === "hang"); return output === "fail" ? fail() : { output } }`),
		"sandbox_limits": map[string]int{"time_ms": 100_000},
	}
	runtimetest.Run(t, runtimetest.Subject{
		Runtime: New(), Sandbox: newSandbox(t), Say: func(text string) string { return text }, Hang: "hang", Fail: "fail",
		Setup: func(*testing.T) ([]string, runtimes.Options) { return nil, runtimes.Options{Config: config} },
	})
}

func TestWhatBecomesOfTheReturnedValue(t *testing.T) {
	registry, err := runtimes.NewRegistry(runtimes.Host{Sandbox: newSandbox(t)}, New())
	require.NoError(t, err)
	run := func(returned string) runtimes.Result {
		config := runtimes.Config{"transform": script(t, "\ufeffexport const run = async (state, config) =>\r\n("+returned+")"), "pass_context": true, "own": 3}
		result, err := registry.Execute(t.Context(), "transform", runtimes.Task{PromptXML: "hi", RuntimeConfig: config})
		require.NoError(t, err)
		return result
	}
	for returned, want := range map[string]string{
		`{ output: "text", other: 1 }`:          "text",
		`{ output: 1 }`:                         `{"output":1}`,
		`{ __audit: 1 }`:                        `{}`,
		`{ __audit: {}, z: config.own, state }`: `{"z":3,"state":{"context":{},"prompt_xml":"hi"}}`,
		`{ z: [1, ","], __audit: {}, a: "\"" }`: `{"z":[1,","],"a":"\""}`,
	} {
		require.Equal(t, want, run(returned).Output, returned)
	}
	result := run(`{ output: "a", __audit: { tokens_used: 9, cost_usd: "free" } }`)
	structured, _ := json.Marshal(result.Structured)
	require.JSONEq(t, `{"state_delta":{"output":"a"},"audit":{"tokens_used":9,"cost_usd":"free"}}`, string(structured))
	require.Equal(t, []any{int64(9), (*float64)(nil)}, []any{result.TokensUsed, result.CostUSD})

	require.Contains(t, run(`[1]`).Errors[0], "returned a list, and not an object")
	require.Regexp(t, `^SANDBOX: script.js, line 2, column \d+: TypeError`, run(`state.none.more`).Errors[0])
}
