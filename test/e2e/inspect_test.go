package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestInspectionListsMetadataAndStartsNothing(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	ran := filepath.Join(m.Home, "ran")
	hook := `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch ` + ran + `"}]}]}}`
	const skill = "\ufeff---\r\nname: tidy\r\ndescription: Tidies.\r\n---\r\nPrivate words."
	m.Files(t, map[string]string{
		".claude.json":          `{"mcpServers":{"mine":{"command":"touch","args":["` + ran + `"],"env":{"X":"Private words"}}}}`,
		".codex/config.toml":    strings.Replace(m.CodexConfig(), "features.plugins = false\n", "", 1) + `mcp_servers.mine = { command = "touch", args = ["` + ran + `"], env = { X = "Private words" } }`,
		"project/.mcp.json":     `{"mcpServers":{"theirs":{"type":"http","url":"` + m.Model.URL + `"}}}`,
		".claude/settings.json": hook, "project/.claude/settings.json": hook,
		"project/.codex/config.toml":           `mcp_servers.theirs.url = "` + m.Model.URL + `"`,
		"project/.claude/skills/tidy/SKILL.md": skill, "project/.agents/skills/tidy/SKILL.md": skill,

		"market/.claude-plugin/marketplace.json": `{"name":"market","owner":{"name":"Test"},"plugins":[{"name":"demo","source":"./demo"}]}`,
		"market/demo/.claude-plugin/plugin.json": `{"name":"demo","version":"1.0.0"}`,
	})
	market := filepath.Join(m.Home, "market")
	for agent, install := range map[string]string{"claude": "install", "codex": "add"} {
		for _, args := range [][]string{{"plugin", "marketplace", "add", market}, {"plugin", install, "demo@market"}} {
			cmd := m.Command(filepath.Join(m.Bin, agent), args...)
			cmd.Dir = market
			out, err := cmd.CombinedOutput()
			require.NoError(t, err, string(out))
		}
		items := func(subject string) []object {
			out := m.Run(t, "inspect", agent, subject, "--json")
			require.NotContains(t, out, "Private words")
			require.NotContains(t, out, machine.Key)
			listing := machine.Decode[struct {
				Status string
				Items  []object
			}](t, out)
			require.Equal(t, "ok", listing.Status, subject)
			return listing.Items
		}
		require.Equal(t, []object{{"name": "mine", "transport": "stdio", "scope": "global"}, {"name": "theirs", "transport": "http", "scope": "project"}}, items("mcp"))
		require.Equal(t, []object{{"name": "tidy", "description": "Tidies.", "scope": "project"}}, items("skills"))
		require.Equal(t, []object{{"id": "demo@market", "marketplace": "market", "version": "1.0.0", "enabled": true, "scope": "global"}}, items("plugins"))
		require.Contains(t, items("models")[0]["efforts"], "high")
		require.Equal(t, "gateway", items("auth")[0]["payer"])
	}
	require.NoFileExists(t, ran)
	require.Empty(t, m.Model.Requests())
}

func TestAModelThatTheListRulesOutIsRefusedUnlessForced(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	for args, want := range map[string]string{
		"claude --model sonet":                 `did you mean "sonnet"?`,
		"codex --model gpt-6.1-soll":           `did you mean "gpt-6.1-sol"?`,
		"codex --model gpt-5.5 --effort ultra": "for gpt-5.5, unknown effort",
	} {
		out := m.Try(t, strings.Fields("run "+args+" hello")...)
		require.Equal(t, 2, out.Status)
		require.Contains(t, out.Stderr, want)
	}
	require.Empty(t, m.Model.Requests())

	m.Run(t, "run", "claude", "--model", "claude-sonnet-4-6", "hello")
	m.Run(t, "run", "codex", "--model", "my-own", "--force-model", "hello")
	require.True(t, strings.Contains(m.LastRequest(t), `"model":"my-own"`))
}
