package codex

import (
	"cmp"
	"context"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// propose puts a plan to the user, as Codex's own terminal does once the turn has
// ended. It returns the message that follows from the answer, if any does.
func (c *conversation) propose(ctx context.Context, plan item) []runtimes.Input {
	decision := c.turn.Ask(ctx, agentcli.PlanRequest(plan.ID, plan.Text))
	switch {
	case decision.Allowed():
		c.acceptedMode = decision.Mode
		return []runtimes.Input{{Text: "Implement the plan."}}
	case decision.Automatic:
		return nil
	default:
		return []runtimes.Input{{Text: decision.Reason, Expand: true}}
	}
}

// leavePlanMode changes a turn's parameters to those of another permission mode.
func leavePlanMode(params agentcli.Object, mode runtimes.PermissionMode, request runtimes.Request, s *server) {
	params["collaborationMode"] = collaborationMode("default", request, s.thread)
	params["approvalPolicy"] = policies[mode].approval
	if mode != runtimes.ModeAcceptEdits {
		return
	}
	workspace := s.inForce.Workspace
	params["sandboxPolicy"] = agentcli.Object{
		"type":                "workspaceWrite",
		"writableRoots":       append(append([]string{}, workspace.WritableRoots...), request.ExtraDirs...),
		"networkAccess":       workspace.Network,
		"excludeTmpdirEnvVar": workspace.ExcludeTempDir,
		"excludeSlashTmp":     workspace.ExcludeSlashTmp,
	}
}

func collaborationMode(mode string, request runtimes.Request, thread threadInfo) agentcli.Object {
	settings := agentcli.Object{"model": thread.Model, "reasoning_effort": cmp.Or(request.Effort, thread.Effort)}
	return agentcli.Object{"mode": mode, "settings": withoutEmpty(settings)}
}

// todos returns Codex's to-do list as an event.
func todos(steps []planStepInfo) runtimes.Plan {
	plan := runtimes.Plan{Items: []runtimes.PlanItem{}}
	for _, step := range steps {
		status := runtimes.PlanPending
		switch step.Status {
		case "inProgress":
			status = runtimes.PlanInProgress
		case "completed":
			status = runtimes.PlanCompleted
		}
		plan.Items = append(plan.Items, runtimes.PlanItem{Text: step.Step, Status: status})
	}
	return plan
}
