package agentcli

import (
	"fmt"

	"github.com/paddock-app/paddock/runtimes"
)

// PlanTool is the name, in every runtime, of the tool that asks to accept a plan.
const PlanTool = "ExitPlanMode"

// PlanRequest returns the request to accept a plan.
func PlanRequest(toolID, markdown string) runtimes.PermissionRequest {
	return runtimes.PermissionRequest{
		ToolID: toolID, ToolName: PlanTool, Prompt: "Carry out this plan?", Plan: markdown,
	}
}

// MaxTurns returns the failure of a run that has called the model as often as it may.
func (a Agent) MaxTurns(limit int) *runtimes.Error {
	return &runtimes.Error{
		Code:    runtimes.CodeMaxTurns,
		Message: fmt.Sprintf("%s was not done within the run's limit of turns, which is %d.", a.Name, limit),
		Fix:     "Resume the session, or give it a higher limit.",
	}
}
