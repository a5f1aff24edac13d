package conformance

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/builtin"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/modelserver"
)

// A claudeChat is one warm conversation with the real Claude Code.
type claudeChat struct {
	bench
	opts runtimes.Options
}

func newClaudeChat(t *testing.T, scenes ...map[string][]modelserver.Reply) *claudeChat {
	t.Parallel()
	c := &claudeChat{bench: bench{t, machine.New(t, scenes...), claudeCode}}
	c.opts = runtimes.Options{Warm: &runtimes.Warm{}, OnPermission: allow}
	t.Cleanup(c.opts.Warm.Close)
	return c
}

// send runs a turn in a new session, as a keeper does.
func (c *claudeChat) send(input runtimes.Input) ([]runtimes.Event, runtimes.Result) {
	session := c.open(c.opts)
	events, result := c.try(session, input)
	c.opts.NativeID = session.NativeID()
	return events, result
}

func (c *claudeChat) typed(text string) ([]runtimes.Event, runtimes.Result) {
	events, result := c.send(runtimes.Input{Text: text, Expand: true})
	require.True(c, result.Success, result.Errors)
	return events, result
}

func (c *claudeChat) answer(text string) string {
	_, result := c.typed(text)
	return result.Output
}

// countStarts wraps the program, and returns how often it has been started since.
func (c *claudeChat) countStarts() func() int {
	pinned, err := os.Readlink(filepath.Join(c.Bin, "claude"))
	require.NoError(c, err)
	c.Program(c, "claude", `echo >> "$HOME/starts"; exec `+pinned+` "$@"`)
	return func() int { return strings.Count(c.read("starts"), "\n") }
}

func noticesOf(events []runtimes.Event, code string) (messages []string) {
	for _, notice := range runtimetest.Bodies[runtimes.Notice](events) {
		if notice.Code == code {
			messages = append(messages, notice.Message)
		}
	}
	return messages
}

func TestClaudeRunsTypedCommandsAndReadsTypedMentions(t *testing.T) {
	c := newClaudeChat(t)
	c.Files(t, map[string]string{
		".claude/commands/greet.md":        "---\ndescription: Greets\nargument-hint: NAME\n---\n[[say hi $ARGUMENTS]]",
		".claude/skills/okapi/SKILL.md":    "---\nname: okapi\ndescription: An animal\n---\n[[say the skill]]",
		"project/.claude/commands/ship.md": "---\ndescription: Ships\n---\n[[say shipped]]",
		"project/a.txt":                    "alpaca", "project/b.txt": "bison", "project/c.txt": "camel",
	})
	starts := c.countStarts()
	names := func() (names []string) {
		commands, err := c.open(c.opts).Commands(t.Context())
		require.NoError(t, err)
		require.Contains(t, commands, runtimes.Command{Name: "greet", Description: "Greets (user)", ArgumentHint: "NAME"})
		for _, command := range commands {
			names = append(names, command.Name)
		}
		return names
	}
	require.Subset(t, names(), []string{"okapi", "compact", "code-review"})
	require.NotContains(t, names(), "ship", "the folder is not trusted")
	require.NotContains(t, names(), "model")
	for text, want := range map[string]string{"/gret you": "did you mean /greet?", "/model opus": "--model"} {
		_, err := c.open(c.opts).Run(t.Context(), runtimes.Input{Text: text, Expand: true})
		require.ErrorIs(t, err, runtimes.ErrInvalid)
		require.ErrorContains(t, err, want)
	}
	require.Equal(t, 1, starts(), "the list is cached")
	require.Empty(t, c.Model.Requests())

	c.opts.Trusted = true
	c.opts.History = []runtimes.Message{{Role: runtimes.RoleUser, Text: "see @c.txt now"}}
	require.Equal(t, "hi you", c.answer("/greet\nyou"))
	require.Equal(t, "the skill", c.answer("/okapi"))
	require.Equal(t, "shipped", c.answer("/ship"))
	require.Equal(t, "a path", c.answer("/usr/bin/env is [[say a path]], see @a.txt"))
	_, result := c.send(runtimes.Input{Text: "/greet [[say only text]] @b.txt"})
	require.Equal(t, "only text", result.Output)
	require.Contains(t, c.LastRequest(t), "alpaca")
	require.NotContains(t, c.LastRequest(t), "bison")
	require.NotContains(t, c.LastRequest(t), "camel", "earlier messages were not typed now")

	require.Contains(t, c.answer("/context"), "Context Usage")
	events, result := c.typed("/compact")
	require.Empty(t, result.Output)
	require.Positive(t, result.TokensUsed)
	require.Len(t, noticesOf(events, runtimes.NoticeCompacted), 1)
	gauge := runtimetest.Bodies[runtimes.Context](events)
	require.Len(t, gauge, 1)
	require.Greater(t, gauge[0].UsedTokens, int64(5000), "the system prompt and the tools count")

	events, result = c.typed("/review")
	require.Equal(t, "Hello from the mock.", result.Output)
	review := runtimetest.Bodies[runtimes.ToolStarted](events)[0]
	require.Equal(t, "/code-review", review.Summary)
	require.True(t, slices.ContainsFunc(events, func(e runtimes.Event) bool { return e.ParentID == review.ID }))

	c.typed("/clear")
	require.Equal(t, "Nothing.", c.answer("[[recall]]"))
}

