package runtimes_test

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/paddock-app/paddock/runtimes"
)

// asking asks for the tool that the prompt names, and answers with the decision.
var asking = fake{Capabilities{Permissions: true}, func(ctx context.Context, turn *Turn) error {
	request := PermissionRequest{ToolName: turn.Input.Text}
	if request.ToolName == "Question" {
		request.Questions = []Question{{ID: "q"}}
	}
	text := "denied"
	if turn.Ask(ctx, request).Allowed() {
		text = "allowed"
	}
	turn.Emit(TextDelta{Text: text, PartID: "p"})
	return nil
}}

func TestDecisionsLastAsLongAsTheySay(t *testing.T) {
	var next OptionKind
	session := asking.open(t, Options{AllowedTools: []string{"read"}, OnPermission: func(context.Context, PermissionRequest) Decision {
		return Decision{Kind: next}
	}})
	for _, step := range []struct {
		tool     string
		decision OptionKind
		asked    bool
		want     string
	}{
		{"Read", RejectOnce, false, "allowed"},
		{"Bash", AllowOnce, true, "allowed"},
		{"Bash", "", true, "denied"},
		{"Bash", AllowAlways, true, "allowed"},
		{"Bash", RejectOnce, false, "allowed"},
		{"Edit", RejectAlways, true, "denied"},
		{"Edit", AllowOnce, false, "denied"},
		{"Question", AllowAlways, true, "denied"}, // It came with no answers.
	} {
		next = step.decision
		run := start(t, session, step.tool)
		seen := types(collect(t, run))
		require.Equal(t, step.want, run.Wait().Output, step)
		require.Equal(t, step.asked, seen[1] == "permission_request", step)
		require.Equal(t, step.want == "denied", seen[len(seen)-3] == "permission_denied", step)
	}
}

func TestWithNoCallbackAllIsDenied(t *testing.T) {
	require.Equal(t, "denied", start(t, asking.open(t, Options{}), "Bash").Wait().Output)
}

func TestAnAlwaysSettlesWhatTheToolIsAskingMeanwhile(t *testing.T) {
	run := start(t, fake{turn: func(ctx context.Context, turn *Turn) error {
		var all sync.WaitGroup
		for range 3 {
			all.Go(func() { turn.Ask(ctx, PermissionRequest{ToolID: "same", ToolName: "Bash"}) })
		}
		all.Wait()
		return nil
	}}.open(t, Options{OnPermission: AwaitAnswer}), "go")

	var ids []string
	for event := range run.Events() {
		if request, ok := event.Body.(PermissionRequest); ok {
			if ids = append(ids, request.ID); len(ids) == 3 {
				require.ErrorIs(t, run.Answer(ids[0], Decision{Kind: "allow"}), ErrInvalid)
				require.NoError(t, run.Answer(ids[0], Decision{Kind: AllowAlways}))
				require.ErrorIs(t, run.Answer(ids[1], Decision{Kind: RejectOnce}), ErrTooLate)
			}
		}
	}
	require.Equal(t, []string{"same", "same#2", "same#3"}, ids)
	require.True(t, run.Wait().Success)
}

func TestTheCallbackMayCloseTheSession(t *testing.T) {
	var session *Session
	session = asking.open(t, Options{OnPermission: func(context.Context, PermissionRequest) Decision {
		session.Close()
		return Decision{Kind: AllowOnce}
	}})
	require.Equal(t, StatusCancelled, start(t, session, "Bash").Wait().Status)
}
