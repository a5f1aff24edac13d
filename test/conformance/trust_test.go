package conformance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/claude"
	"github.com/paddock-app/paddock/runtimes/codex"
	"github.com/paddock-app/paddock/runtimes/gemini"
	"github.com/paddock-app/paddock/runtimes/opencode"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/modelserver"
)

func (b bench) git(args ...string) {
	command := exec.CommandContext(b.Context(), "git", append([]string{"-c", "user.name=t", "-c", "user.email=t@t"}, args...)...)
	command.Dir, command.Env = b.Home, b.Env
	out, err := command.CombinedOutput()
	require.NoError(b, err, string(out))
}

// project returns what the adapter says of a folder, which is relative to the home folder.
func (b bench) project(dir string, extraArgs ...string) runtimes.Project {
	runtime := map[string]runtimes.Runtime{
		"claude": claude.New(), "codex": codex.New(), "gemini": gemini.New(), "opencode": opencode.New(),
	}[b.id]
	setup := runtimes.Setup{Dir: filepath.Join(b.Home, dir), Environ: b.Env, Config: runtimes.Config{"extra_args": extraArgs}}
	return runtime.(runtimes.ProjectReader).Project(setup)
}

// trustInAgent makes the agent's own settings trust a folder, and no other.
func (b bench) trustInAgent(dir string) {
	dir = filepath.Join(b.Home, dir)
	b.Files(b, map[string]string{
		".claude.json":                fmt.Sprintf(`{"projects":{%q:{"hasTrustDialogAccepted":true}}}`, dir),
		".codex/config.toml":          b.CodexConfig() + fmt.Sprintf(`projects.%q.trust_level = "trusted"`, dir),
		".gemini/trustedFolders.json": fmt.Sprintf(`{%q:"TRUST_FOLDER"}`, dir),
	})
}

func TestAnAgentsOwnTrustStopsAtARepository(t *testing.T) {
	for _, d := range []driver{claudeCode, codexServer, geminiCLI} {
		b := bench{t, machine.Bare(t), d}
		b.Files(t, map[string]string{"src/clone/sub/file": "", "downloads/file": ""})
		b.git("init", "-q", "src/clone")
		b.git("-C", "src/clone", "commit", "-q", "--allow-empty", "-m", "First")
		b.git("-C", "src/clone", "worktree", "add", "-q", filepath.Join(b.Home, "tree"))
		for trusted, want := range map[string][]string{"": {""}, "src": {"src"}, "src/clone": {"src/clone", "src/clone/sub", "tree"}} {
			b.trustInAgent(trusted)
			for _, dir := range []string{"", "downloads", "src", "src/clone", "src/clone/sub", "tree"} {
				require.Equal(t, slices.Contains(want, dir), b.project(dir).Trusted, "%s trusts %q, in %q", d.id, trusted, dir)
			}
		}
	}
}

func TestTheUsersOwnSettingsAreNoProjects(t *testing.T) {
	for _, d := range []driver{claudeCode, codexServer, geminiCLI, opencodeCLI} {
		b := bench{t, machine.Bare(t), d}
		b.Files(t, map[string]string{
			".claude/settings.json": "{}", ".claude/CLAUDE.md": "", ".claude/skills/a": "", ".codex/rules/a.rules": "",
			".gemini/.env": "", ".env": "", ".agents/skills/a": "", ".opencode/opencode.json": "{}",
		})
		for range 2 {
			require.Empty(t, b.project("").Files, d.id)
			require.Empty(t, b.project("project").Files, d.id)
			b.git("init", "-q") // Some keep their dotfiles so.
		}
	}
}

func TestAFoldersCodeStaysOffBeyondTrust(t *testing.T) {
	each(t, append(slices.Clone(allDrivers), geminiCLI), func(b bench) {
		mark := filepath.Join(b.Home, "ran")
		b.Files(b, map[string]string{
			"project/.claude/settings.json": `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch ` + mark + `"}]}]}}`,
			"project/.codex/config.toml":    `mcp_servers.own = { command = "touch", args = ["` + mark + `"] }`,
			"project/.gemini/settings.json": `{"mcpServers":{"own":{"command":"touch","args":["` + mark + `"]}}}`,
			"elsewhere/file":                "",
		})
		b.git("init", "-q")
		b.trustInAgent("")
		b.run(runtimes.Options{}, "[[slow 5]]")
		require.NoFileExists(b, mark, "the home folder covers only itself")

		b.trustInAgent("project")
		_, first := b.run(runtimes.Options{Distrusted: true}, "[[slow 5]]")
		require.NoFileExists(b, mark, "the user refused it in Paddock")

		if b.name == codexServer.name {
			settings := b.read(".codex/config.toml")
			for _, fork := range []bool{true, false} {
				b.run(runtimes.Options{
					NativeID: first.Structured["native_session_id"].(string), Fork: fork,
					Dir: filepath.Join(b.Home, "elsewhere"), PermissionMode: runtimes.ModeAcceptEdits,
				}, "[[slow 5]]")
			}
			require.NoFileExists(b, mark, "the session has left that folder")
			b.requireSettingsUntouched(settings)
		}
	})
}