func TestClaudeCarriesOutAPlanInTheChosenMode(t *testing.T) {
	call := func(name, input string) modelserver.Reply {
		return modelserver.Reply{Text: []string{"Next."}, Call: &modelserver.Call{Name: name, Input: input}}
	}
	c := newClaudeChat(t, map[string][]modelserver.Reply{"make a plan": {
		call("Write", `{"file_path":"PLAN_FILE","content":"# Steps\n\n1. Write it"}`),
		call("ExitPlanMode", "{}"), call("ExitPlanMode", "{}"),
		call("Write", `{"file_path":"made.txt","content":"made"}`), {Text: []string{"Done."}},
	}})
	for mode, asks := range map[runtimes.PermissionMode]int{runtimes.ModeAcceptEdits: 2, "": 3} {
		decisions := []runtimes.Decision{
			{Reason: "Mind the okapi."}, {Kind: runtimes.AllowOnce, Mode: mode}, {Kind: runtimes.AllowOnce},
		}
		c.opts.OnPermission = func(context.Context, runtimes.PermissionRequest) runtimes.Decision {
			next := decisions[0]
			decisions = decisions[1:]
			return next
		}
		c.opts.NativeID, c.opts.PermissionMode = "", runtimes.ModePlan
		events, result := c.typed("make a plan")
		requests := runtimetest.Bodies[runtimes.PermissionRequest](events)
		require.Len(t, requests, asks)
		require.Equal(t, "# Steps\n\n1. Write it", requests[0].Plan)
		require.Contains(t, c.LastRequest(t), "Mind the okapi.")
		resolved := runtimetest.Bodies[runtimes.PermissionResolved](events)
		require.Empty(t, resolved[0].Mode)
		require.Contains(t, []runtimes.PermissionMode{mode, runtimes.ModeAsk}, resolved[1].Mode)
		require.Len(t, result.FilesChanged, 1, "the plan's file is not the user's")
		require.NoError(t, os.Remove(filepath.Join(c.Dir, "made.txt")))
		require.False(t, c.opts.Warm.Holds(), "the process has left the run's mode")
	}
}

