package codex

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/replay"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
)

// The recordings are of Codex 0.177.3 on the scripted model, trimmed.

func TestMain(m *testing.M) { replay.Main(m) }

func allow(context.Context, runtimes.PermissionRequest) runtimes.Decision {
	return runtimes.Decision{Kind: runtimes.AllowOnce}
}

func TestRecordedRuns(t *testing.T) {
	for _, c := range []struct {
		recording, prompt string
		options           runtimes.Options
		tokens            int64
		want              string
	}{
		{recording: "tools", prompt: "Work with Codex", tokens: 1165, want: `
reasoning_delta: Let me think.
text_delta: Looking.
tool_started: Bash echo okapi /bin/bash -lc 'echo okapi'
permission_request: Allow this command outside Codex's sandbox?
This needs to write outside the sandbox.
permission_resolved: allow_once
tool_finished: okapi
context: {"usedTokens":160,"maxTokens":258400}
plan: {"items":[{"text":"Dig","status":"in_progress"}]}
context: {"usedTokens":335,"maxTokens":258400}
tool_started: Edit a.txt
permission_request: Allow Edit?
permission_resolved: allow_once
tool_finished:
text_delta: All done.
done: completed`},
		{recording: "subagent", prompt: "Ask a helper", tokens: 655, want: `
tool_started: Agent helper
context: {"usedTokens":160,"maxTokens":258400}
text_delta: Delegated.
  text_delta: Hello from the mock.
tool_finished: Hello from the mock.
context: {"usedTokens":335,"maxTokens":258400}
done: completed`},
		{
			recording: "plan", prompt: "Plan it", options: runtimes.Options{PermissionMode: runtimes.ModePlan},
			tokens: 320, want: `
text_delta: One

context: {"usedTokens":160,"maxTokens":258400}
permission_request: Carry out this plan? One

permission_resolved: allow_once ask
text_delta: Done.
done: completed`,
		},
		{recording: "rejected", prompt: "[[status 401]]", want: `
notice: retrying: The provider rejected the login, so Codex is retrying (attempt 1 of 3).
error: AUTH
done: failed`},
		{
			recording: "exec", prompt: "hello", options: runtimes.Options{Config: runtimes.Config{"extra_args": []string{"-v"}}},
			tokens: 495, want: `
text_delta: Running a tool.
tool_started: Bash /bin/bash -lc 'echo okapi'
tool_finished: okapi
text_delta: Tool finished.
done: completed`,
		},
	} {
		t.Run(c.recording, func(t *testing.T) {
			t.Parallel()
			c.options.OnPermission = allow
			events, result := replay.Run(t, replay.Open(t, New(), c.recording, c.options), runtimes.Input{Text: c.prompt}, nil)
			require.Equal(t, c.want, "\n"+replay.Outline(events), result.Errors)
			require.Equal(t, c.tokens, result.TokensUsed)
		})
	}
}

func TestOneProcessServesRunsUntilTheQuotaIsSpent(t *testing.T) {
	warm := &runtimes.Warm{}
	session := replay.Open(t, New(), "warm", runtimes.Options{Warm: warm})
	events, _ := replay.Run(t, session, runtimes.Input{Text: "[[quota 37 62]]"}, nil)
	require.Regexp(t, `quota: .*"minutes":300,"usedPercent":37,.*"minutes":10080,"usedPercent":62,`, replay.Outline(events))

	_, result := replay.Run(t, session, runtimes.Input{Text: "[[say Again.]]"}, nil)
	require.Equal(t, "Again.", result.Output, result.Errors)
	require.EqualValues(t, 160, result.TokensUsed)
	require.True(t, warm.Holds())

	events, result = replay.Run(t, session, runtimes.Input{Text: "[[spent 7200]]"}, nil)
	require.True(t, result.Error.QuotaSpent, result.Errors)
	require.Equal(t, runtimetest.Bodies[runtimes.Quota](events)[0].Windows[0].ResetsAt, result.Error.ResetsAt)
	require.Zero(t, result.TokensUsed)
	require.False(t, warm.Holds())
}
