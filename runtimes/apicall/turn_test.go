package apicall

import (
	"bytes"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
)

func TestUsageAndCost(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		result, notices := d.trial(serve(t, stream(d.say("ok"))).URL, nil).run(t)
		require.Empty(t, notices)
		require.EqualValues(t, "1", result.Structured["num_turns"])
		require.Equal(t, map[string]any{"id": "r1", "model": "", "stop_reason": d.finished}, result.Structured["payload"])
		u := result.Usage
		require.Equal(t, []int64{100, 1000, 50, 20}, []int64{u.InputTokens, u.CacheReadTokens, u.OutputTokens, u.ReasoningTokens})
		if d.id == "openai-compat" {
			require.Nil(t, result.CostUSD)
			return
		}
		require.InDelta(t, map[string]float64{"anthropic": 0.00135, "openai": 0.00075, "gemini": 0.00075}[d.id], *result.CostUSD, 1e-12)
		require.Equal(t, runtimes.CostEstimated, *result.CostSource)
	})
}

func TestCacheWritesArePricedForTheModelThatAnswered(t *testing.T) {
	d := anthropicDialect
	d.start = sse("message_start", `{"type":"message_start","message":{"model":"claude-haiku-4-5-20251001",`+
		`"usage":{"cache_creation_input_tokens":3000,"cache_creation":{"ephemeral_5m_input_tokens":2000,"ephemeral_1h_input_tokens":1000}}}}`)
	result, _ := d.trial(serve(t, stream(d.say("ok"))).URL, nil).run(t)
	require.Equal(t, "claude-haiku-4-5-20251001", result.Usage.Model)
	require.InDelta(t, (2000*1.25+1000*2+50*5)/1e6, *result.CostUSD, 1e-12)
}

func (c trial) withPrices(t *testing.T, text string) trial {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "prices.json"), []byte(text), 0o600))
	c.environ = append(c.environ, "PADDOCK_HOME="+dir)
	return c
}

func TestTheUsersPrices(t *testing.T) {
	c := compatDialect.trial(serve(t, stream(compatDialect.say("ok"))).URL, nil)
	result, _ := c.withPrices(t, `{"gpt-5": {"input": 1, "output": 2}}`).run(t)
	require.InDelta(t, 0.0012, *result.CostUSD, 1e-12)

	result, notices := c.withPrices(t, `{`).run(t)
	require.True(t, result.Success)
	require.Nil(t, result.CostUSD)
	require.Contains(t, notices[0].Message, "prices.json: line 1")
}

func TestBudget(t *testing.T) {
	d := anthropicDialect
	s := serve(t, stream(d.say("ok")))
	c := d.trial(s.URL, nil)
	c.BudgetUSD = 1
	result, _ := c.run(t)
	require.True(t, result.Success)
	require.Contains(t, s.requests()[0].body, `"max_tokens":4096`)

	c.BudgetUSD = 0.001
	result, _ = c.run(t)
	require.Equal(t, runtimes.CodeBudget, result.Error.Code)
	require.Contains(t, s.requests()[1].body, `"max_tokens":67`)

	c.input.Model = "unheard-of"
	_, err := c.start(t)
	require.ErrorIs(t, err, runtimes.ErrInvalid)
	require.ErrorContains(t, err, "unheard-of has no known price")

	c = openaiDialect.trial(serve(t, stream(fill(openaiDialect.text, "ok")+data(`{"type":"response.completed"}`))).URL, nil)
	c.BudgetUSD = 1
	result, _ = c.run(t)
	require.Equal(t, runtimes.CodeBudget, result.Error.Code)
	require.Contains(t, result.Error.Message, "reports no tokens")
}

func TestWhatIsNoWholeAnswerFails(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		half := d.start + fill(d.text, "half")
		for want, c := range map[string]struct{ events, output string }{
			"cut off at max_tokens (4096)": {half + fill(d.end, d.cut), "half"},
			"refused to answer":            {d.start + fill(d.end, d.refused), ""},
			"empty reply":                  {d.start + fill(d.thought, "hmm") + fill(d.end, d.finished), ""},
			"before it was complete":       {half, "half"},
			"Overloaded":                   {half + d.overloaded, "half"},
		} {
			s := serve(t, stream(c.events))
			result, _ := d.trial(s.URL, runtimes.Config{"max_tokens": 4096}).run(t)
			require.Equal(t, runtimes.CodeTurnFailed, result.Error.Code, want)
			require.Contains(t, result.Error.Message, want)
			require.Equal(t, c.output, result.Output)
			require.Len(t, s.requests(), 1)
		}
	})
}

