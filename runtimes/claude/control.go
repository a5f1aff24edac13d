package claude

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

func sendControl(conn *agentcli.Conn, id string, request agentcli.Object) {
	conn.Send(agentcli.Object{"type": "control_request", "request_id": id, "request": request})
}

// advance sends the handshake's next step, and after the last one the prompt.
func (c *conversation) advance() {
	if len(c.steps) > 0 {
		sendControl(c.conn, "handshake", c.steps[0])
		return
	}
	c.sendPrompt()
}

func (c *conversation) onControlResponse(response controlResponse) {
	switch {
	case response.RequestID == contextRequest:
		c.onContextUsage(response.Answer)
	case response.RequestID == "handshake" && len(c.steps) > 0:
		c.onHandshake(response)
	}
}

func (c *conversation) onHandshake(response controlResponse) {
	answer := response.Answer
	if response.Subtype == "error" {
		message := fmt.Sprintf("Claude Code refused %s: %s", c.steps[0]["subtype"], response.Error)
		c.fail(&runtimes.Error{Code: runtimes.CodeTurnFailed, Message: message})
		return
	}
	if c.turn.Agent != "" && len(answer.Agents) > 0 {
		var known []string
		for _, a := range answer.Agents {
			known = append(known, a.Name)
		}
		// Claude Code would ignore the name and answer as itself.
		if err := suggest.Check("agent", c.turn.Agent, known); err != nil {
			c.fail(&runtimes.Error{Code: runtimes.CodeTurnFailed, Message: err.Error()})
			return
		}
	}
	for _, server := range slices.Sorted(maps.Keys(answer.Errors)) {
		c.warn(fmt.Sprintf("The MCP server %s did not start: %s", server, answer.Errors[server]))
	}
	c.steps = c.steps[1:]
	c.advance()
}

// probe returns the answers to control requests, by their subtypes. It calls no model, and
// starts no hook or MCP server.
func probe(ctx context.Context, setup runtimes.Setup, args []string, subtypes ...string) (map[string]answer, error) {
	args = slices.Concat(args, []string{
		"--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json",
		"--no-session-persistence", "--strict-mcp-config", `--settings={"disableAllHooks":true}`,
	})
	start := agentcli.Launch{Args: args, Env: runtimes.Env{"CLAUDECODE": nil}}
	conn, err := agent.Start(ctx, setup, start, func(runtimes.Body) {})
	if err != nil {
		return nil, err
	}
	for _, subtype := range subtypes {
		sendControl(conn, subtype, agentcli.Object{"subtype": subtype})
	}
	answers := map[string]answer{}
	for data := range conn.Lines() {
		if response := agentcli.As[controlLine](data).Response; slices.Contains(subtypes, response.RequestID) {
			answers[response.RequestID] = response.Answer
		}
		if len(answers) == len(subtypes) {
			break
		}
	}
	ending := conn.Wait()
	if len(answers) < len(subtypes) {
		return nil, ending.Premature()
	}
	return answers, nil
}
