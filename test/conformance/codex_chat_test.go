package conformance

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/codex"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/modelserver"
)

func codexBench(t *testing.T, scenes map[string][]modelserver.Reply) bench {
	t.Parallel()
	return bench{t, machine.New(t, scenes), codexServer}
}

func TestCodexRunsWhatIsTypedAndNotWhatIsPassed(t *testing.T) {
	b := codexBench(t, nil)
	b.Files(b, map[string]string{
		".codex/skills/greet/SKILL.md": greetSkill("OKAPI-SKILL"),
		".codex/prompts/fix.md":        "---\ndescription: Fixes\nargument-hint: [what] [how]\n---\n[[say Fix $1 by $2]]",
		"project/notes.txt":            "QUINCE-NOTES, and $greet",
	})
	c := b.chat(runtimes.Options{History: []runtimes.Message{{Role: runtimes.RoleUser, Text: "EARLIER $greet"}}})
	require.Subset(b, c.commandNames(), []string{"compact", "review", "greet", "prompts:fix"})
	c.requireUnknown("/compacct")

	_, result := c.types("/review [[say It looks fine.]]")
	require.Equal(b, "It looks fine.", result.Output)
	require.EqualValues(b, 160, result.TokensUsed)

	c.passes("/compact $greet [$greet](" + filepath.Join(b.Home, ".codex/skills/greet/SKILL.md") + ") @notes.txt $HOME")
	b.requireSent("EARLIER", "/compact", "$HOME")
	require.NotContains(b, b.LastRequest(b), "QUINCE-NOTES")
	c.types("Read @notes.txt")
	b.requireSent("QUINCE-NOTES")
	require.NotContains(b, b.LastRequest(b), "OKAPI-SKILL")

	c.types("/greet the cat")
	b.requireSent("OKAPI-SKILL", "the cat")
	_, result = c.types(`/fix "the roof" hand`)
	require.Equal(b, "Fix the roof by hand", result.Output)
	require.EqualValues(b, 160, result.TokensUsed)
	require.Equal(b, 1, c.starts())

	c.options.Warm.Close()
	events, result := c.types("/compact")
	require.Contains(b, noticeCodes(events), runtimes.NoticeCompacted)
	require.EqualValues(b, 160, result.TokensUsed)
	require.NotZero(b, lastOf[runtimes.Context](b, events).UsedTokens)
}

func TestCodexsWarmProcessGivesWayToAChangeAndToAnotherCodex(t *testing.T) {
	b := codexBench(t, nil)
	c := b.chat(runtimes.Options{})
	c.passes("hello")
	b.Files(b, map[string]string{"project/AGENTS.md": "NEW-GUIDANCE"})
	c.passes("[[say first]]")
	b.requireSent("NEW-GUIDANCE")
	require.Equal(b, 2, c.starts())

	rollouts, _ := filepath.Glob(filepath.Join(b.Home, ".codex/sessions/*/*/*/*.jsonl"))
	resumer := codex.New().(interface{ Transcripts() transcript.Reader }).Transcripts().(transcript.Resumer)
	require.False(b, resumer.InUse(b.Context(), transcript.Place{}, c.NativeID(), rollouts[0]), "a resume would fork")

	// This run waits until the warm process has let go of the thread.
	b.run(runtimes.Options{NativeID: c.NativeID()}, "ADDED-ELSEWHERE")
	c.passes("[[say second]]")
	b.requireSent("ADDED-ELSEWHERE")
	require.Equal(b, 4, c.starts())
}