func TestARefusalIsQuoted(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		events := data(`{"choices":[{"delta":{"refusal":"Not that."},"finish_reason":"stop"}]}`)
		switch d.id {
		case "anthropic":
			events = sse("message_delta", `{"type":"message_delta","delta":{"stop_reason":"refusal","stop_details":{"type":"refusal","explanation":"Not that."}}}`)
		case "openai":
			events = data(`{"type":"response.refusal.delta","delta":"Not that."}`) + fill(d.end, d.finished)
		case "gemini":
			events = data(`{"promptFeedback":{"blockReason":"OTHER","blockReasonMessage":"Not that."}}`)
		}
		result, _ := d.trial(serve(t, stream(events)).URL, nil).run(t)
		require.Regexp(t, `refused to answer \(\w+\)\. Not that\.`, result.Error.Message)
	})
}

func TestRetries(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		t.Parallel()
		s := serve(t, stream(d.start+d.overloaded), respond(503, "0", "<html>"), stream(d.say("ok")))
		result, notices := d.trial(s.URL, nil).run(t)
		require.Equal(t, "ok", result.Output, result.Errors)
		require.Len(t, notices, 2)
		require.Equal(t, runtimes.NoticeRetrying, notices[1].Code)
		require.Regexp(t, `Attempt 3 of 3 follows in 0s\. .* 503: Service Unavailable`, notices[1].Message)
		require.Equal(t, s.requests()[0].body, s.requests()[2].body)

		for _, c := range []struct {
			refusal  http.HandlerFunc
			attempts int
			code     runtimes.ErrorCode
			fix      string
		}{
			{respond(429, "0", "slow down"), 3, runtimes.CodeRateLimit, "Wait"},
			{respond(429, "3600", ""), 1, runtimes.CodeRateLimit, "Try again in 1h0m0s"},
			{respond(429, time.Now().Add(48*time.Hour).UTC().Format(http.TimeFormat), ""), 1, runtimes.CodeRateLimit, "Try again in 4"},
			{respond(429, "", `{"error":{"code":"insufficient_quota"}}`), 1, runtimes.CodeRateLimit, "credit"},
			{respond(404, "", ""), 1, runtimes.CodeTurnFailed, "model_id"},
			{respond(d.rejectStatus, "", d.rejection), 1, runtimes.CodeAuth, "paddock keys set TEST_KEY"},
		} {
			s := serve(t, c.refusal)
			result, _ := d.trial(s.URL, nil).run(t)
			require.Equal(t, c.code, result.Error.Code)
			require.Contains(t, result.Error.Fix, c.fix)
			require.Len(t, s.requests(), c.attempts)
		}
	})
}

func TestADroppedConnectionIsTriedAgain(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		t.Parallel()
		s := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, stream(d.say("ok")))
		result, notices := d.trial(s.URL, nil).run(t)
		require.Equal(t, "ok", result.Output, result.Errors)
		require.Len(t, notices, 1)
	})
}

func TestGeminiSaysInTheBodyWhenToComeBack(t *testing.T) {
	wait, again := retryDelay(provider.ParseError(429, []byte(`{"error":{"code":429,"details":[{"retryDelay":"7s"}]}}`)), 1)
	require.True(t, again)
	require.Equal(t, 7*time.Second, wait)
}

func TestCancelEndsTheWaitForARetry(t *testing.T) {
	s := serve(t, respond(429, "60", ""))
	run, err := openaiDialect.trial(s.URL, nil).start(t)
	require.NoError(t, err)
	for event := range run.Events() {
		if notice, ok := event.Body.(runtimes.Notice); ok {
			require.Contains(t, notice.Message, "follows in 1m0s")
			run.Cancel()
		}
	}
	require.Equal(t, runtimes.StatusCancelled, run.Wait().Status)
	require.Len(t, s.requests(), 1)
}

func TestCancelClosesTheConnectionInSilence(t *testing.T) {
	var logged bytes.Buffer
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)
	eachDialect(t, func(t *testing.T, d dialect) {
		closed := make(chan struct{})
		c := d.trial(serve(t, func(w http.ResponseWriter, r *http.Request) {
			d.obey(w, r)
			close(closed)
		}).URL, nil)
		c.input.Text = "<<hang>>"
		run, err := c.start(t)
		require.NoError(t, err)
		for event := range run.Events() {
			if event.Type() == "text_delta" {
				run.Cancel()
			}
		}
		<-closed
		require.Equal(t, runtimes.StatusCancelled, run.Wait().Status)
		require.Empty(t, logged.String())
	})
}