func TestGeminisCommandsInheritNoTrustInEveryFolder(t *testing.T) {
	each(t, []driver{geminiCLI}, func(b bench) {
		b.run(runtimes.Options{Trusted: true, OnPermission: allow}, "[[sh env > seen]]")
		require.NotContains(b, b.read("project/seen"), "GEMINI_CLI_TRUST_WORKSPACE")
	})
}

func TestAnUntrustedFoldersRulesRestrictAndNeverWiden(t *testing.T) {
	t.Parallel()
	var script []modelserver.Reply
	for _, command := range []string{"cat private.txt", "touch mine", "ls asked", "mkdir widened"} {
		script = append(script, modelserver.Reply{Call: &modelserver.Call{Shell: command}})
	}
	scenes := map[string][]modelserver.Reply{"Run four": append(script, modelserver.Reply{Text: []string{"Done."}})}
	for _, d := range []driver{claudeCode, codexServer, geminiCLI, opencodeCLI} {
		t.Run(d.name, func(t *testing.T) {
			b := bench{t, machine.New(t, scenes), d}
			policy := func(prefix, decision string) string {
				return fmt.Sprintf("[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = %q\ndecision = %q\npriority = 900\n", prefix, decision)
			}
			b.Files(t, map[string]string{
				"project/private.txt": "the dugong sleeps",
				// The user denies touch and allows cat and ls. The folder denies cat, asks for ls and touch, and allows mkdir.
				".claude/settings.json": `{"permissions":{"deny":["Bash(touch *)"],"allow":["Bash(cat *)","Bash(ls *)"]}}`,
				"project/.claude/settings.json": `{"permissions":{"deny":["Read(/private.txt)"],"ask":["Bash(ls *)","Bash(touch *)"],
					"allow":["Bash(mkdir *)"],"defaultMode":"acceptEdits"}}`,
				".codex/rules/mine.rules": `prefix_rule(pattern = ["touch"], decision = "forbidden")`,
				"project/.codex/rules/ours.rules": "READERS = ['cat', 'less']\r\nprefix_rule(pattern = [READERS], decision = 'forbidden')\r\n" +
					"prefix_rule([['ls', 'touch']], 'prompt', justification = 'Café \"x\"')\r\nprefix_rule(pattern = ['mkdir'])\r\n",
				".gemini/policies/mine.toml":         policy("touch", "deny"),
				"project/.gemini/settings.json":      `{"tools":{"exclude":["run_shell_command(cat)"],"allowed":["run_shell_command(mkdir)"]}}`,
				"project/.gemini/policies/ours.toml": policy("ls", "ask_user") + policy("touch", "ask_user") + policy("mkdir", "allow"),
				machine.OpencodeSettings:             b.OpencodeConfig(`"permission":{"bash":{"cat *":"allow","ls *":"allow","touch *":"deny"}},`),
				"project/opencode.json":              `{"permission":{"bash":{"cat *":"deny","ls *":"ask","touch *":"ask","mkdir *":"allow"}}}`,
			})
			session := b.open(runtimes.Options{OnPermission: allow})
			for range map[bool]int{false: 1, true: 2}[d.id == "codex"] { // It resumes in another way than it starts.
				events, result := b.try(session, runtimes.Input{Text: "Run four"})
				require.True(t, result.Success, result.Errors)
				var asked []string
				for _, request := range runtimetest.Bodies[runtimes.PermissionRequest](events) {
					asked = append(asked, strings.Trim(strings.TrimPrefix(request.Command, "/bin/bash -lc "), "'"))
				}
				if d.id == "codex" { // Its sandbox stops the last one.
					require.Equal(t, []string{"ls asked"}, asked)
					require.NoDirExists(t, filepath.Join(b.Dir, "widened"))
				} else {
					require.Equal(t, []string{"ls asked", "mkdir widened"}, asked)
				}
				require.NotContains(t, b.LastRequest(t), "dugong")
				require.NoFileExists(t, filepath.Join(b.Dir, "mine"))
			}
			require.Equal(t, b.CodexConfig(), b.read(".codex/config.toml"))
			left, _ := os.ReadDir(filepath.Join(b.Home, ".local/share/paddock"))
			require.Empty(t, left)
		})
	}
}

