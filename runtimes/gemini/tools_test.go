package gemini

import (
	"os"
	"path/filepath"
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

func TestTheDebugLogNamesTheServersThatDidNotStart(t *testing.T) {
	const log = `[2026-12-31T14:17:34.744Z] [LOG] [MCP error] Error during discovery for MCP server 'absent': spawn nope ENOENT Error: spawn nope ENOENT
[2026-12-31T14:17:34.746Z] [LOG] [MCP error] Error during discovery for MCP server 'shop': MCP error -32000: Connection closed _McpError: MCP error -32000: Connection closed
    at _McpError.fromError (file:///gemini-cli/bundle/chunk.js:1:1)
[2026-12-31T14:17:34.746Z] [LOG] Scheduling MCP context refresh...
`
	require.Equal(t, []runtimes.Notice{
		{Code: runtimes.NoticeWarning, Message: "The MCP server absent did not start: spawn nope ENOENT"},
		{Code: runtimes.NoticeWarning, Message: "The MCP server shop did not start: MCP error -32000: Connection closed"},
	}, failedServers(log))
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
	for _, cleanup := range dialect.Cleanups {
		t.Cleanup(cleanup)
	}

	call := acpclient.Call{ID: "mcp_shop_order__1"}
	dialect.Tool(&call)
	require.Equal(t, "mcp__shop__order", call.Name)
	require.True(t, dialect.HookAtEnd)
	require.Equal(t, `pa\$word`, dialect.Literal("pa$word"))
}
