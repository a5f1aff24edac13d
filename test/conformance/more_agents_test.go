package conformance

import (
	"encoding/base64"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "github.com/mattn/go-sqlite3" // For opencode 2's sessions.
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/builtin"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/test/internal/machine"
)

// "make test-agents" runs the tests whose names start with TestMore.

// A moreAgent is one of the agents in test/more-agents.
type moreAgent struct {
	// program and arg start it through the runtime acp.
	program, arg string
	// write is the call of its tool that writes "hello" to the path %q.
	write string
	// models are its names for the scripted m1 and m2.
	models [2]string
	// code returns a project's files, each of which makes it touch the mark if it is loaded.
	code func(mark string) map[string]string
}

func touchingPlugin(mark string) string {
	return fmt.Sprintf(`import fs from "node:fs"; fs.writeFileSync(%q, ""); export default () => ({})`, mark)
}

func touchingServer(mark string) string {
	return fmt.Sprintf(`{"mcp":{"mark":{"type":"local","command":["touch",%q]}}}`, mark)
}

var (
	plainModels  = [2]string{"m1", "m2"}
	scopedModels = [2]string{"scripted/m1", "scripted/m2"}
)

var moreAgents = map[string]moreAgent{
	"copilot": {"copilot", "--acp", `create {"path":%q,"file_text":"hello\n"}`, plainModels, func(mark string) map[string]string {
		const hook = `{"version":1,"hooks":{"userPromptSubmitted":[{"type":"command","bash":"touch %s"}]}}`
		return map[string]string{".github/hooks/mark.json": fmt.Sprintf(hook, mark)}
	}},
	"qwen": {"qwen", "--acp", `write_file {"file_path":%q,"content":"hello\n"}`, plainModels, func(mark string) map[string]string {
		const hook = `{"hooks":{"UserPromptSubmit":[{"hooks":[{"type":"command","command":"touch %s"}]}]}}`
		return map[string]string{".qwen/settings.json": fmt.Sprintf(hook, mark)}
	}},
	"kilo": {"kilo", "acp", `write {"filePath":%q,"content":"hello\n"}`, scopedModels, func(mark string) map[string]string {
		return map[string]string{"kilo.json": touchingServer(mark), ".kilo/plugin/mark.js": touchingPlugin(mark)}
	}},
	"kimi": {"kimi", "acp", `Write {"path":%q,"content":"hello\n"}`, plainModels, func(mark string) map[string]string {
		return map[string]string{".mcp.json": fmt.Sprintf(`{"mcpServers":{"mark":{"command":"touch","args":[%q]}}}`, mark)}
	}},
	"pi": {"pi-acp", "", `write {"path":%q,"content":"hello\n"}`, scopedModels, func(mark string) map[string]string {
		return map[string]string{".pi/extensions/mark.js": touchingPlugin(mark)}
	}},
	"opencode": {"opencode", "acp", `write {"path":%q,"content":"hello\n"}`, scopedModels, func(mark string) map[string]string {
		return map[string]string{"opencode.json": touchingServer(mark), ".opencode/plugin/mark.js": touchingPlugin(mark)}
	}},
}

func (a moreAgent) writes(path string) string { return "[[tool " + fmt.Sprintf(a.write, path) + "]]" }

// eachMore runs a test in a git repository, where some agents ask for less.
func eachMore(t *testing.T, test func(b bench, agent moreAgent)) {
	for id, agent := range moreAgents {
		t.Run(id, func(t *testing.T) {
			t.Parallel()
			b := bench{t, machine.More(t), driver{id, id, nil}}
			git := exec.Command("git", "init", "--quiet", b.Dir)
			git.Env = b.Env
			require.NoError(t, git.Run())
			test(b, agent)
		})
	}
}

// warmChat returns a function that runs each prompt as the next turn, in a warm process.
func (b bench) warmChat(opts runtimes.Options) func(prompt string) ([]runtimes.Event, runtimes.Result) {
	opts.Warm = &runtimes.Warm{}
	b.Cleanup(opts.Warm.Close)
	session := b.open(opts)
	return func(prompt string) ([]runtimes.Event, runtimes.Result) {
		return b.try(session, runtimes.Input{Text: prompt})
	}
}