func TestCodexsWarmProcessLoadsItsThreadAgain(t *testing.T) {
	b := codexBench(t, nil)
	c := b.chat(runtimes.Options{
		PermissionMode: runtimes.ModeAcceptEdits,
		MCPServers:     map[string]runtimes.MCPServer{"demo": {Command: self(), Args: []string{"mcp"}}},
	})
	c.passes("[[say first]]")
	require.Eventually(b, func() bool {
		locks, _ := filepath.Glob(filepath.Join(b.Home, ".codex/thread-writer-locks", c.NativeID()+"*"))
		return len(locks) == 0
	}, time.Minute, 100*time.Millisecond)
	_, result := c.passes("[[recall]]")
	require.Equal(b, "first", result.Output)
	require.EqualValues(b, 160, result.TokensUsed)
	c.passes("[[sh touch made]]")
	require.True(b, c.options.Warm.Holds())
	require.FileExists(b, filepath.Join(b.Dir, "made"))
	require.Equal(b, 1, c.starts())
}

func TestCodexsPlanIsRevisedAndThenCarriedOut(t *testing.T) {
	b := codexBench(t, map[string][]modelserver.Reply{
		"Plan it":             {says("<proposed_plan>\nOne\n</proposed_plan>")},
		"Add a step":          {says("<proposed_plan>\nOne\nTwo\n</proposed_plan>")},
		"Implement the plan.": {{Call: &modelserver.Call{Shell: "touch made ../outside"}}, says("Done.")},
	})
	accept := runtimes.Decision{Kind: runtimes.AllowOnce, Mode: runtimes.ModeAcceptEdits}
	decide := answering(runtimes.Decision{Reason: "Add a step"}, accept)
	c := b.chat(runtimes.Options{PermissionMode: runtimes.ModePlan, OnPermission: decide, Trusted: true})
	events, result := c.types("Plan it")
	requests := runtimetest.Bodies[runtimes.PermissionRequest](events)
	require.Len(b, requests, 2)
	require.Equal(b, "One\n", requests[0].Plan)
	require.Equal(b, "One\nTwo\n", requests[1].Plan)
	require.Equal(b, "Done.", result.Output)
	require.FileExists(b, filepath.Join(b.Dir, "made"))
	require.NoFileExists(b, filepath.Join(b.Home, "outside"))
	require.Equal(b, b.CodexConfig(), b.read(".codex/config.toml"))

	c.passes("[[sh touch again]]")
	require.NoFileExists(b, filepath.Join(b.Dir, "again"), "the session's own mode is still plan")
}

func TestCodexsPlanThatIsAcceptedWithAskingAsks(t *testing.T) {
	b := codexBench(t, map[string][]modelserver.Reply{
		"Plan it":             {says("<proposed_plan>\nOne\n</proposed_plan>")},
		"Implement the plan.": {{Call: &modelserver.Call{Shell: "touch made", Escalate: true}}, says("Done.")},
	})
	events, _ := b.run(runtimes.Options{PermissionMode: runtimes.ModePlan, OnPermission: allow}, "Plan it")
	require.Contains(b, lastOf[runtimes.PermissionRequest](b, events).Command, "touch made")
	require.FileExists(b, filepath.Join(b.Dir, "made"))
}

// trustedHook returns a hook for each prompt, as Codex's settings have it once the user has reviewed it.
func trustedHook(home, command string) string {
	identity := `{"event_name":"user_prompt_submit","hooks":[{"async":false,"command":` + quote(command) +
		`,"timeout":600,"type":"command"}]}`
	return fmt.Sprintf("hooks.UserPromptSubmit = [{hooks = [{type = \"command\", command = %q}]}]\n"+
		"hooks.state.%q.trusted_hash = \"sha256:%x\"\n",
		command, filepath.Join(home, ".codex/config.toml")+":user_prompt_submit:0:0", sha256.Sum256([]byte(identity)))
}

