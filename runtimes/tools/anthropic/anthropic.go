// Package anthropic puts tools into the format of Anthropic's Messages API.
package anthropic

import (
	"encoding/json"

	"github.com/paddock-app/paddock/runtimes/tools"
	"github.com/paddock-app/paddock/runtimes/tools/internal/lower"
	"github.com/paddock-app/paddock/runtimes/tools/internal/wire"
)

// Definitions returns a request's "tools".
func Definitions(offered []tools.Tool) json.RawMessage {
	definitions := []wire.Object{}
	for _, tool := range offered {
		definitions = append(definitions, wire.Object{
			"name": tool.Name, "description": tool.Description, "input_schema": lower.Schema(tool.InputSchema, nil),
		})
	}
	return wire.JSON(definitions)
}

// ParseCall reads a "tool_use" block.
func ParseCall(offered []tools.Tool, block json.RawMessage) (tools.Request, error) {
	var call struct {
		ID, Name string
		Input    json.RawMessage
	}
	err := json.Unmarshal(block, &call)
	return tools.Request{ID: call.ID, Name: call.Name, Args: lower.Arguments(offered, call.Name, call.Input)}, err
}

// Result returns the "tool_result" block that answers a call.
func Result(call tools.Request, response tools.Response) json.RawMessage {
	return wire.JSON(wire.Object{
		"type": "tool_result", "tool_use_id": call.ID, "content": response.String(), "is_error": !response.OK,
	})
}