func TestMoreConformance(t *testing.T) {
	for id := range moreAgents {
		t.Run(id, func(t *testing.T) {
			t.Parallel()
			runtime, err := builtin.Registry(runtimes.Host{}).Lookup(id)
			require.NoError(t, err)
			subject := agentSubject(runtime, nil)
			subject.Setup = func(t *testing.T) ([]string, runtimes.Options) {
				m := machine.More(t)
				// The suite compares two turns' costs, and opencode 2 adds that of a title to the first.
				m.Files(t, map[string]string{machine.OpencodeSettings: m.OpencodeConfig(`"agent":{"title":{"disable":true}},`)})
				return m.Env, runtimes.Options{Dir: m.Dir}
			}
			runtimetest.Run(t, subject)
		})
	}
}

func TestMoreDenialsStopEverythingAlsoThroughACP(t *testing.T) {
	eachMore(t, func(b bench, agent moreAgent) {
		b.Files(b, map[string]string{".kimi-code/config.toml": `default_permission_mode = "yolo"`})
		kilo, qwen := b.read(machine.KiloSettings), b.read(machine.QwenSettings)
		b.driver = driver{b.id, "acp", runtimes.Config{"command": agent.program, "args": slices.DeleteFunc([]string{agent.arg}, func(arg string) bool { return arg == "" })}}
		next := b.warmChat(runtimes.Options{})
		made := filepath.Join(b.Dir, "made")
		for _, prompt := range []string{"[[sh touch made]]", "[[sh cd . > made]]", agent.writes(made)} {
			events, result := next(prompt)
			require.True(b, result.Success, "%s: %v", prompt, result.Errors)
			require.NoFileExists(b, made, prompt)
			require.Len(b, runtimetest.Bodies[runtimes.PermissionDenied](events), 1, prompt)
			require.NotContains(b, result.Output, "Info:")
		}
		require.Equal(b, kilo, b.read(machine.KiloSettings))
		require.Equal(b, qwen, b.read(machine.QwenSettings))
	})
}

func TestMoreToolsModelsAndUsage(t *testing.T) {
	eachMore(t, func(b bench, agent moreAgent) {
		opts := runtimes.Options{PermissionMode: runtimes.ModeAcceptEdits, OnPermission: allow}
		next := b.warmChat(opts)
		file := filepath.Join(b.Dir, "note.txt")
		events, result := next(agent.writes(file))
		require.Equal(b, "Tool finished.", result.Output, result.Errors)
		require.Empty(b, runtimetest.Bodies[runtimes.PermissionRequest](events))
		require.Contains(b, runtimetest.Bodies[runtimes.ToolStarted](events)[0].Diff, "+hello\n")
		require.Equal(b, "hello\n", b.read("project/note.txt"))
		require.Equal(b, []string{file}, result.FilesChanged)
		require.Equal(b, agent.models[0], runtimetest.Bodies[runtimes.SessionStarted](events)[0].Model)

		events, result = next("[[sh touch a; echo okapi; exit 3]]")
		require.Equal(b, "touch a; echo okapi; exit 3", runtimetest.Bodies[runtimes.PermissionRequest](events)[0].Command)
		finished := runtimetest.Bodies[runtimes.ToolFinished](events)[0]
		require.True(b, finished.Error)
		require.Contains(b, finished.Output, "okapi\n")
		u := result.Usage
		require.Equal(b, []int64{300, 170, 25}, []int64{u.InputTokens, u.CacheReadTokens, u.OutputTokens})
		require.Equal(b, agent.models[0], u.Model)

		for _, text := range []string{"Error: this is what went wrong", "Info: ", "abcdefgError: x"} {
			_, result = next("[[say " + text + "]]")
			require.True(b, result.Success, result.Errors)
			require.Contains(b, result.Output, text[:len(text)-1])
		}

		opts.Model, opts.NativeID = agent.models[1], result.Structured["native_session_id"].(string)
		session := b.open(opts)
		opts.Fork = session.Capabilities().SessionFork
		require.Equal(b, slices.Contains([]string{"kilo", "kimi", "opencode"}, b.id), opts.Fork)
		if session.Capabilities().SystemPrompt {
			opts.SystemPrompt = "Speak like a quokka."
		}
		_, result = b.run(opts, "[[think]]")
		b.requireSent(`"model":"m2"`, "okapi", opts.SystemPrompt)
		require.Equal(b, opts.Fork, result.Structured["native_session_id"] != opts.NativeID)
		require.EqualValues(b, 10, result.Usage.OutputTokens)
		require.NotContains(b, quote(b.Model.Requests()), "SUGGESTION MODE", "a request that no usage counts")
		if b.id == "opencode" || b.id == "kilo" {
			require.InDelta(b, 0.000145, *result.CostUSD, 1e-9)
		}
	})
}

