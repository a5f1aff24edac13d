package tools_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/paddock-app/paddock/runtimes/tools"
	"github.com/paddock-app/paddock/runtimes/tools/anthropic"
	"github.com/paddock-app/paddock/runtimes/tools/gemini"
	"github.com/paddock-app/paddock/runtimes/tools/openai"
)

func TestProviderFormats(t *testing.T) {
	offered := []Tool{{Name: "find", Description: "Find.", InputSchema: []byte(`{
		"type": "object", "required": ["$top"], "oneOf": [{"properties": {"kind": {"const": "a"}}}],
		"properties": {"$top": {"type": "integer", "multipleOf": 2}, "top": {"type": "array"}, "tree": {"$ref": "#/$defs/node"}},
		"$defs": {"node": {"type": "object", "properties": {"next": {"$ref": "#/$defs/node"}}}}
	}`)}}
	schema := func(kind, top string) string {
		return `{"type": "object", "required": ["top_2"], "properties": {"kind": ` + kind + `, "top_2": ` + top + `,
			"top": {"type": "array", "items": {}}, "tree": {"type": "object", "properties": {"next": {}}}}}`
	}
	lowered := schema(`{"const": "a"}`, `{"type": "integer", "multipleOf": 2}`)
	const response = `"{\"ok\":true,\"result\":1,\"truncated\":false}"`
	for name, format := range map[string]struct {
		define                   func([]Tool) json.RawMessage
		parse                    func([]Tool, json.RawMessage) (Request, error)
		answer                   func(Request, Response) json.RawMessage
		definition, call, result string
	}{
		"openai": {
			openai.Definitions, openai.ParseCall, openai.Result,
			`{"type": "function", "function": {"name": "find", "description": "Find.", "parameters": ` + lowered + `}}`,
			`{"id": "c1", "type": "function", "function": {"name": "find", "arguments": "{\"top_2\": 4}"}}`,
			`{"role": "tool", "tool_call_id": "c1", "content": ` + response + `}`,
		},
		"anthropic": {
			anthropic.Definitions, anthropic.ParseCall, anthropic.Result,
			`{"name": "find", "description": "Find.", "input_schema": ` + lowered + `}`,
			`{"type": "tool_use", "id": "c1", "name": "find", "input": {"top_2": 4}}`,
			`{"type": "tool_result", "tool_use_id": "c1", "is_error": false, "content": ` + response + `}`,
		},
		"gemini": {
			gemini.Definitions, gemini.ParseCall, gemini.Result,
			`{"name": "find", "description": "Find.", "parametersJsonSchema": ` + schema(`{"enum": ["a"]}`, `{"type": "integer"}`) + `}`,
			`{"functionCall": {"id": "c1", "name": "find", "args": {"top_2": 4}}}`,
			`{"functionResponse": {"id": "c1", "name": "find", "response": {"output": ` + response + `}}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			require.JSONEq(t, "["+format.definition+"]", string(format.define(offered)))
			call, err := format.parse(offered, []byte(format.call))
			require.NoError(t, err)
			require.Equal(t, Request{"c1", "find", []byte(`{"$top":4}`)}, call)
			require.JSONEq(t, format.result, string(format.answer(call, Response{OK: true, Result: []byte("1")})))
		})
	}
}
