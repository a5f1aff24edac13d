package gemini

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
)

func TestACommandsFolderAndBackgroundComeFromItsExplanation(t *testing.T) {
	for explanation, want := range map[string]string{
		"[current working directory /p] (Build)": `{"command":"make"}`,
		"[in app/[id]]":                          `{"command":"make","dir_path":"app/[id]"}`,
		"[in sub] (Build [all]) [background]":    `{"command":"make","dir_path":"sub","is_background":true}`,
	} {
		call := acpclient.Call{ID: "run_shell_command__1", Output: explanation, Preview: runtimes.Preview{Command: "make"}}
		describe(runtimes.Setup{}, nil, &call)
		require.JSONEq(t, want, string(call.Input))
		require.False(t, call.AlwaysAsk)
	}
	unclear := acpclient.Call{ID: "run_shell_command__1", Output: "[in a] (b] (Build)"}
	describe(runtimes.Setup{}, nil, &unclear)
	require.True(t, unclear.AlwaysAsk)
}

func TestASubagentThatGeminiRefusesIsNoMissingPermission(t *testing.T) {
	const refusal = `Tool execution for "Generalist Agent" denied by policy.`
	call := acpclient.Call{ID: "invoke_agent__1", Failed: true, Done: true, Output: refusal}
	describe(runtimes.Setup{}, nil, &call)
	require.False(t, call.Denied)
	require.Equal(t, refusal+" "+subagentsRefused, call.Output)
}

func TestTheHintAtAFailedMCPServerIsFoundOnceHoweverItIsSplit(t *testing.T) {
	const stderr = "Ripgrep is not available.\nMCP issues detected. Run /mcp list for status.\n"
	for size := 1; size <= len(stderr); size++ {
		var w mcpWatch
		found := 0
		for piece := range slices.Chunk([]byte(stderr), size) {
			_, _ = w.Write(piece)
			if w.hinted.Swap(false) {
				found++
			}
		}
		require.Equal(t, 1, found, size)
	}
}

func TestTheUsersOwnServersAndHooksAreKnown(t *testing.T) {
	home := t.TempDir()
	setup := runtimes.Setup{Dir: t.TempDir(), Environ: []string{"GEMINI_CLI_HOME=" + home}}
	const own = `{"mcpServers":{"shop":{"command":"shop"}},"hooks":{"AfterAgent":[{"hooks":[{"command":"fmt"}]}]}}`
	require.NoError(t, os.Mkdir(filepath.Join(home, ".gemini"), 0o700))
	require.NoError(t, os.WriteFile(settingsFile(setup), []byte(own), 0o600))
	dialect := acpclient.Dialect{}
	dialect.Launch.Env = runtimes.Env{}
	require.NoError(t, prepare(t.Context(), runtimes.Request{Setup: setup, Trusted: true}, &dialect))
	t.Cleanup(dialect.Cleanups[0])

	call := acpclient.Call{ID: "mcp_shop_order__1"}
	dialect.Tool(&call)
	require.Equal(t, "mcp__shop__order", call.Name)
	require.True(t, dialect.HookAtEnd)
	require.Equal(t, `pa\$word`, dialect.Literal("pa$word"))
}
