package runtimes

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/userfile"
)

// A Result is a run's events, folded.
type Result struct {
	Success bool   `json:"success"`
	Status  Status `json:"status"`
	// Output is the final answer, or as much of it as there was.
	Output string `json:"output"`
	// Structured holds what is particular to the runtime, as decoded JSON.
	Structured   map[string]any `json:"structured"`
	FilesChanged []string       `json:"files_changed"`
	// TokensUsed counts input, cache and output together.
	TokensUsed int64 `json:"tokens_used"`
	// CostUSD is nil where it is unknown.
	CostUSD    *float64    `json:"cost_usd"`
	CostSource *CostSource `json:"cost_source"`
	DurationMS int64       `json:"duration_ms"`
	Errors     []string    `json:"errors"`
	SessionID  string      `json:"session_id"`

	// Usage is the sum of the run's usage events.
	Usage Usage `json:"-"`
	// Error is set where the run failed or timed out.
	Error *Error `json:"-"`
	// Unread is the input that the agent never read, because the run ended first.
	Unread []Input `json:"-"`
}

// An answer is the latest part of a run's text: what comes before a tool call is
// commentary.
type answer struct {
	part string
	text []byte
}

func (a *answer) add(delta TextDelta) {
	if delta.Replace || delta.PartID != a.part {
		a.part, a.text = delta.PartID, a.text[:0]
	}
	a.text = append(a.text, delta.Text...)
}

func (a *answer) String() string { return string(a.text) }

// A tally keeps of the events only what a Result needs.
type tally struct {
	answer  answer
	usage   Usage
	failure *Error
}

func (t *tally) add(body Body) {
	switch body := body.(type) {
	case TextDelta:
		t.answer.add(body)
	case Usage:
		t.usage = t.usage.Add(body)
	case Failure:
		t.failure = &body.Error
	}
}

func (r *Run) fold(status Status, outcome Outcome, took time.Duration) Result {
	usage := r.tally.usage
	result := Result{
		Success: status == StatusCompleted, Status: status, Output: r.tally.answer.String(),
		Structured: r.structured(outcome), FilesChanged: []string{}, Errors: []string{},
		TokensUsed: usage.Tokens(), CostUSD: usage.CostUSD, DurationMS: took.Milliseconds(),
		SessionID: r.session.ID(), Usage: usage, Error: r.tally.failure, Unread: r.unreadInputs(),
	}
	if usage.CostUSD != nil {
		result.CostSource = &usage.CostSource
	}
	for _, file := range outcome.FilesChanged {
		if !slices.Contains(result.FilesChanged, file) {
			result.FilesChanged = append(result.FilesChanged, file)
		}
	}
	if failure := result.Error; failure != nil {
		result.Errors = append(result.Errors, strings.TrimSpace(string(failure.Code)+": "+failure.Message+" "+failure.Fix))
	} else if status == StatusCancelled {
		result.Errors = append(result.Errors, "The run was cancelled.")
	}
	return result
}

func (r *Run) structured(outcome Outcome) map[string]any {
	fields := map[string]any{}
	if can, u := r.session.can, r.tally.usage; can.ModelSelection || can.SessionResume {
		fields["native_session_id"] = r.state.NativeID
		fields["usage"] = map[string]int64{
			"input_tokens": u.InputTokens, "output_tokens": u.OutputTokens, "reasoning_tokens": u.ReasoningTokens,
			"cache_tokens": u.CacheTokens, "cache_read_tokens": u.CacheReadTokens,
			"cache_write_tokens": u.CacheWriteTokens, "cache_write_1h_tokens": u.CacheWrite1hTokens,
		}
	}
	maps.Copy(fields, outcome.Structured)
	clean := map[string]any{}
	if doc, err := json.Marshal(fields); err == nil {
		_ = userfile.Unmarshal(r.session.redactor.JSON(doc), &clean)
	}
	return clean
}

// checkAnswer returns how an answer departs from its schema, if there is one.
func checkAnswer(schema json.RawMessage, text string) error {
	if len(schema) == 0 {
		return nil
	}
	var value any
	if json.Unmarshal([]byte(text), &value) != nil {
		return errors.New("it is not JSON")
	}
	compiled, err := compileSchema(schema)
	if err != nil {
		return err
	}
	return compiled.Validate(value)
}
