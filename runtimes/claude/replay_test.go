package claude

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/replay"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
)

// The recordings in testdata are of Claude Code 2.1.358, on the scripted model.

func TestMain(m *testing.M) { replay.Main(m) }

func deciding(decision runtimes.Decision) runtimes.Options {
	return runtimes.Options{
		OnPermission: func(context.Context, runtimes.PermissionRequest) runtimes.Decision { return decision },
	}
}

// requireOutline leaves out context events, whose place depends on when Claude Code answers.
func requireOutline(t *testing.T, want string, events []runtimes.Event) {
	var got []string
	for line := range strings.SplitSeq(replay.Outline(events), "\n") {
		if !strings.HasPrefix(line, "context:") {
			got = append(got, line)
		}
	}
	require.Equal(t, strings.TrimSpace(strings.ReplaceAll(want, "\t", "")), strings.Join(got, "\n"))
}

func TestRecordings(t *testing.T) {
	allow := deciding(runtimes.Decision{Kind: runtimes.AllowOnce})
	planning := deciding(runtimes.Decision{Kind: runtimes.AllowOnce, Mode: runtimes.ModeAcceptEdits})
	planning.PermissionMode = runtimes.ModePlan
	for name, c := range map[string]struct {
		opts runtimes.Options
		want string
	}{
		"thinking": {want: `
			reasoning_delta: Let me think.
			text_delta: The answer is 42.
			done: completed`},
		"edit_allowed": {allow, `
			text_delta: Running a tool.
			tool_started: Write a.txt
			permission_request: Allow Write?
			permission_resolved: allow_once
			tool_finished: File created successfully at: a.txt (fil
			text_delta: Tool finished.
			done: completed`},
		"shell_denied": {deciding(runtimes.Decision{Reason: "Not now."}), `
			text_delta: Running a tool.
			tool_started: Bash touch a
			permission_request: Allow Bash?
			permission_resolved: reject_once
			permission_denied: Not now.
			tool_finished: (failed) Not now.
			text_delta: Tool finished.
			done: completed`},
		"question": {deciding(runtimes.Decision{Kind: runtimes.AllowOnce, Answers: map[string][]string{"1": {"Red"}}}), `
			text_delta: Running a tool.
			tool_started: AskUserQuestion
			permission_request: Claude Code has a question.
			permission_resolved: allow_once
			tool_finished: Your questions have been answered: "Colo
			text_delta: Tool finished.
			done: completed`},
		"todos": {want: `
			text_delta: Running a tool.
			plan: {"items":[{"text":"Read","status":"completed"},{"text":"Write","status":"in_progress"}]}
			text_delta: Tool finished.
			done: completed`},
		"hooks": {want: `
			notice: hook: SessionStart:startup says: Welcome.
			text_delta: Running a tool.
			tool_started: Bash echo okapi
			notice: hook: The PostToolUse:Bash hook exited with status 1: No formatter.
			notice: hook: PreToolUse:Bash says: Checked.
			tool_finished: okapi
			text_delta: Tool finished.
			done: completed`},
		"rate_limit": {want: `
			notice: retrying: The provider is limiting the rate of requests, so Claude Code is retrying in 1s (attempt 1 of 10).
			text_delta: The limit has passed.
			done: completed`},
		"rejected_key": {want: `
			notice: retrying: The provider rejected the login, so Claude Code is retrying in 1s (attempt 1 of 10).
			error: AUTH
			done: failed`},
		"max_turns": {runtimes.Options{MaxTurns: 1}, `
			text_delta: Running a tool.
			tool_started: Bash echo once
			tool_finished: once
			error: MAX_TURNS
			done: failed`},
		"subagent": {allow, `
			text_delta: Running a tool.
			tool_started: Agent Look
			tool_finished: The subagent works in the background.
			  text_delta: Running a tool.
			  tool_started: Bash echo found
			text_delta: Tool finished.
			  tool_finished: found
			  text_delta: Tool finished.
			text_delta: Tool finished.
			done: completed`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			events, _ := replay.Run(t, replay.Open(t, New(), name, c.opts), runtimes.Input{Text: "Go."}, nil)
			requireOutline(t, c.want, events)
		})
	}
	t.Run("plan", func(t *testing.T) {
		events, result := replay.Run(t, replay.Open(t, New(), "plan", planning), runtimes.Input{Text: "Go."}, nil)
		require.Contains(t, replay.Outline(events), "permission_request: Carry out this plan? # Steps\n")
		require.Contains(t, replay.Outline(events), "permission_resolved: allow_once accept-edits\n")
		require.True(t, result.Success, result.Errors)
	})
}

func TestAnAnswerThatRanOutOfTokensIsWholeAndAGuessedCostIsLeftOut(t *testing.T) {
	_, result := replay.Run(t, replay.Open(t, New(), "cut_off", runtimes.Options{}), runtimes.Input{Text: "Go."}, nil)
	require.Equal(t, "First half, second half.", result.Output, result.Errors)
	require.EqualValues(t, 321, result.TokensUsed)
	require.Nil(t, result.CostUSD)
}

// hookObserver lists the hooks that a run says may write files.
type hookObserver struct{ started []string }

