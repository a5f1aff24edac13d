package conformance

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/modelserver"
)

var twoTodos = []runtimes.PlanItem{
	{Text: "Dig", Status: runtimes.PlanCompleted}, {Text: "Plant", Status: runtimes.PlanInProgress},
}

func TestAChatWithGeminiNeedsOneProcess(t *testing.T) {
	t.Parallel()
	todos := []object{{"description": "Dig", "status": "completed"}, {"description": "Plant", "status": "in_progress"}}
	b := bench{t, machine.New(t, map[string][]modelserver.Reply{
		"List the work": {toolCall("write_todos", object{"todos": todos}), says("Listed.")},
	}), geminiCLI}
	b.Files(b, map[string]string{
		".gemini/commands/git/fix.toml": `prompt = "[[say Fix {{args}} now]]"`,
		".gemini/commands/shell.toml":   `prompt = "!{ls}"`,
		".gemini/skills/greet/SKILL.md": greetSkill("Greet."),
		"project/notes.txt":             "QUINCE-NOTES",
	})
	// As for users, it starts a second process of its own.
	c := b.chat(runtimes.Options{Env: runtimes.Env{"GEMINI_CLI_NO_RELAUNCH": nil}})
	listed := c.commandNames()
	require.Subset(b, listed, []string{"about", "git:fix", "greet"})
	c.requireUnknown("/abuot")
	c.requireUnknown("/shell")

	events, result := c.passes("/about @notes.txt")
	require.Equal(b, "Hello from the mock.", result.Output)
	require.NotContains(b, b.LastRequest(b), "QUINCE-NOTES")
	require.Equal(b, runtimes.Context{UsedTokens: 160, MaxTokens: 1 << 20}, lastOf[runtimes.Context](b, events))
	require.Equal(b, listed, c.commandNames(), "Gemini CLI announces no command that was not listed")

	_, result = c.types("/about")
	require.Contains(b, result.Output, "0.72")
	require.Zero(b, result.TokensUsed)
	_, result = c.types("/git:fix the roof")
	require.Equal(b, "Fix the roof now", result.Output)
	require.EqualValues(b, 160, result.TokensUsed)
	c.types("/greet @notes.txt")
	b.requireSent(`Activate the skill \"greet\"`, "QUINCE-NOTES")

	events, _ = c.passes("List the work")
	require.Equal(b, twoTodos, lastOf[runtimes.Plan](b, events).Items)
	require.Empty(b, runtimetest.Bodies[runtimes.ToolStarted](events))
	c.requireRetried()
	require.Equal(b, 1, c.starts())

	b.Files(b, map[string]string{"project/GEMINI.md": "NEW-GUIDANCE"})
	require.WithinDuration(b, time.Now(), c.requireSpent(), 25*time.Hour)
	b.requireSent("NEW-GUIDANCE", "the roof")
}

func TestGeminisPlanIsCarriedOutInTheChosenMode(t *testing.T) {
	t.Parallel()
	b := bench{t, machine.New(t, map[string][]modelserver.Reply{
		"Plan it": {
			toolCall("write_file", object{"file_path": "plan.md", "content": "# One\n"}),
			toolCall("exit_plan_mode", object{"plan_filename": "plan.md"}), says("Waiting."),
		},
		"Look again": {
			toolCall("exit_plan_mode", object{"plan_filename": "plan.md"}),
			toolCall("write_file", object{"file_path": "made", "content": "x"}),
			{Call: &modelserver.Call{Shell: "touch ran"}}, says("Done."),
		},
	}), geminiCLI}
	accept := runtimes.Decision{Kind: runtimes.AllowOnce, Mode: runtimes.ModeAcceptEdits}
	decide := answering(runtimes.Decision{Reason: "Look again"}, accept)
	c := b.chat(runtimes.Options{PermissionMode: runtimes.ModePlan, OnPermission: decide})
	events, _ := c.types("Plan it")
	requests := runtimetest.Bodies[runtimes.PermissionRequest](events)
	require.Len(b, requests, 3, quote(events))
	require.Equal(b, "# One\n", requests[0].Plan)
	require.Equal(b, "touch ran", requests[2].Command)
	require.FileExists(b, filepath.Join(b.Dir, "made"))
	require.NoFileExists(b, filepath.Join(b.Dir, "ran"))
	require.False(b, c.options.Warm.Holds())
}