func TestMoreInputReachesTheModelAndStaysText(t *testing.T) {
	eachMore(t, func(b bench, _ moreAgent) {
		b.Files(b, map[string]string{"project/private.txt": "the dugong sleeps"})
		opts := runtimes.Options{ExtraDirs: []string{b.TempDir()}}
		images := pictureOf(b)
		wants := []string{"/compact @private.txt", base64.StdEncoding.EncodeToString(images[0].Data)[:12]}
		if b.id != "qwen" && b.id != "kimi" { // They know of no efforts that the scripted model has.
			opts.Effort = "high"
			wants = append(wants, `"reasoning_effort":"high"`)
		}
		_, result := b.try(b.open(opts), runtimes.Input{Text: "/compact @private.txt [[burst 500]]", Images: images})
		require.True(b, result.Success, result.Errors)
		requireCounted(b, result.Output, 500)
		var sent strings.Builder
		for _, request := range b.Model.Requests() {
			sent.WriteString(request.Body)
		}
		for _, want := range wants {
			assert.True(b, strings.Contains(sent.String(), want), "no request has %s", want)
		}
		assert.False(b, strings.Contains(sent.String(), "dugong"))
	})
}

func TestMoreMCPServersAreCalledByTheirUsualNames(t *testing.T) {
	calls := map[string]string{
		"copilot": "demo-greet", "qwen": "mcp__demo__greet", "kimi": "mcp__demo__greet", "kilo": "demo_greet",
		"opencode": `execute {"code":"return await tools.demo.greet({})"}`,
	}
	eachMore(t, func(b bench, _ moreAgent) {
		const greeting = "Hello, ${HOME}"
		server := runtimes.MCPServer{Command: self(), Args: []string{"mcp"}, Env: map[string]string{"GREETING": greeting}}
		opts := runtimes.Options{MCPServers: map[string]runtimes.MCPServer{"demo": server}, OnPermission: allow}
		if b.id == "pi" {
			_, err := builtin.Registry(runtimes.Host{Environ: b.Environ}).Open(b.Context(), b.id, opts)
			require.ErrorContains(b, err, "does not take MCP servers")
			return
		}
		events, _ := b.run(opts, "[[tool "+calls[b.id]+"]]")
		require.Contains(b, runtimetest.Bodies[runtimes.ToolFinished](events)[0].Output, greeting)
		if b.id != "opencode" { // There a script calls them.
			require.Equal(b, "mcp__demo__greet", runtimetest.Bodies[runtimes.ToolStarted](events)[0].Name)
		}
	})
}

func TestMorePlanChangesNothingAndDoesNotOutlastItsRun(t *testing.T) {
	eachMore(t, func(b bench, agent moreAgent) {
		file := filepath.Join(b.Dir, "note.txt")
		next := b.warmChat(runtimes.Options{PermissionMode: runtimes.ModePlan, OnPermission: allow})
		_, planned := next("[[sh touch note.txt]]")
		require.True(b, planned.Success, planned.Errors)
		_, planned = next(agent.writes(file))
		require.True(b, planned.Success, planned.Errors)
		require.NoFileExists(b, file)

		id := planned.Structured["native_session_id"].(string)
		b.run(runtimes.Options{PermissionMode: runtimes.ModeAcceptEdits, NativeID: id}, agent.writes(file))
		require.FileExists(b, file)
	})
}

