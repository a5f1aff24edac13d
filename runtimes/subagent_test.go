package runtimes_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
)

func TestASubagentsEventsStayApartFromTheAnswer(t *testing.T) {
	runtime := fake{turn: func(ctx context.Context, turn *Turn) error {
		turn.Emit(ToolStarted{ID: "spawn", Name: "Agent"})
		turn.Emit(TextDelta{Text: "main " + secret[:9], PartID: "p"})
		turn.EmitUnder("spawn", TextDelta{Text: "sub " + secret[:5], PartID: "p"})
		turn.Emit(TextDelta{Text: secret[9:], PartID: "p"})
		turn.EmitUnder("spawn", TextDelta{Text: secret[5:], PartID: "p"})
		turn.EmitUnder("spawn", ToolStarted{ID: "step", Name: "Bash"})
		turn.Ask(ctx, PermissionRequest{ToolID: "step", ToolName: "Bash"})
		turn.Emit(ToolFinished{ID: "step"})
		turn.EmitUnder("spawn", Plan{Items: []PlanItem{{Text: secret}}})
		turn.EmitUnder("spawn", TextDelta{Text: " last", PartID: "p"})
		return nil
	}}
	run := start(t, runtime.open(t, Options{}), "go")
	events := collect(t, run)
	require.Equal(t, "main [redacted]", run.Wait().Output)

	var nested []Event
	text := ""
	for _, event := range events {
		delta, isText := event.Body.(TextDelta)
		if event.ParentID == "spawn" && isText {
			text += delta.Text
		} else if event.ParentID == "spawn" {
			nested = append(nested, event)
		}
	}
	require.Equal(t, "sub [redacted] last", text)
	require.Equal(t, []string{
		"tool_started", "permission_request", "permission_resolved", "permission_denied", "tool_finished", "plan",
	}, types(nested))
	require.Equal(t, "[redacted]", runtimetest.Bodies[Plan](events)[0].Items[0].Text)
}

func TestAnAcceptedPlanChoosesTheMode(t *testing.T) {
	can := Capabilities{Permissions: true, PermissionModes: []PermissionMode{ModePlan, ModeBypass}}
	for _, c := range []struct{ run, chosen, want PermissionMode }{
		{ModePlan, "", ModeAsk}, {ModePlan, ModeAcceptEdits, ModeAcceptEdits}, {ModeBypass, "", ModeBypass}, {ModeBypass, ModeAsk, ModeAsk},
	} {
		var told Decision
		runtime := fake{can: can, turn: func(ctx context.Context, turn *Turn) error {
			told = turn.Ask(ctx, PermissionRequest{ToolID: "plan", ToolName: "ExitPlanMode", Plan: "Use " + secret})
			return nil
		}}
		opts := Options{PermissionMode: c.run, OnPermission: AwaitAnswer, AllowedTools: []string{"ExitPlanMode"}}
		run := start(t, runtime.open(t, opts), "go")
		var resolved PermissionResolved
		for event := range run.Events() {
			switch body := event.Body.(type) {
			case PermissionRequest:
				require.Equal(t, "Use [redacted]", body.Plan)
				require.ErrorIs(t, run.Answer(body.ID, Decision{Kind: AllowOnce, Mode: ModeBypass}), ErrInvalid)
				require.ErrorIs(t, run.Answer(body.ID, Decision{Kind: AllowAlways}), ErrInvalid)
				require.NoError(t, run.Answer(body.ID, Decision{Kind: AllowOnce, Mode: c.chosen}))
			case PermissionResolved:
				resolved = body
			}
		}
		require.Equal(t, PermissionResolved{ID: "plan", OptionID: "allow_once", Mode: c.want}, resolved)
		require.Equal(t, c.want, told.Mode)
	}
}
