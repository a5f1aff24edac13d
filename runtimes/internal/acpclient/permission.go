package acpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/capture"
	"github.com/paddock-app/paddock/internal/rules"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// Request answers requests for permission, and for files where those were offered.
func (c *client) Request(method string, params json.RawMessage) func(context.Context) any {
	offersFiles := false
	c.locked(func() { offersFiles = c.ClientWrites })
	switch {
	case method == "session/request_permission":
		return c.requestPermission(params)
	case method == "fs/read_text_file" && offersFiles:
		return c.readFile(params)
	case method == "fs/write_text_file" && offersFiles:
		return c.writeFile(params)
	default:
		return nil
	}
}

type option struct {
	OptionID, Name string
	Kind           runtimes.OptionKind
}

func (c *client) requestPermission(params json.RawMessage) func(context.Context) any {
	request := agentcli.As[struct {
		ToolCall json.RawMessage
		Options  []option
	}](c.conceal(params))
	if c.Unwrap != nil {
		request.ToolCall = c.Unwrap(request.ToolCall)
	}
	call := *c.onTool(agentcli.As[update](request.ToolCall), true)
	call.Paths = slices.Clone(call.Paths)

	// An "always" is never chosen: the agent might write it to its settings.
	var allows []option
	reject := ""
	for _, offered := range request.Options {
		switch offered.Kind {
		case runtimes.AllowOnce:
			allows = append(allows, offered)
		case runtimes.RejectOnce:
			reject = cmp.Or(reject, offered.OptionID)
		}
	}
	return func(ctx context.Context) any {
		chosen := c.decide(ctx, call, allows)
		c.locked(func() {
			c.denied = c.denied || chosen == ""
			if chosen != "" && len(call.Paths) == 1 {
				c.allowed[call.ID] = filepath.Clean(call.Paths[0])
			}
		})
		chosen = cmp.Or(chosen, reject)
		if chosen == "" || ctx.Err() != nil {
			return agentcli.Object{"outcome": agentcli.Object{"outcome": "cancelled"}}
		}
		return agentcli.Object{"outcome": agentcli.Object{"outcome": "selected", "optionId": chosen}}
	}
}

// decide returns the option that allows the call, or "".
func (c *client) decide(ctx context.Context, call Call, allows []option) string {
	switch {
	case len(allows) == 0:
		c.deny(call, c.agent.Name+" offered no way to allow this just once.")
	case len(allows) > 1 && call.Plan == "" && (call.Kind == "" || call.Kind == "other"):
		return c.askWhich(ctx, call, allows)
	case c.permit(ctx, call):
		return allows[0].OptionID
	}
	return ""
}

// askWhich puts a question to the user. Agents ask one as a request whose options are the answers.
func (c *client) askWhich(ctx context.Context, call Call, answers []option) string {
	question := runtimes.Question{ID: "choice", Text: cmp.Or(call.Output, call.Title)}
	for _, answer := range answers {
		question.Choices = append(question.Choices, runtimes.Choice{Label: answer.Name})
	}
	decision := c.turn.Ask(ctx, runtimes.PermissionRequest{
		ToolID: call.ID, ToolName: call.toolName(), Prompt: question.Text, Questions: []runtimes.Question{question},
	})
	if !decision.Allowed() {
		if !decision.Automatic {
			c.followUp(decision.Reason)
		}
		return ""
	}
	for _, answer := range answers {
		if slices.Contains(decision.Answers[question.ID], answer.Name) {
			return answer.OptionID
		}
	}
	c.followUp(strings.Join(decision.Answers[question.ID], "\n")) // The protocol has no room for free text.
	return ""
}

// checkAsked tells the user, once, if an agent has done unasked what the run's mode would have held.
func (c *client) checkAsked(call *Call, last update) {
	var mode runtimes.PermissionMode
	untested := false
	c.locked(func() { mode, untested = c.mode, c.Untested })
	if !untested || call.asked || c.warned || mode == runtimes.ModeBypass {
		return
	}
	did := ""
	switch {
	case call.Kind == KindShell: // One that failed may have run too.
		did = "ran `" + capture.Clip(c.turn.Redact(call.Command), 80) + "`"
	case !call.edits() || last.Status == "failed":
		return
	case mode == runtimes.ModeAcceptEdits && c.freeToEdit(call.Paths):
		return
	default:
		did = "edited " + cmp.Or(call.Summary, "a file")
	}
	c.warned = true
	const format = "%s %s without asking, so Paddock could not stop it. Change its own settings to make it ask."
	message := fmt.Sprintf(format, c.agent.Name, did)
	c.turn.Emit(runtimes.Notice{Code: runtimes.NoticeWarning, Message: message})
}

// permit carries out the permission modes, so they mean the same for every agent.
func (c *client) permit(ctx context.Context, call Call) bool {
	var mode runtimes.PermissionMode
	c.locked(func() { mode = c.mode })
	switch {
	case call.Permitted, mode == runtimes.ModeBypass:
		return true
	case call.Plan != "":
		return c.propose(ctx, call)
	case mode == runtimes.ModeAcceptEdits && call.edits() && c.freeToEdit(call.Paths):
		return true
	case mode == runtimes.ModePlan && !slices.Contains([]string{"read", "search", "fetch", "think"}, call.Kind):
		c.deny(call, "The run is in plan mode.")
		return false
	}
	request := runtimes.PermissionRequest{
		ToolID: call.ID, ToolName: call.toolName(), Input: call.input(), Preview: call.Preview, Paths: call.Paths,
		AlwaysAsk: call.AlwaysAsk,
	}
	if call.Kind == KindShell {
		call.describeCommand(&request, c.turn.Dir)
	}
	decision := c.turn.Ask(ctx, request)
	if text := agentcli.DenialMessage(c.turn, request, decision); text != "" {
		c.followUp(text)
	}
	return decision.Allowed()
}

// propose puts a plan to the user. Once it is accepted, the run goes on in the mode that they chose.
func (c *client) propose(ctx context.Context, call Call) bool {
	decision := c.turn.Ask(ctx, agentcli.PlanRequest(call.ID, call.Plan))
	if decision.Allowed() {
		c.locked(func() { c.mode = decision.Mode })
	} else if !decision.Automatic {
		c.followUp(decision.Reason)
	}
	return decision.Allowed()
}

func (c *client) deny(call Call, reason string) {
	c.turn.Emit(runtimes.PermissionDenied{ID: call.ID, ToolName: call.toolName(), Reason: reason})
}

// freeToEdit reports whether there are paths, and all lead into the working folders.
func (c *client) freeToEdit(paths []string) bool {
	guarded := func(name string) bool { return name == ".git" || slices.Contains(c.Guarded, name) }
	for _, path := range paths {
		target := rules.Resolve(path)
		if !slices.ContainsFunc(append([]string{c.turn.Dir}, c.turn.ExtraDirs...), func(dir string) bool {
			relative, err := filepath.Rel(dir, target)
			names := strings.Split(strings.ToLower(relative), string(filepath.Separator))
			return err == nil && filepath.IsLocal(relative) && !slices.ContainsFunc(names, guarded)
		}) {
			return false
		}
	}
	return len(paths) > 0
}
