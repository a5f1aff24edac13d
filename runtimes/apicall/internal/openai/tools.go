package openai

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"

	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
	"github.com/paddock-app/paddock/runtimes/tools"
	format "github.com/paddock-app/paddock/runtimes/tools/openai"
)

func toolOptions(request provider.Request) []option.RequestOption {
	if len(request.Tools) == 0 {
		return nil
	}
	return []option.RequestOption{option.WithJSONSet("tools", format.Definitions(request.Tools))}
}

// An assistant gathers a reply's message from its stream.
type assistant struct {
	text     strings.Builder
	thoughts thoughts
	calls    []*toolCall
}

type toolCall struct {
	index     int64
	id, name  string
	arguments strings.Builder
	// extra has the signature that Google's compatible API wants back.
	extra string
}

func (a *assistant) take(d delta, pieces []sdk.ChatCompletionChunkChoiceDeltaToolCall) {
	a.text.WriteString(d.Content.text)
	a.thoughts.take(d)
	for _, piece := range pieces {
		call := a.callOf(piece)
		call.name = cmp.Or(call.name, piece.Function.Name)
		call.extra = cmp.Or(call.extra, piece.JSON.ExtraFields["extra_content"].Raw())
		call.arguments.WriteString(piece.Function.Arguments)
	}
}

// callOf goes by the id too, since some compatible servers give every call the index 0.
func (a *assistant) callOf(delta sdk.ChatCompletionChunkChoiceDeltaToolCall) *toolCall {
	for _, call := range slices.Backward(a.calls) {
		if call.index == delta.Index && (delta.ID == "" || delta.ID == call.id) {
			return call
		}
	}
	a.calls = append(a.calls, &toolCall{index: delta.Index, id: cmp.Or(delta.ID, "call_"+rand.Text())})
	return a.calls[len(a.calls)-1]
}

// finish takes the calls of a whole reply, which some compatible servers end with "stop".
func (a *assistant) finish(offered []tools.Tool, reply *provider.Reply) {
	if len(a.calls) == 0 || reply.StopReason != "tool_calls" && reply.Ending != provider.Finished {
		return
	}
	var calls []json.RawMessage
	for _, c := range a.calls {
		function := map[string]string{"name": c.name, "arguments": cmp.Or(c.arguments.String(), "{}")}
		use := map[string]any{"id": c.id, "type": "function", "function": function}
		if c.extra != "" {
			use["extra_content"] = json.RawMessage(c.extra)
		}
		doc, _ := json.Marshal(use)
		call, _ := format.ParseCall(offered, doc)
		calls = append(calls, doc)
		reply.Calls = append(reply.Calls, call)
	}
	reply.Ending = provider.Finished
	message := map[string]any{"role": "assistant", "content": a.text.String(), "tool_calls": calls}
	a.thoughts.addTo(message)
	reply.Message, _ = json.Marshal(message)
}

func steps(request provider.Request) (messages []sdk.ChatCompletionMessageParamUnion) {
	for _, step := range request.Steps {
		messages = append(messages, param.Override[sdk.ChatCompletionMessageParamUnion](step.Message))
		for i, call := range step.Calls {
			result := format.Result(call, step.Responses[i])
			messages = append(messages, param.Override[sdk.ChatCompletionMessageParamUnion](result))
		}
	}
	return messages
}

func earlierCall(m provider.Message) []sdk.ChatCompletionMessageParamUnion {
	use := sdk.ChatCompletionMessageFunctionToolCallParam{ID: m.Call.ID}
	use.Function.Name = m.Call.Name
	use.Function.Arguments = string(m.Call.Args)
	said := sdk.AssistantMessage(m.Text)
	said.OfAssistant.ToolCalls = []sdk.ChatCompletionMessageToolCallUnionParam{{OfFunction: &use}}
	return []sdk.ChatCompletionMessageParamUnion{said, sdk.ToolMessage(m.Call.Output, m.Call.ID)}
}