func TestCodexReportsItsTodosHooksSubagentsAndLimits(t *testing.T) {
	spawn := object{"task_name": "helper", "message": "Help", "fork_turns": "none"}
	b := codexBench(t, map[string][]modelserver.Reply{"Delegate": {toolCall("collaboration.spawn_agent", spawn), says("Delegated.")}})
	b.Files(b, map[string]string{
		"hook.sh": `grep -q FORBIDDEN && echo '{"decision":"block","reason":"Not that."}' || echo '{"systemMessage":"Hi."}'`,
		".codex/config.toml": b.CodexConfig() + "tools.update_plan.enabled = true\n" +
			trustedHook(b.Home, "sh "+filepath.Join(b.Home, "hook.sh")),
	})
	c := b.chat(runtimes.Options{})
	events, _ := c.passes(`[[tool exec await tools.update_plan({plan: [{step: "A", status: "in_progress"}] })]]`)
	require.Equal(b, []runtimes.PlanItem{{Text: "A", Status: runtimes.PlanInProgress}}, lastOf[runtimes.Plan](b, events).Items)
	require.Equal(b, runtimes.Notice{Code: runtimes.NoticeHook, Message: "Hi."}, lastOf[runtimes.Notice](b, events))
	require.Equal(b, runtimes.Context{UsedTokens: 335, MaxTokens: 258_400}, lastOf[runtimes.Context](b, events))

	events, _ = c.passes("[[quota 37 62]]")
	windows := lastOf[runtimes.Quota](b, events).Windows
	require.Len(b, windows, 2)
	require.Equal(b, []any{300, 37.0, 10080, 62.0},
		[]any{windows[0].Minutes, windows[0].UsedPercent, windows[1].Minutes, windows[1].UsedPercent})

	events, result := c.passes("Delegate")
	call := lastOf[runtimes.ToolStarted](b, under("", events))
	require.Equal(b, []string{"Agent", "helper"}, []string{call.Name, call.Summary})
	require.Equal(b, "Hello from the mock.", lastOf[runtimes.TextDelta](b, under(call.ID, events)).Text)
	require.Equal(b, runtimes.ToolFinished{ID: call.ID, Output: "Hello from the mock."}, lastOf[runtimes.ToolFinished](b, events))
	require.Equal(b, "Delegated.", result.Output)

	_, result = c.try(c.Session, runtimes.Input{Text: "FORBIDDEN"})
	require.Equal(b, "A hook blocked the prompt: Not that.", result.Error.Message)
	require.WithinDuration(b, time.Now().Add(2*time.Hour), c.requireSpent(), time.Minute)
}

func TestCodexRetriesAShortRateLimit(t *testing.T) {
	b := codexBench(t, nil)
	c := b.chat(runtimes.Options{})
	c.requireRetried()

	// With no Retry-After, Codex itself gives up at once.
	ctx, cancel := context.WithCancel(b.Context())
	defer cancel()
	run, err := c.Run(ctx, runtimes.Input{Text: "[[status 429]]"})
	require.NoError(b, err)
	for event := range run.Events() {
		if notice, _ := event.Body.(runtimes.Notice); notice.Code == runtimes.NoticeRetrying {
			require.NoError(b, run.Send(ctx, runtimes.Input{Text: "[[say Better.]]"}))
		}
	}
	require.Equal(b, "Better.", run.Wait().Output)
}

func TestCodexExecReportsItsQuotaAndKeepsASkillsNameAsText(t *testing.T) {
	each(t, []driver{codexExec}, func(b bench) {
		b.Files(b, map[string]string{".codex/skills/greet/SKILL.md": greetSkill("OKAPI-SKILL")})
		c := b.chat(runtimes.Options{})
		events, _ := c.passes("$greet [[quota 37 62]]")
		require.NotContains(b, b.LastRequest(b), "OKAPI-SKILL")
		require.InDelta(b, 37, lastOf[runtimes.Quota](b, events).Windows[0].UsedPercent, 0)
		require.EqualValues(b, 160, lastOf[runtimes.Context](b, events).UsedTokens)
		c.requireUnknown("/compact")
		require.WithinDuration(b, time.Now().Add(2*time.Hour), c.requireSpent(), 2*time.Minute)
	})
}
