package qwen

import (
	"cmp"
	"strings"

	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

type storedRecord struct {
	UUID, ParentUUID, Type, Subtype, Cwd, Model string
	Timestamp                                   reading.Time
	ForkedFrom                                  struct{ SessionID string }
	Message                                     struct{ Parts []storedPart }
	UsageMetadata                               storedUsage
	ToolCallResult                              struct{ Status string }
	SystemPayload                               struct {
		DisplayText, CustomTitle string
		UIEvent                  storedResponse
	}
}

// A storedUsage's prompt includes the cache, and doesn't tell writes to it from other input.
type storedUsage struct {
	PromptTokenCount, CandidatesTokenCount, ThoughtsTokenCount, CachedContentTokenCount, TotalTokenCount int64
}

// A storedResponse is telemetry of one model request, which a session's log has for its subagents
// too. Their own logs name no model, and those that work on the memory after a turn have no log.
type storedResponse struct {
	storedUsage
	InputTokenCount, OutputTokenCount int64
	Model, SubagentName               string
}

type storedPart struct {
	Text         string
	Thought      bool
	FunctionCall *struct {
		ID, Name string
		Args     transcript.Raw
	}
	FunctionResponse *struct {
		ID       string
		Response struct{ Output, Error string }
	}
}

type recordLog struct{ Turns reading.Turns }

func (l *recordLog) Add(r *storedRecord, b *transcript.Batch) {
	if r.Subtype == "rewind" { // It follows what the first turn that was taken back followed.
		l.Turns.BackTo(b, r.ParentUUID)
	}
	b.Dir = cmp.Or(b.Dir, r.Cwd)
	b.ForkOf = cmp.Or(b.ForkOf, r.ForkedFrom.SessionID)
	b.Title = cmp.Or(r.SystemPayload.CustomTitle, b.Title)
	b.Time(r.Timestamp.Millis())
	b.Step(r.UUID)
	switch r.Type {
	case "user":
		if r.Subtype == "" {
			l.Turns.Start(b, r.ParentUUID)
		}
		r.addPrompt(b)
	case "assistant", "tool_result":
		for _, part := range r.Message.Parts {
			r.addPart(part, b)
		}
		if b.Subagent == "" {
			r.UsageMetadata.bill(b, r.Model)
		}
	case "system":
		b.Blank = true
		if response := r.SystemPayload.UIEvent; response.SubagentName != "" {
			response.PromptTokenCount = response.InputTokenCount
			response.CandidatesTokenCount = response.OutputTokenCount
			response.bill(b, response.Model)
		}
		if r.Subtype == "chat_compression" {
			reading.Summarised(b, "")
		}
	}
}

func (r *storedRecord) addPrompt(b *transcript.Batch) {
	var texts []string
	for _, part := range r.Message.Parts {
		texts = append(texts, part.Text)
	}
	kind := transcript.Notice
	if r.Subtype == "" || r.Subtype == "mid_turn_user_message" {
		kind = transcript.Prompt
	}
	sent := reading.Lines(texts...)
	typed, _, _ := strings.Cut(sent, "\n--- Content from referenced files ---")
	b.Say(kind, strings.TrimSpace(cmp.Or(r.SystemPayload.DisplayText, typed)))
}

func (r *storedRecord) addPart(part storedPart, b *transcript.Batch) {
	switch {
	case part.FunctionCall != nil:
		reading.Call(b, part.FunctionCall.ID, part.FunctionCall.Name, part.FunctionCall.Args)
	case part.FunctionResponse != nil:
		response, status := part.FunctionResponse.Response, r.ToolCallResult.Status
		failed := response.Error != "" || status == "error" || status == "cancelled"
		b.Result(part.FunctionResponse.ID, response.Output+response.Error, failed)
	case r.Type != "assistant":
	case part.Thought:
		b.Say(transcript.Reasoning, part.Text)
	default:
		b.Say(transcript.Answer, part.Text)
	}
}

// bill goes by the total, since only some providers' output includes the thoughts.
func (u storedUsage) bill(b *transcript.Batch, model string) {
	output := max(u.CandidatesTokenCount, u.TotalTokenCount-u.PromptTokenCount)
	b.Bill(reading.CacheApart(transcript.Usage{
		Model: model, Input: u.PromptTokenCount, CacheRead: u.CachedContentTokenCount,
		Output: output, Reasoning: min(u.ThoughtsTokenCount, output),
	}))
}
