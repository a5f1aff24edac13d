package anthropic

import (
	"cmp"
	"encoding/json"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
	"github.com/paddock-app/paddock/runtimes/tools"
	format "github.com/paddock-app/paddock/runtimes/tools/anthropic"
)

// blocks gathers a reply's content from its stream.
type blocks []*block

type block struct {
	start sdk.ContentBlockStartEventContentBlockUnion
	// body is the text, the thinking or the tool's input.
	body      strings.Builder
	signature string
}

func (all *blocks) take(event sdk.MessageStreamEventUnion) {
	if event.Type == "content_block_start" {
		*all = append(*all, &block{start: event.ContentBlock})
	} else if event.Type == "content_block_delta" && len(*all) > 0 {
		last := (*all)[len(*all)-1]
		last.body.WriteString(event.Delta.Text + event.Delta.Thinking + event.Delta.PartialJSON)
		last.signature += event.Delta.Signature
	}
}

func (all blocks) finish(offered []tools.Tool, reply *provider.Reply) {
	var content []any
	for _, b := range all {
		switch body := b.start.Text + b.start.Thinking + b.body.String(); b.start.Type {
		case "text":
			if strings.TrimSpace(body) != "" { // The API refuses a blank one.
				content = append(content, map[string]any{"type": "text", "text": body})
			}
		case "thinking":
			signature := b.start.Signature + b.signature
			content = append(content, map[string]any{"type": "thinking", "thinking": body, "signature": signature})
		case "tool_use":
			input := json.RawMessage(cmp.Or(body, b.start.JSON.Input.Raw(), "{}"))
			use := map[string]any{"type": "tool_use", "id": b.start.ID, "name": b.start.Name, "input": input}
			doc, err := json.Marshal(use)
			call, _ := format.ParseCall(offered, doc)
			if err != nil { // The tool's response tells the model that this is not JSON.
				call = tools.Request{ID: b.start.ID, Name: b.start.Name, Args: json.RawMessage(body)}
				use["input"] = struct{}{}
			}
			content = append(content, use)
			reply.Calls = append(reply.Calls, call)
		default:
			content = append(content, json.RawMessage(b.start.RawJSON()))
		}
	}
	if len(reply.Calls) > 0 {
		reply.Ending = provider.Finished
		reply.Message, _ = json.Marshal(map[string]any{"role": "assistant", "content": content})
	}
}

func steps(request provider.Request) (messages []sdk.MessageParam) {
	for _, step := range request.Steps {
		var results []json.RawMessage
		for i, call := range step.Calls {
			results = append(results, format.Result(call, step.Responses[i]))
		}
		answer, _ := json.Marshal(map[string]any{"role": "user", "content": results})
		messages = append(messages, param.Override[sdk.MessageParam](step.Message))
		messages = append(messages, param.Override[sdk.MessageParam](json.RawMessage(answer)))
	}
	return messages
}
