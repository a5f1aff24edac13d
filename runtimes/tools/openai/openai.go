// Package openai puts tools into the format of OpenAI's Chat Completions API.
package openai

import (
	"encoding/json"

	"github.com/paddock-app/paddock/runtimes/tools"
	"github.com/paddock-app/paddock/runtimes/tools/internal/lower"
	"github.com/paddock-app/paddock/runtimes/tools/internal/wire"
)

// Definitions returns a request's "tools". They are not strict, since that would
// make every argument required.
func Definitions(offered []tools.Tool) json.RawMessage {
	definitions := []wire.Object{}
	for _, tool := range offered {
		definitions = append(definitions, wire.Object{"type": "function", "function": wire.Object{
			"name": tool.Name, "description": tool.Description, "parameters": lower.Schema(tool.InputSchema, nil),
		}})
	}
	return wire.JSON(definitions)
}

// ParseCall reads one of a message's "tool_calls".
func ParseCall(offered []tools.Tool, toolCall json.RawMessage) (tools.Request, error) {
	var call struct {
		ID       string
		Function struct{ Name, Arguments string }
	}
	err := json.Unmarshal(toolCall, &call)
	args := lower.Arguments(offered, call.Function.Name, json.RawMessage(call.Function.Arguments))
	return tools.Request{ID: call.ID, Name: call.Function.Name, Args: args}, err
}

// Result returns the message that answers a call.
func Result(call tools.Request, response tools.Response) json.RawMessage {
	return wire.JSON(wire.Object{"role": "tool", "tool_call_id": call.ID, "content": response.String()})
}
