package runtimes_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	. "github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
)

func TestEventsHaveTheirPublishedJSON(t *testing.T) {
	for want, body := range map[string]Body{
		`"session_started","sessionId":"s","nativeId":"n","model":"m"`:   SessionStarted{"s", "n", "m"},
		`"text_delta","text":"a","partId":"p"`:                           TextDelta{Text: "a", PartID: "p"},
		`"reasoning_delta","text":"a","partId":"p","replace":true`:       ReasoningDelta{"a", "p", true},
		`"tool_started","id":"t","name":"Bash","input":{},"command":"x"`: ToolStarted{"t", "Bash", []byte("{}"), Preview{Command: "x"}},
		`"tool_finished","id":"t","output":"","error":false`:             ToolFinished{ID: "t"},
		`"permission_denied","id":"t","toolName":"Bash","reason":"r"`:    PermissionDenied{"t", "Bash", "r"},
		`"notice","code":"c","message":"m"`:                              Notice{"c", "m"},
		`"error","error":{"code":"AUTH","message":"m","fix":"f"}`:        Failure{Error{Code: CodeAuth, Message: "m", Fix: "f"}},
		`"done","status":"completed","exitCode":0,"signal":""`:           Done{StatusCompleted, new(0), ""},
		`"usage","inputTokens":1,"outputTokens":0,"cacheReadTokens":2,"cacheWriteTokens":3,"cacheWrite1hTokens":0,
			"cacheTokens":5,"reasoningTokens":0,"costUsd":null`: Usage{InputTokens: 1, CacheReadTokens: 2}.Add(Usage{CacheWriteTokens: 3}),
	} {
		got, err := json.Marshal(Event{RunID: "s:run1", Body: body})
		require.NoError(t, err)
		require.JSONEq(t, `{"runId":"s:run1","type":`+want+`}`, string(got))
	}
}

func TestWhateverAnAdapterEmitsTheStreamKeepsItsRules(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		var bodies []Body
		for range random.IntN(25) {
			id, cut := strconv.Itoa(random.IntN(3)), random.IntN(len(secret))
			input := json.RawMessage(`{"k":"` + secret + `"}`)
			bodies = append(bodies, [][]Body{
				{SessionStarted{NativeID: id}}, {Done{}}, {Failure{}}, {TextDelta{PartID: "t"}}, {Notice{"c", secret}},
				{TextDelta{Text: secret[:cut], PartID: "t" + id}, Usage{}, TextDelta{Text: secret[cut:], PartID: "t" + id}},
				{ReasoningDelta{Text: secret, PartID: "r" + id, Replace: cut%2 == 0}},
				{ToolStarted{id, "tool", input, Preview{secret, secret, secret}}}, {ToolStarted{ID: id, Name: "tool"}},
				{ToolFinished{ID: id, Output: secret}}, {PermissionDenied{id, "tool", secret}},
			}[random.IntN(11)]...)
		}
		run := start(t, emitting(bodies...).open(t, Options{}), "go")
		doc, err := json.Marshal([]any{collect(t, run), run.Wait()})
		require.NoError(t, err)
		require.NotContains(t, string(doc), secret[:8])
	}
}

func TestResultIsTheLastPartAndTheSumOfUsage(t *testing.T) {
	result := start(t, emitting(
		TextDelta{Text: "Let me look.", PartID: "1"}, Usage{InputTokens: 1, CacheReadTokens: 2},
		TextDelta{Text: "Cut o", PartID: "2"}, TextDelta{"The ", "2", true}, TextDelta{Text: "answers", PartID: "2"},
		Usage{OutputTokens: 4, CostUSD: new(0.5), CostSource: CostReported},
	).open(t, Options{}), "go").Wait()
	require.Equal(t, "The answers", result.Output)
	require.EqualValues(t, 7, result.TokensUsed)
	require.InDelta(t, 0.5, *result.CostUSD, 0)
}

