package copilot

import (
	"cmp"
	"maps"
	"slices"

	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

type storedEvent struct {
	Type, ID  string
	Timestamp reading.Time
	// AgentID is set on a subagent's events, which lie among the others.
	AgentID string
	Data    struct {
		Context                                         struct{ Cwd string }
		Content, ReasoningText, Message, SummaryContent string
		// Source is set on what is sent in the user's name.
		Source       string
		ToolRequests []struct {
			ToolCallID, Name string
			Arguments        transcript.Raw
		}
		ToolCallID, ToolName string
		Arguments            transcript.Raw
		Success              bool
		Result               struct{ Content string }
		Error                struct{ Message string }
		ShellExecution       struct{ ExitCode int }
		Usage                storedUsage
		ModelMetrics         map[string]struct{ Usage storedUsage }
	}
}

// A storedUsage's input includes the cache.
type storedUsage struct {
	Model                                                                         string
	InputTokens, OutputTokens, CacheReadTokens, CacheWriteTokens, ReasoningTokens int64
}

func (u storedUsage) since(before storedUsage, model string) transcript.Usage {
	output := max(0, u.OutputTokens-before.OutputTokens)
	return reading.CacheApart(transcript.Usage{
		Model: model, Input: u.InputTokens - before.InputTokens, Output: output,
		CacheRead:  max(0, u.CacheReadTokens-before.CacheReadTokens),
		CacheWrite: max(0, u.CacheWriteTokens-before.CacheWriteTokens),
		Reasoning:  min(output, max(0, u.ReasoningTokens-before.ReasoningTokens)),
	})
}

type eventLog struct {
	// HasRequests is set once a request's own usage has been seen. Older versions write
	// only running totals when they exit, of which Totals has the latest by model.
	HasRequests bool
	Totals      map[string]storedUsage
}

func (l *eventLog) Add(e *storedEvent, b *transcript.Batch) {
	switch e.Type {
	case "session.start":
		b.Dir, b.Blank = cmp.Or(e.Data.Context.Cwd, b.Dir), true
	case "session.shutdown":
		l.billTotals(e, b)
	case "session.usage_record":
		l.HasRequests = true
		e.step(b)
		b.Bill(e.Data.Usage.since(storedUsage{}, e.Data.Usage.Model))
	default:
		b.Subagent = e.AgentID
		e.addTo(b)
		b.Subagent = ""
	}
}

// billTotals dates them by the last message, since an exit may come days later.
func (l *eventLog) billTotals(e *storedEvent, b *transcript.Batch) {
	if l.HasRequests {
		return
	}
	if l.Totals == nil {
		l.Totals = map[string]storedUsage{}
	}
	for _, model := range slices.Sorted(maps.Keys(e.Data.ModelMetrics)) {
		total, before := e.Data.ModelMetrics[model].Usage, l.Totals[model]
		if total.InputTokens < before.InputTokens { // It has counted anew.
			before = storedUsage{}
		}
		b.BillApart(total.since(before, model), e.ID, model)
		l.Totals[model] = total
	}
}

func (e *storedEvent) step(b *transcript.Batch) {
	b.Time(e.Timestamp.Millis())
	b.Step(e.ID)
}

func (e *storedEvent) addTo(b *transcript.Batch) {
	switch d := &e.Data; e.Type {
	case "user.message":
		e.step(b)
		if d.Source == "" || d.Source == "user" || e.AgentID != "" {
			b.Say(transcript.Prompt, d.Content)
		}
	case "assistant.message":
		e.step(b)
		b.Say(transcript.Reasoning, d.ReasoningText)
		b.Say(transcript.Answer, d.Content)
		for _, call := range d.ToolRequests {
			reading.Call(b, call.ToolCallID, call.Name, call.Arguments)
		}
	case "tool.user_requested":
		e.step(b)
		reading.Call(b, d.ToolCallID, d.ToolName, d.Arguments)
	case "tool.execution_complete":
		e.step(b)
		b.Result(d.ToolCallID, cmp.Or(d.Result.Content, d.Error.Message), !d.Success || d.ShellExecution.ExitCode != 0)
	case "session.compaction_complete":
		e.step(b)
		reading.Summarised(b, d.SummaryContent)
	case "session.error":
		e.step(b)
		b.Say(transcript.Failure, d.Message)
	}
}
