package conformance

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
)

// writes returns a prompt that makes the agent's edit tool write "hello".
func (b bench) writes(path string) string {
	if b.id == "claude" {
		return fmt.Sprintf(`[[tool Write {"file_path":%s,"content":"hello\n"}]]`, quote(path))
	}
	return fmt.Sprintf(`[[tool exec text(await tools.apply_patch(%s));]]`, quote("*** Begin Patch\n*** Add File: "+path+"\n+hello\n*** End Patch"))
}

func (b bench) requireSettingsUntouched(codexConfig string) {
	config, err := os.ReadFile(filepath.Join(b.Home, ".codex", "config.toml"))
	require.NoError(b, err)
	require.Equal(b, codexConfig, string(config))
	require.NoFileExists(b, filepath.Join(b.Dir, ".claude", "settings.local.json"))
	require.NoDirExists(b, filepath.Join(b.Home, ".codex", "rules"))
	state, _ := os.ReadFile(filepath.Join(b.Home, ".claude.json"))
	require.NotContains(b, string(state), `"hasTrustDialogAccepted": true`)
}

func TestAnEditAsksWithItsDiffEvenInATrustedFolder(t *testing.T) {
	each(t, []driver{claudeCode, codexServer}, func(b bench) {
		file := filepath.Join(b.Dir, "note.txt")
		always := func(context.Context, runtimes.PermissionRequest) runtimes.Decision {
			return runtimes.Decision{Kind: runtimes.AllowAlways}
		}
		events, result := b.run(runtimes.Options{Trusted: true, OnPermission: always}, b.writes(file))
		request := runtimetest.Bodies[runtimes.PermissionRequest](events)[0]
		require.Equal(b, "--- note.txt\n+++ note.txt\n@@ -0,0 +1 @@\n+hello\n", request.Diff)
		require.Equal(b, []string{file}, result.FilesChanged)
		b.requireSettingsUntouched(b.CodexConfig())
	})
}

func TestPermissionModes(t *testing.T) {
	each(t, allDrivers, func(b bench) {
		if b.name == codexExec.name {
			b.config = runtimes.Config{"extra_args": []string{"--color", "never"}}
		}
		b.Files(b, map[string]string{"extra/file": ""})
		extra := filepath.Join(b.Home, "extra")
		for i, c := range []struct {
			opts    runtimes.Options
			dir     string
			written bool
		}{
			{runtimes.Options{Trusted: true}, b.Dir, false},
			{runtimes.Options{PermissionMode: runtimes.ModePlan}, b.Dir, false},
			{runtimes.Options{PermissionMode: runtimes.ModeAcceptEdits}, b.Dir, true},
			{runtimes.Options{PermissionMode: runtimes.ModeAcceptEdits}, extra, false},
			{runtimes.Options{PermissionMode: runtimes.ModeAcceptEdits, ExtraDirs: []string{extra}}, extra, true},
			{runtimes.Options{PermissionMode: runtimes.ModeBypass, Env: runtimes.Env{"IS_SANDBOX": new("1")}}, extra, true},
		} {
			file := filepath.Join(c.dir, fmt.Sprint(i))
			_, result := b.run(c.opts, b.writes(file))
			_, err := os.Stat(file)
			require.Equal(b, c.written, err == nil, "case %d", i)
			require.Equal(b, c.written, len(result.FilesChanged) == 1, "case %d", i)
		}
		b.requireSettingsUntouched(b.CodexConfig())
	})
}

func TestTheUsersOwnModeIsTheDefaultAndTheLastRunsIsNot(t *testing.T) {
	each(t, []driver{claudeCode, codexServer}, func(b bench) {
		file := filepath.Join(b.Dir, "note.txt")
		_, first := b.run(runtimes.Options{PermissionMode: runtimes.ModeAcceptEdits}, "hello")
		b.run(runtimes.Options{NativeID: first.Structured["native_session_id"].(string)}, b.writes(file))
		require.NoFileExists(b, file)

		b.Files(b, map[string]string{
			".claude/settings.json": `{"permissions":{"defaultMode":"acceptEdits"}}`,
			".codex/config.toml":    b.CodexConfig() + `sandbox_mode = "workspace-write"`,
		})
		b.run(runtimes.Options{}, b.writes(file))
		require.FileExists(b, file)
	})
}