func TestAChatWithOpencodeNeedsOneProcess(t *testing.T) {
	t.Parallel()
	todos := []object{
		{"content": "Dig", "status": "completed", "priority": "high"},
		{"content": "Plant", "status": "in_progress", "priority": "high"},
	}
	task := object{"description": "helper", "prompt": "[[sh echo okapi]]", "subagent_type": "general"}
	b := bench{t, machine.New(t, map[string][]modelserver.Reply{
		"List the work": {toolCall("todowrite", object{"todos": todos}), says("Listed.")},
		"Delegate this": {toolCall("task", task), says("Delegated.")},
	}), opencodeCLI}
	// opencode adds the missing "$schema" to the file, which must not count as a change.
	_, unstamped, _ := strings.Cut(b.OpencodeConfig(""), ",")
	unstamped = "{" + unstamped
	b.Files(b, map[string]string{
		machine.OpencodeSettings:                 unstamped,
		".config/opencode/command/fix.md":        "---\ndescription: Fixes\n---\nFIX-TEMPLATE $ARGUMENTS",
		".config/opencode/skills/greet/SKILL.md": greetSkill("OKAPI-SKILL"),
		"project/notes.txt":                      "QUINCE-NOTES !`touch injected`",
	})
	earlier := []runtimes.Message{{Role: runtimes.RoleUser, Text: "EARLIER"}}
	c := b.chat(runtimes.Options{OnPermission: allow, History: earlier})
	require.Subset(b, c.commandNames(), []string{"compact", "review", "init", "fix", "greet"})
	c.requireUnknown("/fxi")

	c.types("/fix @notes.txt")
	b.requireSent("EARLIER", "FIX-TEMPLATE", "QUINCE-NOTES")
	require.NoFileExists(b, filepath.Join(b.Dir, "injected"))
	events, result := c.passes("/greet")
	require.NotContains(b, b.LastRequest(b), "OKAPI-SKILL")
	require.EqualValues(b, 160, result.TokensUsed)
	require.EqualValues(b, 160, lastOf[runtimes.Context](b, events).UsedTokens)
	c.types("/greet")
	b.requireSent("OKAPI-SKILL")

	events, _ = c.passes("List the work")
	require.Equal(b, twoTodos, lastOf[runtimes.Plan](b, events).Items)
	require.Empty(b, runtimetest.Bodies[runtimes.ToolStarted](events))

	events, result = c.passes("Delegate this")
	steps := under(lastOf[runtimes.ToolStarted](b, under("", events)).ID, events)
	require.Equal(b, "echo okapi", lastOf[runtimes.ToolStarted](b, steps).Command)
	require.Equal(b, "echo okapi", lastOf[runtimes.PermissionRequest](b, steps).Command)
	require.Contains(b, lastOf[runtimes.ToolFinished](b, steps).Output, "okapi")
	require.Equal(b, "Tool finished.", lastOf[runtimes.TextDelta](b, steps).Text)
	require.Equal(b, "Delegated.", result.Output)

	c.requireRetried()
	events, _ = c.types("/compact")
	require.Contains(b, noticeCodes(events), runtimes.NoticeCompacted)
	require.Less(b, lastOf[runtimes.Context](b, events).UsedTokens, int64(160))
	require.Equal(b, 1, c.starts())
	require.Equal(b, unstamped, b.read(machine.OpencodeSettings))

	b.Files(b, map[string]string{machine.OpencodeSettings: b.OpencodeConfig("")})
	require.WithinDuration(b, time.Now().Add(2*time.Hour), c.requireSpent(), time.Minute)
	require.Equal(b, 2, c.starts())
}

func TestARunStopsAtItsLimitOfTurns(t *testing.T) {
	t.Parallel()
	for _, d := range []driver{codexServer, geminiCLI, opencodeCLI} {
		t.Run(d.name, func(t *testing.T) {
			b := bench{t, machine.New(t, map[string][]modelserver.Reply{"Count": countsToThree()}), d}
			session := b.open(runtimes.Options{MaxTurns: 2, PermissionMode: runtimes.ModeBypass})
			_, result := b.try(session, runtimes.Input{Text: "Count"})
			require.NotNil(t, result.Error)
			require.Equal(t, runtimes.CodeMaxTurns, result.Error.Code, result.Errors)
			require.FileExists(t, filepath.Join(b.Dir, "two"))
			require.NoFileExists(t, filepath.Join(b.Dir, "three"))
		})
	}
}

func TestAForkLeavesOutTheTurnsSinceATime(t *testing.T) {
	each(t, []driver{codexServer, opencodeCLI}, func(b bench) {
		c := b.chat(runtimes.Options{})
		c.passes("FIRST-PROMPT")
		second := time.Now()
		c.passes("SECOND-PROMPT")
		c.passes("[[say THIRD-PROMPT]]")
		c.types("/compact") // The scripted model repeats that as its summary.

		fork := b.chat(runtimes.Options{NativeID: c.NativeID(), Fork: true, ForkBefore: second})
		_, result := fork.passes("IN-THE-FORK")
		require.EqualValues(b, 160, result.TokensUsed)
		require.NotEqual(b, c.NativeID(), fork.NativeID())
		fork.passes("AND-AGAIN")
		b.requireSent("FIRST-PROMPT", "IN-THE-FORK")
		require.NotRegexp(b, "SECOND-PROMPT|THIRD-PROMPT", b.LastRequest(b))

		c.passes("hello")
		b.requireSent("THIRD-PROMPT")
		require.NotContains(b, b.LastRequest(b), "IN-THE-FORK")
		require.Equal(b, 2, c.starts())
	})
}