func TestFailuresAreTypedAndRedacted(t *testing.T) {
	for code, turn := range map[ErrorCode]func(context.Context, *Turn) error{
		CodeTurnFailed: func(context.Context, *Turn) error { return errors.New(secret) },
		CodeAuth: func(context.Context, *Turn) error {
			return fmt.Errorf("x: %w", &Error{Code: CodeAuth, Message: secret})
		},
		CodeProcessError: func(context.Context, *Turn) error { panic(secret) },
	} {
		result := start(t, fake{turn: turn}.open(t, Options{}), "go").Wait()
		require.Equal(t, StatusFailed, result.Status)
		require.Equal(t, code, result.Error.Code)
		require.Contains(t, result.Errors[0], "[redacted]")
	}
}

func flooding(emitted *atomic.Int64, count int) fake {
	return fake{turn: func(ctx context.Context, turn *Turn) error {
		for i := 0; i < count && ctx.Err() == nil; i++ {
			turn.Emit(TextDelta{Text: strconv.Itoa(i) + "\n", PartID: "p"})
			emitted.Add(1)
		}
		return ctx.Err()
	}}
}

func TestASlowReaderPausesTheRunAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var emitted atomic.Int64
		run := start(t, flooding(&emitted, 10_000).open(t, Options{}), "go")
		synctest.Wait()
		require.Less(t, emitted.Load(), int64(2000))
		deltas := runtimetest.Bodies[TextDelta](collect(t, run))
		require.Len(t, deltas, 10_000)
		require.Equal(t, "9999\n", deltas[9999].Text)
	})
}

func TestCancelEndsARunThatNobodyReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		session := flooding(new(atomic.Int64), 5000).open(t, Options{})
		run := start(t, session, "go")
		synctest.Wait()
		run.Cancel()
		synctest.Wait()
		require.True(t, start(t, session, "next").Wait().Success)
		events := collect(t, run)
		require.Equal(t, Done{Status: StatusCancelled}, events[len(events)-1].Body)
	})
}

func TestTheTimeOutStandsStillWhileAPersonIsAsked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		session := fake{turn: func(ctx context.Context, turn *Turn) error {
			time.Sleep(40 * time.Second)
			turn.Ask(ctx, PermissionRequest{ToolName: "Bash"})
			<-ctx.Done()
			return ctx.Err()
		}}.open(t, Options{Timeout: time.Minute, OnPermission: func(context.Context, PermissionRequest) Decision {
			time.Sleep(time.Hour)
			return Decision{Kind: AllowOnce}
		}})
		result := start(t, session, "go").Wait()
		require.Equal(t, StatusTimeout, result.Status)
		require.Equal(t, (time.Hour + time.Minute).Milliseconds(), result.DurationMS)
	})
}

func TestOnlyATaskHasADefaultTimeOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := fake{turn: func(ctx context.Context, _ *Turn) error {
			select {
			case <-ctx.Done():
			case <-time.After(time.Hour):
			}
			return ctx.Err()
		}}
		result, err := slow.registry(t).Execute(t.Context(), "Phoney", Task{PromptXML: "go"})
		require.NoError(t, err)
		require.Equal(t, CodeTimeout, result.Error.Code)
		require.EqualValues(t, 60_000, result.DurationMS)
		require.True(t, start(t, slow.open(t, Options{}), "go").Wait().Success)
	})
}

func TestEachLongSilenceGetsOneNotice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		events := collect(t, start(t, fake{turn: func(ctx context.Context, turn *Turn) error {
			time.Sleep(10 * time.Minute)
			turn.Emit(TextDelta{Text: "!", PartID: "p"})
			time.Sleep(29 * time.Second)
			turn.Ask(ctx, PermissionRequest{})
			return nil
		}}.open(t, Options{OnPermission: func(context.Context, PermissionRequest) Decision {
			time.Sleep(time.Hour + time.Second)
			return Decision{Kind: AllowOnce}
		}}), "go"))
		require.Equal(t, []string{"session_started", "notice", "text_delta", "permission_request", "permission_resolved", "done"}, types(events))
	})
}

func TestTheBudgetStopsARun(t *testing.T) {
	result := start(t, fake{Capabilities{CostBudget: true}, func(ctx context.Context, turn *Turn) error {
		for ctx.Err() == nil {
			turn.Emit(Usage{CostUSD: new(0.25)})
		}
		return ctx.Err()
	}}.open(t, Options{BudgetUSD: 1}), "go").Wait()
	require.Equal(t, CodeBudget, result.Error.Code)
	require.InDelta(t, 1.25, *result.CostUSD, 0)
}
