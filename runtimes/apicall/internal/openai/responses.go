package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/openai/openai-go/v3/responses"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/tools"
	format "github.com/paddock-app/paddock/runtimes/tools/openai"
)

// Responses implements [provider.API] with OpenAI's Responses API. Its reasoning
// models take tools only there.
type Responses struct{}

// Models implements [provider.API].
func (Responses) Models(ctx context.Context, at provider.Endpoint) ([]doctor.Model, error) {
	return Chat{}.Models(ctx, at)
}

var (
	// neverReasons matches the models that refuse any setting about reasoning.
	neverReasons   = lazyregexp.New(`^(ft:)?(gpt-[34]|chatgpt-)|-chat\b`)
	refusedSummary = lazyregexp.New(`(?i)reasoning\.summary|reasoning summaries`)
	refusedInclude = lazyregexp.New(`(?i)encrypted content is not supported`)
)

// Stream implements [provider.API].
func (Responses) Stream(
	ctx context.Context, at provider.Endpoint, request provider.Request, reply *provider.Reply,
) error {
	reasons := request.Effort != "none" && !neverReasons().MatchString(request.Model)
	ask := extras{summary: reasons, encrypted: reasons}
	for {
		err := streamResponse(ctx, at, request, ask, reply)
		refusal, refused := errors.AsType[*provider.StatusError](err)
		// An organisation that is not verified gets no summaries, and a model that is new
		// to us may not reason. Neither refusal costs anything.
		switch {
		case !refused || reply.ID != "":
			return err
		case ask.summary && refusedSummary().MatchString(refusal.Message):
			ask.summary = false
		case ask.encrypted && refusedInclude().MatchString(refusal.Message):
			ask.encrypted = false
		default:
			return err
		}
	}
}

func streamResponse(
	ctx context.Context, at provider.Endpoint, request provider.Request, ask extras, reply *provider.Reply,
) error {
	service := responses.NewResponseService(options(at)...)
	stream := service.NewStreaming(ctx, responseParams(request, ask), responseOptions(request)...)
	defer func() { _ = stream.Close() }()
	said := output{reply: reply, offered: request.Tools}
	for stream.Next() {
		if err := said.take([]byte(stream.Current().RawJSON())); err != nil {
			return err
		}
	}
	if failure, ok := errors.AsType[*ssestream.StreamError](stream.Err()); ok {
		return provider.ParseError(0, failure.Event.Data)
	}
	return stream.Err()
}

// An event has the fields that matter of any event in a response's stream.
type event struct {
	Type     string
	Delta    string
	Item     json.RawMessage
	Response struct {
		ID, Model, Status string
		Error             json.RawMessage
		Incomplete        struct{ Reason string } `json:"incomplete_details"`
		Usage             struct {
			Input        int64 `json:"input_tokens"`
			Output       int64 `json:"output_tokens"`
			InputDetails struct {
				Read    int64 `json:"cached_tokens"`
				Written int64 `json:"cache_write_tokens"`
			} `json:"input_tokens_details"`
			OutputDetails struct {
				Reasoning int64 `json:"reasoning_tokens"`
			} `json:"output_tokens_details"`
		}
	}
}

// An output gathers a reply from its stream.
type output struct {
	reply   *provider.Reply
	offered []tools.Tool
	// items go back with the calls' responses.
	items []json.RawMessage
	calls []tools.Request
	// summarised is set once a paragraph of reasoning is whole.
	summarised bool
}

func (o *output) take(doc []byte) error {
	var e event
	_ = json.Unmarshal(doc, &e) // A field of another shape stays empty.
	reply := o.reply
	reply.ID = cmp.Or(e.Response.ID, reply.ID)
	reply.Model = cmp.Or(e.Response.Model, reply.Model)
	if u := e.Response.Usage; u.Input+u.Output > 0 {
		read, written := u.InputDetails.Read, u.InputDetails.Written
		reply.Usage = runtimes.Usage{
			InputTokens: max(0, u.Input-read-written), CacheReadTokens: read, CacheWriteTokens: written,
			OutputTokens: u.Output, ReasoningTokens: u.OutputDetails.Reasoning,
		}
	}
	switch e.Type {
	case "response.output_text.delta":
		reply.Text(e.Delta)
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		if o.summarised {
			reply.Reasoning("\n\n")
		}
		o.summarised = false
		reply.Reasoning(e.Delta)
	case "response.reasoning_summary_part.done":
		o.summarised = true
	case "response.refusal.delta":
		reply.Explanation += e.Delta
	case "response.output_item.done":
		o.takeItem(e.Item)
	case "response.completed":
		o.complete()
	case "response.incomplete":
		reply.StopReason = cmp.Or(e.Response.Incomplete.Reason, "incomplete")
		reply.Ending = incompleteEnding(reply.StopReason)
	case "response.failed":
		body, _ := json.Marshal(map[string]any{"error": e.Response.Error})
		return provider.ParseError(0, body)
	case "error":
		return provider.ParseError(0, []byte(`{"error":`+string(doc)+`}`))
	}
	return nil
}

func (o *output) takeItem(doc json.RawMessage) {
	var item struct {
		Type, Phase, Name, Arguments string
		CallID                       string `json:"call_id"`
		Encrypted                    string `json:"encrypted_content"`
	}
	_ = json.Unmarshal(doc, &item) // A field of another shape stays empty.
	switch {
	case item.Type == "reasoning" && item.Encrypted == "":
		return // Nothing is stored at OpenAI, so its id alone would be refused.
	case item.Type == "message" && item.Phase == "commentary":
		o.reply.EndPart()
	case item.Type == "function_call":
		function := map[string]string{"name": item.Name, "arguments": cmp.Or(item.Arguments, "{}")}
		asChat, _ := json.Marshal(map[string]any{"id": item.CallID, "function": function})
		call, _ := format.ParseCall(o.offered, asChat)
		o.calls = append(o.calls, call)
	}
	o.items = append(o.items, doc)
}

func (o *output) complete() {
	o.reply.StopReason = "completed"
	if o.reply.Explanation != "" {
		o.reply.StopReason = "refusal"
		o.reply.Ending = provider.Refused
	} else if len(o.calls) > 0 {
		o.reply.Calls = o.calls
		o.reply.Message, _ = json.Marshal(o.items)
	}
}

func incompleteEnding(reason string) provider.Ending {
	switch reason {
	case "max_output_tokens":
		return provider.OutOfTokens
	case "content_filter":
		return provider.Refused
	default:
		return provider.Aborted
	}
}
