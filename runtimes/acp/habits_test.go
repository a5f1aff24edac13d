package acp

import (
	"context"
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/replay"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
)

var hello = runtimes.Input{Text: "Hello"}

func play(t *testing.T, script string, opts runtimes.Options) ([]runtimes.Event, runtimes.Result) {
	config := maps.Clone(scripted)
	maps.Copy(config, opts.Config)
	opts.Config = config
	return replay.Run(t, replay.Open(t, New(), script, opts), hello, nil)
}

func TestItSignsInByTheOnlyWayThatItCanOrTheOneThatIsNamed(t *testing.T) {
	_, result := play(t, "sign_in", runtimes.Options{})
	require.Equal(t, "Hello.", result.Output, result.Errors)

	_, result = play(t, "sign_in_choice", runtimes.Options{})
	require.Equal(t, runtimes.CodeAuth, result.Error.Code)
	require.Contains(t, result.Error.Fix, "auth_method to one of: work, home")

	_, result = play(t, "sign_in_choice", runtimes.Options{Config: runtimes.Config{"auth_method": "home"}})
	require.Equal(t, "Hello.", result.Output, result.Errors)
}

func TestAnAgentThatCannotResumeGoesOnFromTheEarlierMessages(t *testing.T) {
	session := replay.Open(t, New(), "no_resume", runtimes.Options{Config: scripted})
	replay.Run(t, session, runtimes.Input{Text: "kumquat"}, nil)
	events, result := replay.Run(t, session, hello, nil)
	require.Contains(t, result.Output, `{"role":"user","text":"kumquat"}`, result.Errors)
	require.Equal(t, "session_rebuilt", runtimetest.Bodies[runtimes.Notice](events)[0].Code)
}

func TestASessionIsForkedWhereThatIsOffered(t *testing.T) {
	_, result := play(t, "fork", runtimes.Options{NativeID: "original", Fork: true})
	require.Equal(t, "s", result.Structured["native_session_id"], result.Errors)
}

func TestATurnThatSaysNothingFails(t *testing.T) {
	_, result := play(t, "silent", runtimes.Options{})
	require.Equal(t, runtimes.CodeTurnFailed, result.Error.Code)
}

func TestACommandThatRanUnaskedIsNamed(t *testing.T) {
	events, result := play(t, "unasked", runtimes.Options{})
	require.Regexp(t, "^tool_started: Bash make\n"+
		"notice: warning: .* ran `make` without asking, so Paddock could not stop it.*\n"+
		`tool_finished: \(failed\) no rule`+"\ntext_delta: Done.\ndone: completed$", replay.Outline(events))
	u := result.Usage
	require.Equal(t, []int64{100, 50, 10}, []int64{u.InputTokens, u.CacheReadTokens, u.OutputTokens})

	events, _ = play(t, "unasked", runtimes.Options{PermissionMode: runtimes.ModeBypass})
	require.Empty(t, runtimetest.Bodies[runtimes.Notice](events))
}

func TestARequestShowsArgumentsThatCameAsTextAndItsDenialIsNoFailure(t *testing.T) {
	events, result := play(t, "denied", runtimes.Options{})
	require.True(t, result.Success, result.Errors)
	require.Equal(t, "rm a", runtimetest.Bodies[runtimes.ToolStarted](events)[0].Command)
	require.Equal(t, "rm a", runtimetest.Bodies[runtimes.PermissionRequest](events)[0].Command)
}

func TestARequestWithSeveralAnswersIsAQuestionEvenInBypass(t *testing.T) {
	answer := func(_ context.Context, request runtimes.PermissionRequest) runtimes.Decision {
		question := request.Questions[0]
		answers := map[string][]string{question.ID: {question.Choices[1].Label}}
		return runtimes.Decision{Kind: runtimes.AllowOnce, Answers: answers}
	}
	_, result := play(t, "question", runtimes.Options{PermissionMode: runtimes.ModeBypass, OnPermission: answer})
	require.Equal(t, "Blue it is.", result.Output, result.Errors)
}

func TestCopilotIsUnderstoodBehindAWrapper(t *testing.T) {
	events, _ := play(t, "wrapped", runtimes.Options{PermissionMode: runtimes.ModePlan})
	require.Equal(t, `
notice: log: Starting
text_delta: Warning: wet paint.
error: AUTH
done: failed`, "\n"+replay.Outline(events))
}
