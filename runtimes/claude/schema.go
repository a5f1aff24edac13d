package claude

import (
	"encoding/json"

	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/strict"
)

// answerSchema returns the schema as Claude Code can use it. It makes the schema a
// tool's input, of which the API demands only that its root is a plain object.
func answerSchema(schema json.RawMessage) strict.Schema {
	root := agentcli.As[agentcli.Object](schema)
	if root["type"] == "object" && root["anyOf"] == nil && root["oneOf"] == nil && root["allOf"] == nil {
		return strict.Schema{JSON: schema}
	}
	return strict.Lower(schema, strict.Anthropic)
}