func TestClaudeReportsToDosSubagentsHooksAndContext(t *testing.T) {
	c := newClaudeChat(t)
	hook := func(command string) string {
		return `[{"hooks":[{"type":"command","command":` + quote(command) + `}]}]`
	}
	c.Files(t, map[string]string{".claude/settings.json": `{"env":{"CLAUDE_CODE_ENABLE_TODO_TOOLS":"1"},"hooks":{` +
		`"SessionStart":` + hook(`echo '{"systemMessage":"welcome"}'`) +
		`,"UserPromptSubmit":` + hook(`grep -q HOOKS && echo '{"systemMessage":"noted"}'; true`) +
		`,"PostToolUse":` + hook(`grep -q okapi || exit 0; echo no formatter >&2; exit 1`) +
		`,"Stop":` + hook(`rm "$HOME/stop" 2>/dev/null || exit 0; echo run the tests >&2; exit 2`) + `}}`, "stop": ""})
	events, _ := c.typed("HOOKS [[sh echo okapi]]")
	hooks := noticesOf(events, runtimes.NoticeHook)
	require.Len(t, hooks, 4, hooks)
	for i, want := range []string{"welcome", "noted", "no formatter", "run the tests"} {
		require.Contains(t, hooks[i], want)
	}
	gauge := runtimetest.Bodies[runtimes.Context](events)
	require.Equal(t, runtimes.Context{UsedTokens: 335, MaxTokens: 400_000}, gauge[len(gauge)-1])

	c.typed(`[[tool TaskCreate {"subject":"Read","description":"r"}]]`)
	c.typed(`[[tool TaskCreate {"subject":"Write","description":"w"}]]`)
	events, _ = c.typed(`[[tool TaskUpdate {"taskId":"1","status":"in_progress"}]]`)
	items := []runtimes.PlanItem{{Text: "Read", Status: runtimes.PlanInProgress}, {Text: "Write", Status: runtimes.PlanPending}}
	require.Equal(t, []runtimes.Plan{{Items: items}}, runtimetest.Bodies[runtimes.Plan](events))
	require.Empty(t, runtimetest.Bodies[runtimes.ToolStarted](events))

	events, result := c.typed(`[[tool Agent {"description":"d","subagent_type":"general-purpose","prompt":"\u005b[sh touch x]\u005d"}]]`)
	require.Equal(t, "Tool finished.", result.Output)
	parent := runtimetest.Bodies[runtimes.ToolStarted](events)[0].ID
	var nested []string
	for _, event := range events {
		if event.ParentID != "" {
			require.Equal(t, parent, event.ParentID)
			nested = append(nested, event.Type())
		}
	}
	require.Equal(t, []string{
		"text_delta", "tool_started", "permission_request", "permission_resolved", "tool_finished", "text_delta",
	}, slices.Compact(nested))
}

func TestClaudeTellsASpentQuotaFromAShortLimit(t *testing.T) {
	c := newClaudeChat(t)
	_, result := c.send(runtimes.Input{Text: "[[spent 3600 with a key]]"})
	require.True(t, result.Error.QuotaSpent, result.Error)
	require.Nil(t, result.Error.ResetsAt)

	c.Subscribe()
	for range 2 { // The second time, Claude Code has no change to report.
		events, _ := c.typed("[[quota 37 62]]")
		windows := runtimetest.Bodies[runtimes.Quota](events)[0].Windows
		require.Equal(t, []any{300, 37.0, 10080, 62.0},
			[]any{windows[0].Minutes, windows[0].UsedPercent, windows[1].Minutes, windows[1].UsedPercent})
		require.WithinDuration(t, time.Now().Add(2*time.Hour), *windows[0].ResetsAt, time.Minute)
	}

	events, result := c.typed("[[limited 1]]")
	require.Equal(t, "The limit has passed.", result.Output)
	retries := noticesOf(events, runtimes.NoticeRetrying)
	require.Len(t, retries, 1)
	require.Regexp(t, `^The provider is limiting the rate of requests, so Claude Code is retrying in \ds \(attempt 1 of 10\)\.$`, retries[0])

	events, result = c.send(runtimes.Input{Text: "[[spent 3600]]"})
	require.Equal(t, runtimes.CodeRateLimit, result.Error.Code)
	require.True(t, result.Error.QuotaSpent)
	require.WithinDuration(t, time.Now().Add(time.Hour), *result.Error.ResetsAt, time.Minute)
	require.Empty(t, noticesOf(events, runtimes.NoticeRetrying))
	require.InDelta(t, 100, runtimetest.Bodies[runtimes.Quota](events)[0].Windows[0].UsedPercent, 0)
	require.False(t, c.opts.Warm.Holds())

	c.opts.MaxTurns = 1
	_, result = c.send(runtimes.Input{Text: "[[sh echo once]]"})
	require.Equal(t, runtimes.CodeMaxTurns, result.Error.Code)
}

