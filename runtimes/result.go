package runtimes

import (
	"cmp"
	"encoding/json"
	"maps"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/capture"
	"github.com/paddock-app/paddock/internal/rules"
	"github.com/paddock-app/paddock/internal/userfile"
)

// A Result is a run's events, folded.
type Result struct {
	Success bool   `json:"success"`
	Status  Status `json:"status"`
	// Output is the final answer, or as much of it as there was.
	Output string `json:"output"`
	// Parsed is the answer of a run that met its [Options.Schema], else nil.
	Parsed json.RawMessage `json:"parsed"`
	// Structured holds what is particular to the runtime, as decoded JSON.
	Structured   map[string]any `json:"structured"`
	FilesChanged []string       `json:"files_changed"`
	// TokensUsed counts input, cache and output together.
	TokensUsed int64 `json:"tokens_used"`
	// CostUSD is nil where it is unknown.
	CostUSD    *float64    `json:"cost_usd"`
	CostSource *CostSource `json:"cost_source"`
	// CostPartial is set where CostUSD leaves out tokens that have no price.
	CostPartial bool     `json:"cost_partial,omitempty"`
	DurationMS  int64    `json:"duration_ms"`
	Errors      []string `json:"errors"`
	// ErrorCode is that of Error, or nil.
	ErrorCode *ErrorCode `json:"error_code"`
	// PermissionDenials lists what the agent wanted to do and was not allowed.
	PermissionDenials []Denial `json:"permission_denials"`
	SessionID         string   `json:"session_id"`

	// Usage is the sum of the run's usage events.
	Usage Usage `json:"-"`
	// Error is set where the run failed or timed out.
	Error *Error `json:"-"`
	// Unread is the input that the agent never read, because the run ended first.
	Unread []Input `json:"-"`
}

// A Denial is a use of a tool that was refused, by the user or by a rule.
type Denial struct {
	ToolName string `json:"tool_name"`
	// Summary is the command, the file or the like.
	Summary string `json:"summary"`
}

// A tally keeps of the events only what a Result needs.
type tally struct {
	answer answer
	usage  Usage
	// unpriced is set while some tokens have no cost.
	unpriced bool
	failure  *Error
	denials  []Denial
	// ranCommands is set once a tool call has a shell command, or a hook has run.
	ranCommands bool
	// summaries holds what each tool call and request was about, by its id.
	summaries map[string]string
}

func (t *tally) describe(id string, preview Preview) {
	const longest = 500
	if t.summaries == nil {
		t.summaries = map[string]string{}
	}
	if summary := cmp.Or(rules.Unwrap(preview.Command), preview.Summary); summary != "" {
		t.summaries[id] = strings.Clone(capture.Clip(summary, longest))
	}
}

func (t *tally) add(event Event) {
	switch body := event.Body.(type) {
	case TextDelta:
		if event.ParentID == "" {
			t.answer.add(body)
		}
	case Usage:
		t.usage = t.usage.Add(body)
		// An agent's own figure also covers the requests before it.
		t.unpriced = t.unpriced && body.CostSource != CostReported || body.CostUSD == nil && body.Tokens() > 0
		t.usage.CostPartial = t.unpriced && t.usage.CostUSD != nil
	case ToolStarted:
		t.describe(body.ID, body.Preview)
		t.ranCommands = t.ranCommands || body.Command != ""
	case PermissionDenied:
		t.denials = append(t.denials, Denial{ToolName: body.ToolName, Summary: t.summaries[body.ID]})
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
		PermissionDenials: append([]Denial{}, r.tally.denials...),
	}
	if result.Success {
		result.Parsed = r.parsedAnswer()
	}
	if result.Success && r.session.options.OutputTransform != "" && len(r.held.text) == 0 {
		result.Output = "" // An empty answer is no event, so the tally has the commentary before it.
	}
	if usage.CostUSD != nil {
		result.CostSource, result.CostPartial = &usage.CostSource, usage.CostPartial
	}
	listed := map[string]bool{}
	for _, file := range outcome.FilesChanged {
		if !listed[file] {
			listed[file] = true
			result.FilesChanged = append(result.FilesChanged, file)
		}
	}
	if failure := result.Error; failure != nil {
		result.ErrorCode = &failure.Code
		summary := string(failure.Code) + ": " + failure.Message + " " + failure.Fix
		result.Errors = append(result.Errors, strings.TrimSpace(summary))
	} else if status == StatusCancelled {
		result.Errors = append(result.Errors, "The run was cancelled.")
	}
	return result
}

func (r *Run) structured(outcome Outcome) map[string]any {
	fields := map[string]any{}
	if can := r.session.can; can.ModelSelection || can.SessionResume {
		u := r.tally.usage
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
