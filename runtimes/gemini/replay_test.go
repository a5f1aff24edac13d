package gemini

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/replay"
)

// The recordings are of Gemini CLI 0.72.0 on the scripted model, trimmed.

func TestMain(m *testing.M) { replay.Main(m) }

func allow(context.Context, runtimes.PermissionRequest) runtimes.Decision {
	return runtimes.Decision{Kind: runtimes.AllowOnce}
}

func TestARunWithTools(t *testing.T) {
	session := replay.Open(t, New(), "tools", runtimes.Options{OnPermission: allow})
	events, result := replay.Run(t, session, runtimes.Input{Text: "Work with Gemini"}, nil)
	require.Equal(t, `
reasoning_delta: ****
Let me****
think.
text_delta: Looking.
context: {"usedTokens":156,"maxTokens":1048576}
tool_started: Bash echo okapi
tool_finished: okapi
context: {"usedTokens":335,"maxTokens":1048576}
tool_started: Edit a.txt
permission_request: Allow Edit?
permission_resolved: allow_once
tool_finished:
text_delta: All done.
context: {"usedTokens":335,"maxTokens":1048576}
done: completed`, "\n"+replay.Outline(events), result.Errors)
	require.Len(t, result.FilesChanged, 1)
	require.Equal(t, runtimes.CostEstimated, result.Usage.CostSource)
}

func TestOneProcessServesRunsUntilTheQuotaIsSpent(t *testing.T) {
	warm := &runtimes.Warm{}
	session := replay.Open(t, New(), "warm", runtimes.Options{Warm: warm})
	events, result := replay.Run(t, session, runtimes.Input{Text: "[[limited 1]]"}, nil)
	require.Equal(t, `
notice: retrying: The provider is limiting the rate of requests, so Gemini CLI is retrying in 6s (attempt 1 of 10).
text_delta: The limit has passed.
context: {"usedTokens":160,"maxTokens":1048576}
done: completed`, "\n"+replay.Outline(events), result.Errors)

	_, result = replay.Run(t, session, runtimes.Input{Text: "[[say Again.]]"}, nil)
	require.Equal(t, "Again.", result.Output, result.Errors)
	require.EqualValues(t, 160, result.TokensUsed)

	_, result = replay.Run(t, session, runtimes.Input{Text: "[[spent 7200]]"}, nil)
	require.True(t, result.Error.QuotaSpent, result.Errors)
	require.False(t, warm.Holds())
}

func TestADailyQuotaResetsAtMidnightInCalifornia(t *testing.T) {
	const message = "You have exhausted your daily quota on this model."
	summer := time.Date(2026, 7, 1, 6, 0, 0, 0, time.UTC)
	require.Equal(t, new(summer.Add(time.Hour)), dailyReset(message, summer))
	require.Nil(t, dailyReset("Your project has passed its spending cap.", summer))
}