func TestClaudeForksBeforeAnyTurn(t *testing.T) {
	c := newClaudeChat(t)
	c.Files(t, map[string]string{
		".claude/settings.json": `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"echo context"}]}]}}`,
	})
	var began []time.Time
	for _, text := range []string{"[[say alpaca]]", "[[sh echo bison]]", "/compact", "[[say camel]]"} {
		began = append(began, time.Now())
		c.typed(text)
	}
	for i, want := range [][]string{nil, {"say alpaca"}, {"say alpaca", "echo bison"}, {"being continued"}} {
		fork := c.open(runtimes.Options{NativeID: c.opts.NativeID, Fork: true, ForkBefore: began[i]})
		_, result := c.try(fork, runtimes.Input{Text: "[[say forked]]"})
		require.True(t, result.Success, result.Errors)
		require.NotEqual(t, c.opts.NativeID, fork.NativeID())
		sent := c.LastRequest(t)
		known := slices.DeleteFunc([]string{"say alpaca", "echo bison", "being continued", "say camel"}, func(text string) bool {
			return !strings.Contains(sent, text)
		})
		if i == 3 {
			known = slices.DeleteFunc(known, func(text string) bool { return text == "echo bison" }) // A compaction keeps the latest.
		}
		require.ElementsMatch(t, want, known, "before turn %d", i+1)
	}
}

func TestClaudeIsReplacedWhenWhatItReadsChanges(t *testing.T) {
	c := newClaudeChat(t)
	starts := c.countStarts()
	c.opts.Trusted = true
	c.opts.MCPServers = map[string]runtimes.MCPServer{"demo": {Command: os.Args[0], Args: []string{"mcp"}}}
	events, _ := c.typed("hello")
	c.opts.Model = runtimetest.Bodies[runtimes.SessionStarted](events)[0].Model
	c.typed("[[tool mcp__demo__greet {}]]")
	require.Equal(t, 1, starts(), "neither an MCP server nor naming the model in use needs a new process")

	write := func(name, content string) func() {
		return func() { c.Files(t, map[string]string{name: content}) }
	}
	for i, change := range []func(){
		write(".claude/settings.json", `{"env":{"A":"1"}}`),
		write("project/CLAUDE.md", "Mind the okapi."),
		write(".claude.json", `{"mcpServers":{"more":{"command":`+quote(os.Args[0])+`,"args":["mcp"]}}}`),
		func() {
			require.NoError(t, os.Chtimes(filepath.Join(c.Bin, "claude"), time.Time{}, time.Now().Add(time.Hour)))
		},
		func() { c.opts.Trusted = false },
	} {
		change()
		c.typed("hello")
		c.typed("hello")
		require.Equal(t, i+2, starts(), "change %d", i)
	}
}

func TestClaudeNamesTheModelAndEffortInForce(t *testing.T) {
	c := newClaudeChat(t)
	c.Files(t, map[string]string{".claude/settings.json": `{"model":"sonnet"}`})
	report, err := doctor.Examine(t.Context(), builtin.Registry(runtimes.Host{Environ: c.Environ}), "claude", doctor.Options{})
	require.NoError(t, err)
	models := slices.DeleteFunc(report.Inspection.Models.Items, func(m doctor.Model) bool { return !m.Default })
	require.Len(t, models, 1)
	require.Equal(t, "sonnet", models[0].ID)
	c.typed("hello")
	require.Contains(t, c.LastRequest(t), `"effort":`+quote(models[0].DefaultEffort))
}
