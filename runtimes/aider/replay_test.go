package aider

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/replay"
)

// These scripts are written from aider's source. They are no recordings of the real program.

func TestMain(m *testing.M) { replay.Main(m) }

var planning = runtimes.Options{PermissionMode: runtimes.ModePlan}

func TestAnAnswerAfterARetry(t *testing.T) {
	events, result := replay.Run(t, replay.Open(t, New(), "answer", planning), runtimes.Input{Text: "hello"}, nil)
	require.Equal(t, `
notice: retrying: The provider is limiting the rate of requests, so aider is retrying in 2s.
reasoning_delta: Let me think.
text_delta: The answer is 42.
context: {"usedTokens":2345,"maxTokens":0}
done: completed`, "\n"+replay.Outline(events), result.Errors)
	require.Equal(t, new(0.01), result.CostUSD)
}

func TestASpentQuotaIsNotRetried(t *testing.T) {
	events, result := replay.Run(t, replay.Open(t, New(), "spent", planning), runtimes.Input{Text: "hello"}, nil)
	require.Equal(t, "error: RATE_LIMIT\ndone: failed", replay.Outline(events))
	require.True(t, result.Error.QuotaSpent)
}
