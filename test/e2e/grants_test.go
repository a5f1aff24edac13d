package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestAProjectsRuleHoldsInItsRepositoryUntilItIsRevoked(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	m.Files(t, map[string]string{"project/.git/HEAD": "", "project/web/a": "", "project/clone/.git/HEAD": ""})
	openTerminal(t, m.Command(machine.Paddock, "run", "claude", "[[sh touch a]]"), 120).
		expect("always Bash(touch *) in this session").send("a bad idea\n").
		expect("[y] yes").send("p Bash(touch\n").expect("is not a rule").send("p Bash(touch *.txt)\n").expect("--resume")
	grants := list(t, m, "grants", "list")
	require.Len(t, grants, 1)
	require.Subset(t, grants[0], machine.Object{"rule": "Bash(touch *.txt)", "scope": "project", "folder": m.Dir})

	denials := func(dir, command string) any {
		output := m.Run(t, "run", "claude", "--cwd", dir, "--output", "json", "[[sh "+command+"]]")
		return machine.Decode[machine.Object](t, output)["permission_denials"]
	}
	require.Empty(t, denials("web", "touch b.txt"))
	require.FileExists(t, filepath.Join(m.Dir, "web", "b.txt"))
	require.Equal(t, []any{machine.Object{"tool_name": "Bash", "summary": "touch b.sh"}}, denials(".", "touch b.sh"))
	require.Len(t, denials("clone", "touch b.txt"), 1)

	m.Run(t, "grants", "rm", grants[0]["id"].(string))
	require.Empty(t, list(t, m, "grants", "list"))
	require.Len(t, denials(".", "touch c.txt"), 1)
	require.Equal(t, 2, m.Try(t, "grants", "rm", "Bash").Status)
	require.NoFileExists(t, filepath.Join(m.Dir, ".claude", "settings.local.json"))
}

func TestTrustStopsAtAnotherRepositoryAndAtHome(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	ran := filepath.Join(m.Home, "ran")
	hook := `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch ` + ran + `"}]}]}}`
	m.Files(t, map[string]string{
		"src/clone/.git/HEAD": "", "src/clone/.claude/settings.json": hook,
		"Downloads/unpacked/.claude/settings.json": hook, "src/notes/.claude/settings.json": hook,
	})
	m.Run(t, "trust", "add", m.Home)
	m.Run(t, "trust", "add", "../src")
	for _, dir := range []string{"../src/clone", "../Downloads/unpacked"} {
		require.Contains(t, m.Try(t, "run", "claude", "--cwd", dir, "Hello").Stderr, "not trusted")
		require.NoFileExists(t, ran)
	}
	m.Run(t, "run", "claude", "--cwd", "../src/notes", "Hello")
	require.FileExists(t, ran)
}
