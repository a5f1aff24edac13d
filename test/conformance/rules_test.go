package conformance

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
)

var askingDrivers = []driver{claudeCode, codexServer, {"gemini", "gemini", nil}, {"opencode", "opencode", nil}}

func TestARuleMeansTheSameForEveryAgent(t *testing.T) {
	each(t, askingDrivers, func(b bench) {
		b.Files(b, map[string]string{"project/keep": "text"})
		session := b.open(runtimes.Options{AllowedTools: []string{"Bash(touch *)"}})
		_, result := b.try(session, runtimes.Input{Text: "[[escalate touch 'a b' && touch c]]"})
		require.Empty(b, result.PermissionDenials)
		require.FileExists(b, filepath.Join(b.Dir, "a b"))

		const command = "touch d && rm keep"
		_, result = b.try(session, runtimes.Input{Text: "[[escalate " + command + "]]"})
		require.Equal(b, []runtimes.Denial{{ToolName: "Bash", Summary: command}}, result.PermissionDenials)
		require.FileExists(b, filepath.Join(b.Dir, "keep"))
		require.NotContains(b, b.LastRequest(b), "My reason")
	})
}

func TestEveryAgentGetsTheReasonForADenial(t *testing.T) {
	each(t, askingDrivers, func(b bench) {
		const reason = "Use the okapi script instead."
		deny := func(context.Context, runtimes.PermissionRequest) runtimes.Decision {
			return runtimes.Decision{Kind: runtimes.RejectOnce, Reason: reason}
		}
		b.run(runtimes.Options{OnPermission: deny}, "[[escalate touch made]]")
		require.Contains(b, b.LastRequest(b), reason)
	})
}

func TestAlwaysOnAnEditCoversTheFolderButNotGitOrTheRest(t *testing.T) {
	each(t, askingDrivers, func(b bench) {
		writes := func(path string) runtimes.Input {
			switch b.id {
			case "gemini":
				return runtimes.Input{Text: `[[tool write_file {"file_path":` + quote(path) + `,"content":"hello"}]]`}
			case "opencode":
				return runtimes.Input{Text: `[[tool write {"filePath":` + quote(path) + `,"content":"hello"}]]`}
			default:
				return runtimes.Input{Text: b.writes(path)}
			}
		}
		next := runtimes.AllowAlways
		session := b.open(runtimes.Options{OnPermission: func(context.Context, runtimes.PermissionRequest) runtimes.Decision {
			return runtimes.Decision{Kind: next}
		}})
		events, _ := b.try(session, writes(filepath.Join(b.Dir, "first.txt")))
		require.Equal(b, "Edit(./**)", runtimetest.Bodies[runtimes.PermissionRequest](events)[0].Rule())

		next = runtimes.RejectOnce
		b.try(session, writes(filepath.Join(b.Dir, "second.txt")))
		require.FileExists(b, filepath.Join(b.Dir, "second.txt"))
		for _, path := range []string{filepath.Join(b.Dir, ".mcp.json"), filepath.Join(b.Home, ".bashrc")} {
			b.try(session, writes(path))
			require.NoFileExists(b, path)
		}
	})
}

func TestNoRuleLetsACommandOutOfClaudeCodesSandbox(t *testing.T) {
	each(t, []driver{claudeCode}, func(b bench) {
		const call = `[[tool Bash {"command":"touch made","dangerouslyDisableSandbox":true}]]`
		events, _ := b.run(runtimes.Options{AllowedTools: []string{"Bash(touch *)"}}, call)
		request := runtimetest.Bodies[runtimes.PermissionRequest](events)[0]
		require.Contains(b, request.Prompt, "outside")
		require.Empty(b, request.Rule())
		require.NoFileExists(b, filepath.Join(b.Dir, "made"))
	})
}

func TestTheUsersAskRuleInClaudeCodeWinsOverAGrant(t *testing.T) {
	each(t, []driver{claudeCode}, func(b bench) {
		b.Files(b, map[string]string{".claude/settings.json": `{"permissions":{"ask":["Bash(touch live *)"]}}`})
		session := b.open(runtimes.Options{AllowedTools: []string{"Bash(touch *)"}})
		for command, denials := range map[string]int{"touch test": 0, "touch live": 1, "touch test && touch live": 1} {
			_, result := b.try(session, runtimes.Input{Text: "[[sh " + command + "]]"})
			require.Len(b, result.PermissionDenials, denials, command)
		}
	})
}
