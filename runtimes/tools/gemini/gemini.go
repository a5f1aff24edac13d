// Package gemini puts tools into the format of Google's Gemini API.
package gemini

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/paddock-app/paddock/runtimes/tools"
	"github.com/paddock-app/paddock/runtimes/tools/internal/lower"
	"github.com/paddock-app/paddock/runtimes/tools/internal/wire"
)

// Definitions returns a tool's "functionDeclarations".
func Definitions(offered []tools.Tool) json.RawMessage {
	definitions := []wire.Object{}
	for _, tool := range offered {
		definitions = append(definitions, wire.Object{
			"name": tool.Name, "description": tool.Description,
			"parametersJsonSchema": lower.Schema(tool.InputSchema, narrow),
		})
	}
	return wire.JSON(definitions)
}

// keywords are those that Gemini documents for a JSON Schema.
var keywords = []string{
	"type", "format", "title", "description", "enum", "items", "prefixItems", "minItems", "maxItems",
	"minimum", "maximum", "anyOf", "properties", "additionalProperties", "required",
}

func narrow(schema wire.Object) {
	if branches, ok := schema["oneOf"]; ok {
		schema["anyOf"] = branches
	}
	if value, ok := schema["const"]; ok {
		schema["enum"] = []any{value}
	}
	if values, ok := schema["enum"].([]any); ok { // It takes only strings and numbers.
		values = slices.DeleteFunc(slices.Clone(values), func(v any) bool { return v == nil })
		unfit := func(v any) bool { return wire.As[json.Number](v) == "" && v != any(wire.As[string](v)) }
		schema["enum"] = values
		if len(values) == 0 || slices.ContainsFunc(values, unfit) {
			delete(schema, "enum")
		}
	}
	maps.DeleteFunc(schema, func(keyword string, _ any) bool { return !slices.Contains(keywords, keyword) })
}

// ParseCall reads a part that has a "functionCall".
func ParseCall(offered []tools.Tool, part json.RawMessage) (tools.Request, error) {
	var p struct{ FunctionCall tools.Request }
	err := json.Unmarshal(part, &p)
	p.FunctionCall.Args = lower.Arguments(offered, p.FunctionCall.Name, p.FunctionCall.Args)
	return p.FunctionCall, err
}

// Result returns the part that answers a call. The response is in it as text, since
// Gemini would round its numbers and take a "$ref" in it for one of its own.
func Result(call tools.Request, response tools.Response) json.RawMessage {
	key := "output"
	if !response.OK {
		key = "error"
	}
	answer := wire.Object{"name": call.Name, "response": wire.Object{key: response.String()}}
	if call.ID != "" {
		answer["id"] = call.ID
	}
	return wire.JSON(wire.Object{"functionResponse": answer})
}
