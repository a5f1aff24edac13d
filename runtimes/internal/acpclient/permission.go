package acpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/rules"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// Request answers requests for permission. Files and terminals are not on offer.
func (c *client) Request(method string, params json.RawMessage) func(context.Context) any {
	if method != "session/request_permission" {
		return nil
	}
	request := agentcli.As[struct {
		ToolCall update
		Options  []struct {
			OptionID string
			Kind     runtimes.OptionKind
		}
	}](c.conceal(params))
	call := *c.onTool(request.ToolCall, true)
	call.Paths = slices.Clone(call.Paths)

	// An "always" is never chosen: the agent might write it to its settings.
	once := map[runtimes.OptionKind]string{}
	for _, option := range request.Options {
		once[option.Kind] = cmp.Or(once[option.Kind], option.OptionID)
	}
	return func(ctx context.Context) any {
		chosen := once[runtimes.RejectOnce]
		if once[runtimes.AllowOnce] == "" {
			c.deny(call, c.agent.Name+" offered no way to allow this just once.")
		} else if c.permit(ctx, call) {
			chosen = once[runtimes.AllowOnce]
		}
		if chosen == "" || ctx.Err() != nil {
			return agentcli.Object{"outcome": agentcli.Object{"outcome": "cancelled"}}
		}
		return agentcli.Object{"outcome": agentcli.Object{"outcome": "selected", "optionId": chosen}}
	}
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
	}
	if call.Kind == KindShell {
		request.Dir = c.commandDir(call)
		if request.Dir != "" && !agentcli.SamePath(request.Dir, c.turn.Dir) {
			request.Prompt = "Allow Bash?\nIt runs in " + request.Dir + "."
		}
	}
	decision := c.turn.Ask(ctx, request)
	if text := agentcli.DenialMessage(request, decision); text != "" {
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

// commandDir returns the folder that a command names as its own, or "".
func (c *client) commandDir(call Call) string {
	input := agentcli.As[struct {
		Workdir, Cwd, Directory string
		DirPath                 string `json:"dir_path"`
	}](call.Input)
	dir := cmp.Or(input.Workdir, input.Cwd, input.Directory, input.DirPath)
	if dir == "" || filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(c.turn.Dir, dir)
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
