package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// approval holds the parameters of every request that is answered.
type approval struct {
	ThreadID    string          `json:"threadId"`
	TurnID      string          `json:"turnId"`
	Dir         string          `json:"cwd"`
	ItemID      string          `json:"itemId"`
	Reason      string          `json:"reason"`
	Command     string          `json:"command"`
	Permissions json.RawMessage `json:"permissions"`
	// GrantRoot asks to write below a folder for the rest of the session.
	GrantRoot string `json:"grantRoot"`
	// A command may ask for these besides leave to run.
	Network json.RawMessage `json:"networkApprovalContext"`
	More    json.RawMessage `json:"additionalPermissions"`

	Questions []struct {
		ID      string            `json:"id"`
		Header  string            `json:"header"`
		Text    string            `json:"question"`
		Choices []runtimes.Choice `json:"options"`
	} `json:"questions"`

	Server  string `json:"serverName"`
	Message string `json:"message"`
	Meta    struct {
		Kind string          `json:"codex_approval_kind"`
		Tool string          `json:"tool_name"`
		Args json.RawMessage `json:"tool_params"`
	} `json:"_meta"`
}

// Request answers what app-server asks.
func (c *conversation) Request(method string, params json.RawMessage) func(context.Context) any {
	a := agentcli.As[approval](params)
	call := c.items.open[a.ItemID]
	request := runtimes.PermissionRequest{ToolID: a.ItemID, Prompt: a.Reason, Input: call.Input, Preview: call.Preview}
	// Codex would also remember an "acceptForSession", but only in this process.
	reply := func(d runtimes.Decision) any { return agentcli.Object{"decision": verdict(d)} }

	switch method {
	case "item/commandExecution/requestApproval":
		a.describeCommand(&request, c.turn.Dir)
	case "item/fileChange/requestApproval":
		a.describeEdit(&request)
	case "item/permissions/requestApproval":
		request.ToolName, request.Input = "Permissions", a.Permissions
		request.AlwaysAsk = true
		reply = a.grant
	case "item/tool/requestUserInput":
		request.ToolName, request.Input = "AskUserQuestion", params
		request.Prompt = "Codex has a question."
		for _, q := range a.Questions {
			question := runtimes.Question{ID: q.ID, Header: q.Header, Text: q.Text, Choices: q.Choices}
			request.Questions = append(request.Questions, question)
		}
		reply = answers
	case "mcpServer/elicitation/request":
		reply = func(d runtimes.Decision) any {
			if !d.Allowed() {
				return agentcli.Object{"action": verdict(d)}
			}
			return agentcli.Object{"action": verdict(d), "content": agentcli.Object{}}
		}
		if a.Meta.Kind != "mcp_tool_call" {
			c.warn("The MCP server " + a.Server + " asked for input, which was declined: " + a.Message)
			return func(context.Context) any { return reply(runtimes.Decision{}) }
		}
		request.ToolName, request.Input = mcpTool(a.Server, a.Meta.Tool), a.Meta.Args
		request.Prompt = a.Message
		request.ToolID = c.items.unasked(request.ToolName)
	default:
		return nil
	}
	c.items.asked[request.ToolID] = true
	return func(ctx context.Context) any {
		decision := c.turn.Ask(ctx, request)
		if text := agentcli.DenialMessage(c.turn, request, decision); text != "" {
			// A reply has no room for a reason. Steering first puts it in the next model call.
			input := inputItems(runtimes.Input{Text: text})
			steer := agentcli.Object{"threadId": a.ThreadID, "expectedTurnId": a.TurnID, "input": input}
			if err := c.rpc.Call("turn/steer", steer, nil); err != nil && ctx.Err() == nil {
				c.warn("Codex did not take the reason for the denial: " + err.Error())
			}
		}
		return reply(decision)
	}
}

// describeCommand says all that allowing a command gives away. Codex asks when its
// sandbox would stop a command, so a rule for the command lets it run outside.
func (a approval) describeCommand(request *runtimes.PermissionRequest, dir string) {
	request.ToolName = shellTool
	request.Command, request.Dir = cmp.Or(a.Command, request.Command), a.Dir
	input := agentcli.Object{"command": request.Command, "network": a.Network, "permissions": a.More}
	request.Input, _ = json.Marshal(withoutEmpty(input))
	lines := []string{"Allow this command outside Codex's sandbox?"}
	if host := agentcli.As[struct{ Host string }](a.Network).Host; host != "" {
		lines[0] = "Allow a connection to " + host + "?"
		request.AlwaysAsk = true
	}
	if len(agentcli.As[agentcli.Object](a.More)) > 0 {
		lines = append(lines, "It also asks for "+string(a.More)+".")
		request.AlwaysAsk = true
	}
	if a.Dir != "" && !agentcli.SamePath(a.Dir, dir) {
		lines = append(lines, "It runs in "+a.Dir+".")
	}
	request.Prompt = strings.TrimSpace(strings.Join(append(lines, a.Reason), "\n"))
}

func (a approval) describeEdit(request *runtimes.PermissionRequest) {
	request.ToolName = editTool
	for _, change := range agentcli.As[struct{ Changes []change }](request.Input).Changes {
		request.Paths = append(request.Paths, change.Path, cmp.Or(change.Kind.MovedTo, change.Path))
	}
	if a.GrantRoot != "" {
		request.Prompt = "Allow this edit, and later ones in " + a.GrantRoot + "?"
		request.AlwaysAsk = true
	}
}

// unasked finds the call that an elicitation is about, which it doesn't name.
func (s *items) unasked(tool string) string {
	for id, call := range s.open {
		if call.Name == tool && !s.asked[id] {
			return id
		}
	}
	return ""
}

func verdict(d runtimes.Decision) string {
	if d.Allowed() {
		return "accept"
	}
	return "decline"
}

func (a approval) grant(d runtimes.Decision) any {
	if d.Allowed() {
		return agentcli.Object{"permissions": a.Permissions, "scope": "turn"}
	}
	return agentcli.Object{"permissions": agentcli.Object{}, "scope": "turn"}
}

func answers(d runtimes.Decision) any {
	byID := agentcli.Object{}
	for id, chosen := range d.Answers {
		byID[id] = agentcli.Object{"answers": append([]string{}, chosen...)}
	}
	return agentcli.Object{"answers": byID}
}
