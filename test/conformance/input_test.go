package conformance

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
)

func TestOptionsReachTheModel(t *testing.T) {
	each(t, allDrivers, func(b bench) {
		var picture bytes.Buffer
		require.NoError(b, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
		model := map[string]string{"claude": "claude-sonnet-4-6", "codex": "gpt-6.1-sol"}[b.id]
		session := b.open(runtimes.Options{Effort: "low", SystemPrompt: "Speak like a quokka."})

		_, result := b.try(session, runtimes.Input{Text: "--look", Model: model, Images: []runtimes.Image{{Data: picture.Bytes()}}})
		require.True(b, result.Success, result.Errors)
		require.Equal(b, model, result.Usage.Model)
		for _, want := range []string{`"model":"` + model, `"effort":"low"`, "Speak like a quokka.", "--look", base64.StdEncoding.EncodeToString(picture.Bytes())[:12]} {
			require.True(b, strings.Contains(b.LastRequest(b), want), "the request lacks %s", want)
		}

		b.run(runtimes.Options{NativeID: session.NativeID(), SystemPrompt: "Speak like a wombat.", Effort: "high"}, "again")
		for _, want := range []string{"Speak like a wombat.", `"effort":"high"`, `"model":"` + model} {
			require.True(b, strings.Contains(b.LastRequest(b), want), "the resumed request lacks %s", want)
		}
	})
}

func TestSchemaShapesTheAnswer(t *testing.T) {
	each(t, allDrivers, func(b bench) {
		prompt := map[string]string{"claude": `[[tool StructuredOutput {"verdict":"fine"}]]`, "codex": `[[say {"verdict":"fine"}]]`}[b.id]
		events, result := b.run(runtimes.Options{Schema: []byte(`{"type":"object","properties":{"verdict":{"type":"string","description":"Numbat"}}}`)}, prompt)
		require.JSONEq(b, `{"verdict":"fine"}`, result.Output)
		require.True(b, strings.Contains(b.LastRequest(b), "Numbat"))
		require.Empty(b, noticeCodes(events))
	})
}

func TestMCPServersAreAddedForOneRun(t *testing.T) {
	each(t, allDrivers, func(b bench) {
		self, err := os.Executable()
		require.NoError(b, err)
		if b.name == codexExec.name {
			b.config = runtimes.Config{"extra_args": []string{"--dangerously-bypass-approvals-and-sandbox"}}
		}
		prompt := map[string]string{"claude": "[[tool mcp__demo__greet]]", "codex": "[[tool exec text(await tools.mcp__demo__greet({}));]]"}[b.id]
		events, _ := b.run(runtimes.Options{OnPermission: allow, MCPServers: map[string]runtimes.MCPServer{
			"demo": {Command: self, Args: []string{"mcp"}, Env: map[string]string{"GREETING": `it's "here"`}},
		}}, prompt)
		require.Equal(b, "mcp__demo__greet", runtimetest.Bodies[runtimes.ToolStarted](events)[0].Name)
		require.Equal(b, `it's "here"`, runtimetest.Bodies[runtimes.ToolFinished](events)[0].Output)
	})
}

func TestResumeWorksInTheFolderThatIsGiven(t *testing.T) {
	each(t, allDrivers, func(b bench) {
		_, first := b.run(runtimes.Options{}, "hello")
		b.Files(b, map[string]string{"elsewhere/file": ""})
		elsewhere := filepath.Join(b.Home, "elsewhere")
		events, _ := b.run(runtimes.Options{NativeID: first.Structured["native_session_id"].(string), Dir: elsewhere}, "[[sh pwd; sleep 0.3]]")
		require.Contains(b, runtimetest.Bodies[runtimes.ToolFinished](events)[0].Output, elsewhere)
		b.requireSettingsUntouched(b.CodexConfig())
	})
}

func TestUnknownSessionFailsWithoutAModelCall(t *testing.T) {
	each(t, slices.Concat(allDrivers, acpDrivers), func(b bench) {
		const id = "11111111-1111-4111-8111-111111111111"
		_, result := b.try(b.open(runtimes.Options{NativeID: id}), runtimes.Input{Text: "hello"})
		require.Contains(b, result.Error.Message, id)
		require.Empty(b, b.Model.Requests())
	})
}

func TestClaudeTakesAnAgentAndRefusesAMisspeltOne(t *testing.T) {
	each(t, []driver{claudeCode}, func(b bench) {
		b.Files(b, map[string]string{".claude/agents/reviewer.md": "---\nname: reviewer\ndescription: Reviews.\n---\nYou are a bilby.\n"})
		_, result := b.try(b.open(runtimes.Options{Agent: "reveewer"}), runtimes.Input{Text: "hello"})
		require.Contains(b, result.Error.Message, `did you mean "reviewer"?`)
		require.Empty(b, b.Model.Requests())

		b.run(runtimes.Options{Agent: "reviewer"}, "hello")
		require.True(b, strings.Contains(b.LastRequest(b), "You are a bilby."))
	})
}

func TestClaudeDoesNotInlineAMentionedFile(t *testing.T) {
	each(t, []driver{claudeCode}, func(b bench) {
		b.Files(b, map[string]string{"private.txt": "the dugong sleeps"})
		b.run(runtimes.Options{}, "See @"+filepath.Join(b.Home, "private.txt"))
		require.False(b, strings.Contains(b.LastRequest(b), "dugong"))
	})
}

func TestClaudeOffersOnlyTheListedTools(t *testing.T) {
	each(t, []driver{claudeCode}, func(b bench) {
		self, _ := os.Executable()
		events, _ := b.run(runtimes.Options{
			OnlyTools: []string{"Read", "Bsh"}, MCPServers: map[string]runtimes.MCPServer{"demo": {Command: self, Args: []string{"mcp"}}},
		}, "hello")
		request := b.LastRequest(b)
		require.True(b, strings.Contains(request, `"name":"Read"`))
		require.False(b, strings.Contains(request, `"name":"Bash"`) || strings.Contains(request, "mcp__demo"))
		require.Contains(b, runtimetest.Bodies[runtimes.Notice](events)[0].Message, `"Bsh"`)
	})
}

func TestCodexTakesAProfileAndRefusesAMisspeltOne(t *testing.T) {
	each(t, []driver{codexServer, codexExec}, func(b bench) {
		b.Files(b, map[string]string{".codex/quick.config.toml": "\ufeffmodel = \"gpt-6-luna\"\r\n"})
		_, result := b.run(runtimes.Options{Profile: "quick"}, "hello")
		require.Equal(b, "gpt-6-luna", result.Usage.Model)

		_, err := b.open(runtimes.Options{Profile: "quik"}).Run(b.Context(), runtimes.Input{Text: "hello"})
		require.ErrorIs(b, err, runtimes.ErrInvalid)
		require.ErrorContains(b, err, `did you mean "quick"?`)
	})
}

func TestCodexSignsInWithAKeyAndStoresNothing(t *testing.T) {
	each(t, []driver{codexServer, codexExec}, func(b bench) {
		b.Files(b, map[string]string{".codex/config.toml": strings.Replace(b.CodexConfig(), `env_key = "SCRIPTED_API_KEY"`, "requires_openai_auth = true", 1)})
		b.run(runtimes.Options{Env: runtimes.Env{"CODEX_API_KEY": new("fake-codex-key")}}, "hello")
		require.Equal(b, "Bearer fake-codex-key", b.Model.Requests()[0].Header.Get("Authorization"))
		require.NoFileExists(b, filepath.Join(b.Home, ".codex", "auth.json"))
	})
}