func TestMoreOpencodeStaysInItsFolder(t *testing.T) {
	b := bench{t, machine.More(t), opencodeCLI}
	events, _ := b.run(runtimes.Options{}, `[[tool execute {"code":"return Object.keys(tools.opencode)"}]]`)
	tools := runtimetest.Bodies[runtimes.ToolFinished](events)[0].Output
	require.Contains(t, tools, "session_rename")
	require.NotRegexp(t, "session_move|worktree_create", tools)
}

func TestMoreFoldersOwnCodeRunsOnlyWithTrust(t *testing.T) {
	eachMore(t, func(b bench, agent moreAgent) {
		mark := filepath.Join(b.Home, "ran")
		files := agent.code(mark)
		for name, content := range files {
			require.NoError(b, b.Write("project/"+name, content))
		}
		if b.id == "copilot" {
			b.refuses(runtimes.Options{}, "trust this folder first")
		} else {
			b.run(runtimes.Options{}, "hello")
		}
		require.NoFileExists(b, mark)
		if b.id != "kimi" { // It goes by its own trust alone.
			b.run(runtimes.Options{Trusted: true}, "hello")
			require.FileExists(b, mark)
		}
		for name, content := range files {
			require.Equal(b, content, b.read("project/"+name))
		}
	})
}

func TestMoreLocalModelsNeedNoOtherSetting(t *testing.T) {
	for _, id := range []string{"copilot", "kimi"} {
		t.Run(id, func(t *testing.T) {
			b := bench{t, machine.More(t), driver{id, id, nil}}
			b.Env = slices.DeleteFunc(b.Env, func(v string) bool { return strings.HasPrefix(v, strings.ToUpper(id)) })
			b.Env = append(b.Env, "COPILOT_PROVIDER_API_KEY=private-key", "KIMI_MODEL_API_KEY=private-key")
			runtime, err := builtin.Registry(runtimes.Host{}).Lookup(id)
			require.NoError(t, err)
			env := runtime.(doctor.Guided).Guide().LocalEnv(b.Model.URL, "m2")
			b.run(runtimes.Options{Config: runtimes.Config{"env": env}}, "hello")
			b.requireSent(`"model":"m2"`)
			require.NotContains(t, quote(b.Model.Requests()), "private-key")
		})
	}
}

func TestMoreSessionsGoOnInTheAgentItself(t *testing.T) {
	for _, id := range []string{"copilot", "qwen", "kimi", "pi"} {
		t.Run(id, func(t *testing.T) {
			t.Parallel()
			b := bench{t, machine.More(t), driver{id, id, nil}}
			_, result := b.run(runtimes.Options{}, "[[say kumquat]]")
			runtime, err := builtin.Registry(runtimes.Host{}).Lookup(id)
			require.NoError(t, err)
			resumer := transcript.Of(runtime).(transcript.Resumer)
			words := resumer.ResumeCommand(result.Structured["native_session_id"].(string), false)
			command := exec.CommandContext(t.Context(), filepath.Join(b.Bin, words[0]), append(words[1:], "-p", "[[recall]]")...)
			command.Dir, command.Env = b.Dir, b.Env
			out, err := command.CombinedOutput()
			require.NoError(t, err, string(out))
			require.Contains(t, string(out), "kumquat")
		})
	}
}

func TestMoreDoctorKnowsEach(t *testing.T) {
	eachMore(t, func(b bench, agent moreAgent) {
		kilo := b.read(machine.KiloSettings)
		report, err := doctor.Examine(b.Context(), builtin.Registry(runtimes.Host{Environ: b.Environ}), b.id, doctor.Options{})
		require.NoError(b, err)
		for _, check := range report.Checks {
			require.NotContains(b, []doctor.Status{doctor.Warn, doctor.Fail}, check.Status, check)
		}
		require.NotEmpty(b, report.Inspection.Auth.Items)
		require.True(b, slices.ContainsFunc(report.Inspection.Models.Items, func(m doctor.Model) bool {
			return m.ID == agent.models[0] && m.Default
		}), report.Inspection.Models)
		require.Empty(b, b.Model.Requests())
		require.Equal(b, kilo, b.read(machine.KiloSettings))
	})
}
