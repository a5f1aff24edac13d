package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/internal/rules"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

func (c *conversation) onControlRequest(ctx context.Context, l controlLine) {
	respond := func(response agentcli.Object) {
		response["request_id"] = l.RequestID
		c.conn.Send(agentcli.Object{"type": "control_response", "response": response})
	}
	switch l.Request.Subtype {
	case "can_use_tool":
		said := c.lastText
		c.requests.Answer(ctx, l.RequestID, func(ctx context.Context) {
			respond(agentcli.Object{"subtype": "success", "response": c.decide(ctx, l, said)})
		})
	case "elicitation":
		c.warn("The MCP server " + l.Request.Server + " asked for input, which was declined: " + l.Request.Message)
		respond(agentcli.Object{"subtype": "success", "response": agentcli.Object{"action": "decline"}})
	default:
		respond(agentcli.Object{"subtype": "error", "error": "Paddock does not handle " + l.Request.Subtype})
	}
}

// decide is given the model's latest text, which is its plan where it has written no file.
func (c *conversation) decide(ctx context.Context, l controlLine, said string) agentcli.Object {
	tool := l.Request.ToolName
	input := agentcli.As[toolInput](l.Request.Input)
	if !c.offers(tool) {
		const reason = "This tool is not among those that the run may use."
		c.reportDenial(l.Request.denial, reason)
		return agentcli.Object{"behavior": "deny", "message": reason}
	}
	request := runtimes.PermissionRequest{
		ToolID: l.Request.ToolUseID, ToolName: tool, Input: l.Request.Input, Preview: input.preview(tool, c.turn.Dir),
	}
	access := agentcli.As[accessInput](l.Request.Input)
	request.Paths = access.paths()
	request.Target = cmp.Or(access.Skill, access.Subagent)
	// Claude Code names an "ask" rule as its reason only for a single command.
	request.AlwaysAsk = l.Request.needsPerson() ||
		request.Command != "" && rules.Mention(rules.ParseAll(askRules(c.turn.Request)), request.Command)
	if l.Request.needsPerson() && l.Request.Reason != "" {
		request.Prompt = "Allow " + tool + "?\n" + transcript.StripColours(l.Request.Reason)
	}
	if access.Unsandboxed {
		request.Prompt = "Allow this command outside Claude Code's sandbox?"
		request.AlwaysAsk = true
	}
	switch tool {
	case "AskUserQuestion":
		request.Prompt = "Claude Code has a question."
		for i, q := range input.Questions {
			q.ID = strconv.Itoa(i + 1)
			request.Questions = append(request.Questions, q)
		}
	case "ExitPlanMode":
		request.Prompt = "Carry out this plan?"
		request.Plan = cmp.Or(strings.TrimSpace(input.Plan), strings.TrimSpace(said), "Claude Code wrote no plan.")
	}

	c.claimDenial(l.Request.ToolUseID) // Ask reports this one.
	decision := c.turn.Ask(ctx, request)
	if !decision.Allowed() {
		return agentcli.Object{"behavior": "deny", "message": decision.Reason}
	}
	updated := agentcli.As[map[string]json.RawMessage](l.Request.Input)
	if len(request.Questions) > 0 {
		answers := map[string]string{}
		for _, q := range request.Questions {
			answers[q.Text] = strings.Join(decision.Answers[q.ID], ", ")
		}
		updated["answers"], _ = json.Marshal(answers)
	}
	response := agentcli.Object{"behavior": "allow", "updatedInput": updated}
	// Without this, Claude Code goes back to the mode that it had before it planned.
	if decision.Mode == runtimes.ModeAsk || decision.Mode == runtimes.ModeAcceptEdits {
		update := agentcli.Object{"type": "setMode", "mode": permissionModes[decision.Mode], "destination": "session"}
		response["updatedPermissions"] = []agentcli.Object{update}
	}
	return response
}

// needsPerson reports whether Claude Code would ask whatever its own rules allow.
func (r askReason) needsPerson() bool {
	usersWish := r.ReasonType == "rule" || r.ReasonType == "hook" || r.AskRule != nil
	dangerous := r.Approvable != nil && !*r.Approvable
	return usersWish || dangerous || r.NeedsPerson || r.Unchecked
}

// accessInput holds the arguments that say how far a call reaches.
type accessInput struct {
	FilePath     string `json:"file_path"`
	NotebookPath string `json:"notebook_path"`
	Path         string `json:"path"`
	Skill        string `json:"skill"`
	Subagent     string `json:"subagent_type"`
	Unsandboxed  bool   `json:"dangerouslyDisableSandbox"`
}

// paths lists every path that is named, so that none can stand in for another.
func (in accessInput) paths() []string {
	paths := []string{in.FilePath, in.NotebookPath, in.Path}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// offers holds MCP tools to OnlyTools, which Claude Code applies only to its own.
func (c *conversation) offers(tool string) bool {
	if len(c.turn.OnlyTools) == 0 || !isMCPTool(tool) {
		return true
	}
	return slices.ContainsFunc(c.turn.OnlyTools, func(only string) bool {
		return only == tool || strings.HasPrefix(tool, strings.TrimSuffix(only, "__*")+"__")
	})
}

// reportDenial emits a denial once, though Claude Code may tell of it twice.
func (c *conversation) reportDenial(d denial, reason string) {
	if c.claimDenial(d.ToolUseID) {
		c.turn.Emit(runtimes.PermissionDenied{ID: d.ToolUseID, ToolName: d.ToolName, Reason: reason})
	}
}

func (c *conversation) claimDenial(toolID string) (first bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	first = !c.denied[toolID]
	c.denied[toolID] = true
	return first
}