func (*hookObserver) Note(string) string { return "" }

func (o *hookObserver) Before(_ context.Context, run runtimes.Observed) func(runtimes.Observation) []string {
	run.Follow(func(event runtimes.Event) {
		if call, ok := event.Body.(runtimes.ToolStarted); ok && call.Name == "Hook" {
			o.started = append(o.started, call.ID)
		}
	})
	return func(runtimes.Observation) []string { return nil }
}

func TestNoRuleOverrulesAHookOrASafetyCheck(t *testing.T) {
	opts := deciding(runtimes.Decision{Kind: runtimes.AllowOnce})
	hooks := &hookObserver{}
	opts.AllowedTools = []string{"Bash"}
	opts.Observer = hooks
	events, _ := replay.Run(t, replay.Open(t, New(), "guarded", opts), runtimes.Input{Text: "Go."}, nil)
	var prompts []string
	for _, request := range runtimetest.Bodies[runtimes.PermissionRequest](events) {
		prompts = append(prompts, request.Prompt)
	}
	require.Equal(t, []string{"Allow Bash?\nProduction!", "Allow Bash?\nDangerous rm operation"}, prompts)
	require.Contains(t, replay.Outline(events), "notice: hook: The PostToolUse:Bash hook stopped the turn: Build failed\n")
	require.Equal(t, []string{"hook h2"}, hooks.started)
}

func TestASpentQuotaFailsWithItsResetTime(t *testing.T) {
	events, result := replay.Run(t, replay.Open(t, New(), "quota_spent", runtimes.Options{}), runtimes.Input{Text: "Go."}, nil)
	windows := runtimetest.Bodies[runtimes.Quota](events)[0].Windows
	require.Equal(t, []any{300, 100.0, 10080, 40.0},
		[]any{windows[0].Minutes, windows[0].UsedPercent, windows[1].Minutes, windows[1].UsedPercent})
	require.True(t, result.Error.QuotaSpent)
	require.Equal(t, windows[0].ResetsAt, result.Error.ResetsAt)
	require.Empty(t, result.Output)
}

func TestCancellingInterruptsTheTurn(t *testing.T) {
	session := replay.Open(t, New(), "cancel", runtimes.Options{})
	_, result := replay.Run(t, session, runtimes.Input{Text: "Go."}, func(run *runtimes.Run, body runtimes.Body) {
		if _, ok := body.(runtimes.TextDelta); ok {
			run.Cancel()
		}
	})
	require.Equal(t, runtimes.StatusCancelled, result.Status)
	require.Equal(t, "0 ", result.Output)
	require.Contains(t, result.Structured["payload"], "subtype", "the agent must have ended the turn itself")
}

func TestInputJoinsTheTurn(t *testing.T) {
	session := replay.Open(t, New(), "mid_run_input", runtimes.Options{OnPermission: runtimes.AwaitAnswer})
	events, result := replay.Run(t, session, runtimes.Input{Text: "Go."}, func(run *runtimes.Run, body runtimes.Body) {
		if request, ok := body.(runtimes.PermissionRequest); ok {
			require.NoError(t, run.Send(t.Context(), runtimes.Input{Text: "Turn."}))
			require.NoError(t, run.Answer(request.ID, runtimes.Decision{Kind: runtimes.AllowOnce}))
		}
	})
	require.Contains(t, replay.Outline(events), "user_input: Turn.\ntext_delta: changed course")
	require.Empty(t, result.Unread)
}

func TestAWarmProcessTakesTheNextTurnAndIsEndedIfItWorksUnasked(t *testing.T) {
	warm := &runtimes.Warm{}
	session := replay.Open(t, New(), "warm", runtimes.Options{Warm: warm})
	for _, want := range []string{"one", "two"} {
		events, result := replay.Run(t, session, runtimes.Input{Text: "Go."}, nil)
		require.Equal(t, want, result.Output, result.Errors)
		require.EqualValues(t, 180, result.TokensUsed)
		require.InDelta(t, 0.00071, *result.CostUSD, 1e-9)
		require.Contains(t, runtimetest.Bodies[runtimes.Context](events), runtimes.Context{UsedTokens: 180, MaxTokens: 400_000})
	}
	// The recording goes on as it does when a timer starts a turn.
	require.Eventually(t, func() bool { return !warm.Holds() }, time.Minute, time.Millisecond)
}

func TestCommandsAreListed(t *testing.T) {
	commands, err := replay.Open(t, New(), "commands", runtimes.Options{}).Commands(t.Context())
	require.NoError(t, err)
	require.Len(t, commands, 2, "/model is unavailable")
	require.Equal(t, "compact", commands[0].Name)
	require.Equal(t, []string{"review"}, commands[1].Aliases)
	require.Equal(t, "Review the current diff or a PR for bugs", commands[1].Description)
}

func TestAnOldVersionIsNamed(t *testing.T) {
	_, result := replay.Run(t, replay.Open(t, New(), "outdated", runtimes.Options{}), runtimes.Input{Text: "Go."}, nil)
	require.Equal(t, "Claude Code 2.1.9 is too old: Paddock needs 2.1.114 or later.", result.Error.Message)
}
