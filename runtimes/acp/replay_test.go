package acp

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/replay"
)

// These scripts are written from the protocol, for what the recordings of Gemini CLI and
// opencode lack.

func TestMain(m *testing.M) { replay.Main(m) }

var scripted = runtimes.Config{"command": "agent", "args": []string{"--acp"}, "asks_permission": true}

func TestAPlanIsRevisedAndThenCarriedOut(t *testing.T) {
	decisions := []runtimes.Decision{{Reason: "Look again"}, {Kind: runtimes.AllowOnce, Mode: runtimes.ModeAcceptEdits}}
	decide := func(context.Context, runtimes.PermissionRequest) runtimes.Decision {
		decision := decisions[0]
		decisions = decisions[1:]
		return decision
	}
	options := runtimes.Options{Config: scripted, PermissionMode: runtimes.ModePlan, OnPermission: decide}
	events, result := replay.Run(t, replay.Open(t, New(), "plan", options), runtimes.Input{Text: "Plan it"}, nil)
	require.Equal(t, `
tool_started: ExitPlanMode Ready?
permission_request: Carry out this plan? # One
permission_resolved: reject_once
permission_denied: Look again
tool_finished: (failed)
tool_started: ExitPlanMode Ready?
permission_request: Carry out this plan? # One
permission_resolved: allow_once accept-edits
tool_finished:
plan: {"items":[{"text":"Dig","status":"in_progress"}]}
tool_started: Edit a.txt
tool_finished:
context: {"usedTokens":900,"maxTokens":2000}
done: completed`, "\n"+replay.Outline(events), result.Errors)
}

func TestTheAgentsCommandsAreListedAndRun(t *testing.T) {
	session := replay.Open(t, New(), "commands", runtimes.Options{Config: scripted})
	commands, err := session.Commands(t.Context())
	require.NoError(t, err)
	require.Equal(t, []runtimes.Command{{Name: "web", Description: "Search", ArgumentHint: "query"}}, commands)

	_, err = session.Run(t.Context(), runtimes.Input{Text: "/wbe okapi", Expand: true})
	require.ErrorIs(t, err, runtimes.ErrInvalid)
	_, result := replay.Run(t, session, runtimes.Input{Text: "/web okapi", Expand: true}, nil)
	require.Equal(t, "Found.", result.Output, result.Errors)
}
