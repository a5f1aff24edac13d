package runtimes_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/paddock-app/paddock/runtimes"
)

// shop has a tool of each kind.
type shop struct{ namedToolbox }

func (shop) Tools(context.Context) []Tool {
	return []Tool{{Name: "look", ReadOnly: true}, {Name: "reset"}, {Name: "write", TargetArgument: "name"}}
}

func TestAnAgentThatInsistsOnAPersonGetsOneForAnAttachedTool(t *testing.T) {
	for _, mode := range []PermissionMode{ModeAsk, ModeBypass} {
		for tool, args := range map[string]string{"look": `{"a":1}`, "reset": `{}`, "write": `{"name":"order"}`} {
			agent := fake{Capabilities{CallsTools: true}, func(ctx context.Context, turn *Turn) error {
				name := "mcp__paddock__" + tool
				turn.Ask(ctx, PermissionRequest{ToolName: name, Input: json.RawMessage(args), AlwaysAsk: true})
				return nil
			}}
			session := agent.open(t, Options{Tools: shop{}, AllowedTools: []string{tool}, PermissionMode: mode})
			require.Contains(t, types(collect(t, start(t, session, "go"))), "permission_request", "%s in %s", tool, mode)
		}
	}
}
