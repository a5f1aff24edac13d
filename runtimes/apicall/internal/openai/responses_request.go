package openai

import (
	"encoding/json"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"github.com/openai/openai-go/v3/shared"

	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
	"github.com/paddock-app/paddock/runtimes/tools"
	format "github.com/paddock-app/paddock/runtimes/tools/openai"
)

// minOutputTokens is the lowest limit that the API takes.
const minOutputTokens = 16

// extras are what a request asks for beyond the user's settings.
type extras struct {
	// summary is the reasoning as text.
	summary bool
	// encrypted is the reasoning in the form that goes back with a tool's response.
	encrypted bool
}

type object = map[string]any

func responseParams(request provider.Request, ask extras) responses.ResponseNewParams {
	p := responses.ResponseNewParams{
		Model:           request.Model,
		MaxOutputTokens: sdk.Int(max(minOutputTokens, int64(request.MaxTokens))),
		Store:           sdk.Bool(false), // By default, OpenAI keeps each conversation.
	}
	p.Reasoning.Effort = shared.ReasoningEffort(request.Effort)
	if ask.summary {
		p.Reasoning.Summary = shared.ReasoningSummaryAuto
	}
	if ask.encrypted && len(request.Tools) > 0 {
		p.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
	}
	if request.System != "" {
		p.Instructions = sdk.String(request.System)
	}
	if request.Temperature != nil {
		p.Temperature = sdk.Float(*request.Temperature)
	}
	return p
}

// responseOptions sets what holds JSON that must go as it is.
func responseOptions(request provider.Request) []option.RequestOption {
	opts := []option.RequestOption{option.WithJSONSet("input", input(request))}
	if len(request.Tools) > 0 {
		opts = append(opts, option.WithJSONSet("tools", functions(request.Tools)))
	}
	if len(request.Schema) > 0 {
		answer := object{"type": "json_schema", "name": "answer", "strict": true, "schema": request.Schema}
		opts = append(opts, option.WithJSONSet("text.format", answer))
	}
	return opts
}

// functions are Chat Completions' definitions, unwrapped. Here strict is the default,
// which would make every argument required.
func functions(offered []tools.Tool) []object {
	var definitions []struct {
		Function struct {
			Name, Description string
			Parameters        json.RawMessage
		}
	}
	_ = json.Unmarshal(format.Definitions(offered), &definitions) // They were just marshalled.
	var all []object
	for _, definition := range definitions {
		f := definition.Function
		all = append(all, object{
			"type": "function", "name": f.Name, "description": f.Description,
			"parameters": f.Parameters, "strict": false,
		})
	}
	return all
}

func input(request provider.Request) []any {
	var items []any
	for _, m := range request.Messages {
		if m.Text != "" || len(m.Images) > 0 {
			items = append(items, inputMessage(m))
		}
		if call := m.Call; call != nil {
			use := object{
				"type": "function_call", "call_id": call.ID, "name": call.Name, "arguments": string(call.Args),
			}
			items = append(items, use, callOutput(call.ID, call.Output))
		}
	}
	for _, step := range request.Steps {
		var said []json.RawMessage
		_ = json.Unmarshal(step.Message, &said) // This package wrote it.
		for _, item := range said {
			items = append(items, item)
		}
		for i, call := range step.Calls {
			items = append(items, callOutput(call.ID, step.Responses[i].String()))
		}
	}
	return items
}

func inputMessage(m provider.Message) object {
	if m.Assistant {
		return object{"role": "assistant", "content": m.Text}
	}
	var parts []object
	for _, image := range m.Images {
		parts = append(parts, object{"type": "input_image", "image_url": dataURL(image), "detail": "auto"})
	}
	if m.Text != "" {
		parts = append(parts, object{"type": "input_text", "text": m.Text})
	}
	return object{"role": "user", "content": parts}
}

func callOutput(id, text string) object {
	return object{"type": "function_call_output", "call_id": id, "output": text}
}