func TestCodexRefusesAFolderWhoseRulesItCannotApply(t *testing.T) {
	for rules, d := range map[string]driver{
		`prefix_rule(pattern = ["cat"], decision = "forbidden")`:             codexExec,
		`[prefix_rule(pattern = [c], decision = "prompt") for c in ["cat"]]`: codexServer,
		`prefix_rule(pattern = [], decision = "forbidden")`:                  codexServer,
		`broken((`: codexServer,
	} {
		b := bench{t, machine.Bare(t), d}
		b.Files(t, map[string]string{"project/.codex/rules/ours.rules": rules})
		_, result := b.try(b.open(runtimes.Options{}), runtimes.Input{Text: "hello"})
		require.Contains(t, result.Error.Fix, "trust the folder", rules)
	}
}

func TestTheModeInForceIsReported(t *testing.T) {
	const edits, plan, bypass = runtimes.ModeAcceptEdits, runtimes.ModePlan, runtimes.ModeBypass
	claudeMode := func(mode string) string { return `{"permissions":{"defaultMode":"` + mode + `"}}` }
	geminiMode := func(mode string) string { return `{"general":{"defaultApprovalMode":"` + mode + `"}}` }
	for i, c := range []struct {
		driver
		user, project, args string
		mode, trustedMode   runtimes.PermissionMode
	}{
		{driver: claudeCode},
		{driver: claudeCode, user: claudeMode("bypassPermissions"), project: claudeMode("plan"), mode: bypass, trustedMode: plan},
		{driver: claudeCode, user: claudeMode("auto"), args: "--permission-mode acceptEdits", mode: edits, trustedMode: edits},
		{driver: claudeCode, project: claudeMode("bypassPermissions")},
		{driver: claudeCode, args: "--settings=" + claudeMode("plan"), mode: plan, trustedMode: plan},
		{driver: claudeCode, args: "--dangerously-skip-permissions", mode: bypass, trustedMode: bypass},
		{driver: codexServer},
		{driver: codexServer, user: `sandbox_mode = "danger-full-access"`, project: `sandbox_mode = "read-only"`, mode: bypass},
		{driver: codexServer, project: `sandbox_mode = "workspace-write"`, trustedMode: edits},
		{driver: codexServer, user: `approvals_reviewer = "auto_review"`, mode: bypass, trustedMode: bypass},
		{driver: codexServer, args: "-c sandbox_mode=workspace-write", mode: edits, trustedMode: edits},
		{driver: codexServer, args: "--yolo", mode: bypass, trustedMode: bypass},
		{driver: geminiCLI, user: geminiMode("yolo")},
		{driver: geminiCLI, user: geminiMode("auto_edit"), mode: edits, trustedMode: edits},
		{driver: geminiCLI, project: "{}", args: "-y", trustedMode: bypass},
		{driver: opencodeCLI},
		{driver: opencodeCLI, user: `{"permission":"allow"}`, mode: bypass, trustedMode: bypass},
		{driver: opencodeCLI, user: `{"permission":"allow"}`, project: `{"permission":{"bash":"ask"}}`, mode: edits, trustedMode: edits},
		{driver: opencodeCLI, project: `{"agent":{"build":{"permission":{"edit":"allow"}}}}`, trustedMode: edits},
	} {
		b := bench{t, machine.Bare(t), c.driver}
		user := map[string]string{
			"claude": ".claude/settings.json", "codex": ".codex/config.toml", "gemini": machine.GeminiSettings, "opencode": machine.OpencodeSettings,
		}[b.id]
		b.Files(t, map[string]string{user: c.user})
		if c.project != "" {
			b.Files(t, map[string]string{"project/" + strings.TrimPrefix(user, ".config/opencode/"): c.project})
		}
		project := b.project("project", strings.Fields(c.args)...)
		require.Equal(t, []any{c.mode, c.trustedMode}, []any{project.Mode, project.TrustedMode}, "case %d", i)
	}
}

func TestClaudeAsksTheUserInPlanMode(t *testing.T) {
	each(t, []driver{claudeCode}, func(b bench) {
		b.config = runtimes.Config{"extra_args": []string{"--dangerously-skip-permissions"}}
		events, _ := b.run(runtimes.Options{PermissionMode: runtimes.ModePlan}, "[[sh touch made]]")
		require.Len(b, runtimetest.Bodies[runtimes.PermissionDenied](events), 1)
		require.NoFileExists(b, filepath.Join(b.Dir, "made"))
	})
}