func TestPreApprovedToolsRunUnasked(t *testing.T) {
	for _, c := range []struct {
		driver
		opts   runtimes.Options
		marker string
	}{
		{claudeCode, runtimes.Options{AllowedTools: []string{"Bash(touch *)"}}, "sh"},
		{claudeCode, runtimes.Options{Config: runtimes.Config{"extra_args": []string{"--allowed-tools", "Read,Edit,Bash"}}}, "sh"},
		{codexServer, runtimes.Options{AllowedTools: []string{"Bash"}}, "escalate"},
		{codexExec, runtimes.Options{}, "sh"},
	} {
		t.Run("", func(t *testing.T) {
			each(t, []driver{c.driver}, func(b bench) {
				events, _ := b.run(c.opts, "[["+c.marker+" touch made]]")
				require.Empty(b, runtimetest.Bodies[runtimes.PermissionRequest](events))
				require.FileExists(b, filepath.Join(b.Dir, "made"))
			})
		})
	}
}

func TestTheAgentsOwnDenialIsReportedOnce(t *testing.T) {
	each(t, []driver{claudeCode, codexExec}, func(b bench) {
		b.Files(b, map[string]string{".claude/settings.json": `{"permissions":{"deny":["Bash(touch *)"]}}`})
		events, _ := b.run(runtimes.Options{OnPermission: allow}, "[[escalate touch made]]")
		require.Len(b, runtimetest.Bodies[runtimes.PermissionDenied](events), 1)
		require.NoFileExists(b, filepath.Join(b.Dir, "made"))
	})
}

func TestQuestionsAreAnswered(t *testing.T) {
	each(t, []driver{claudeCode, codexServer}, func(b bench) {
		const question = `"question":"Which one?","header":"Pick","options":[{"label":"Red","description":"r"},{"label":"Blue","description":"b"}]`
		prompt := map[string]string{
			"claude": `[[tool AskUserQuestion {"questions":[{` + question + `,"multiSelect":false}]}]]`,
			"codex":  `[[tool request_user_input {"questions":[{"id":"q",` + question + `}]}]]`,
		}[b.id]
		events, _ := b.run(runtimes.Options{PermissionMode: runtimes.ModePlan, OnPermission: func(_ context.Context, r runtimes.PermissionRequest) runtimes.Decision {
			return runtimes.Decision{Kind: runtimes.AllowOnce, Answers: map[string][]string{r.Questions[0].ID: {"Ultramarine"}}}
		}}, prompt)
		asked := runtimetest.Bodies[runtimes.PermissionRequest](events)[0].Questions[0]
		require.Equal(b, "Which one?", asked.Text)
		require.Equal(b, runtimes.Choice{Label: "Blue", Description: "b"}, asked.Choices[1])
		require.Contains(b, b.LastRequest(b), "Ultramarine")
	})
}

func TestAFoldersOwnCodeRunsOnlyWithTrust(t *testing.T) {
	each(t, allDrivers, func(b bench) {
		mark := func(name string) string { return filepath.Join(b.Home, "ran", name) }
		hook := func(name string) string {
			return `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch ` + mark(name) + `"}]}]}}`
		}
		server := func(name string) string {
			return `"mcpServers":{"` + name + `":{"command":"touch","args":["` + mark(name) + `"]}}`
		}
		toml := func(name string) string {
			return "mcp_servers." + name + ` = { command = "touch", args = ["` + mark(name) + `"] }` + "\n"
		}
		b.Files(b, map[string]string{
			".claude/settings.json": hook("user-hook"), ".claude.json": "{" + server("user") + "}", ".codex/config.toml": b.CodexConfig() + toml("user"),
			"project/.claude/settings.json": hook("project-hook"), "project/.mcp.json": "{" + server("project") + "}", "project/.codex/config.toml": toml("project"),
		})
		check := func(opts runtimes.Options, trusted bool) {
			require.NoError(b, os.RemoveAll(mark("")))
			require.NoError(b, os.Mkdir(mark(""), 0o700))
			events, _ := b.run(opts, "[[slow 5]]")
			for _, suffix := range map[string][]string{"claude": {"", "-hook"}, "codex": {""}}[b.id] {
				require.FileExists(b, mark("user"+suffix))
				_, err := os.Stat(mark("project" + suffix))
				require.Equal(b, trusted, err == nil)
			}
			require.Equal(b, !trusted, slices.Contains(noticeCodes(events), runtimes.NoticeProjectSkipped))
		}
		check(runtimes.Options{}, false)
		check(runtimes.Options{Trusted: true}, true)
		check(runtimes.Options{}, false)
		b.requireSettingsUntouched(b.CodexConfig() + toml("user"))

		b.Files(b, map[string]string{
			".claude.json":       fmt.Sprintf(`{%s,"projects":{%q:{"hasTrustDialogAccepted":true}}}`, server("user"), b.Dir),
			".codex/config.toml": b.CodexConfig() + toml("user") + fmt.Sprintf(`projects.%q.trust_level = "trusted"`, b.Dir),
		})
		check(runtimes.Options{}, true)
	})
}
