package conformance

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/builtin"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func (b bench) checked() doctor.Report {
	runtime, err := builtin.Registry(runtimes.Host{}).Lookup(b.id)
	require.NoError(b, err)
	return runtime.(doctor.Checker).Check(b.Context(), runtimes.Setup{Config: b.config, Dir: b.Dir, Environ: b.Env})
}

func TestACPAgentsAreInspectedWithoutRunningAnything(t *testing.T) {
	each(t, acpDrivers, func(b bench) {
		ran := filepath.Join(b.Home, "ran")
		const skill = "---\r\nname: tidy\r\ndescription: Tidies.\r\n---\r\nThe numbat's steps."
		b.Files(b, map[string]string{
			machine.GeminiSettings:   b.GeminiConfig(fmt.Sprintf(`"mcpServers":{"mine":{"command":"touch","args":[%q]}},`, ran)),
			machine.OpencodeSettings: b.OpencodeConfig(fmt.Sprintf(`"mcp":{"mine":{"type":"local","command":["touch",%q]}},`, ran)),

			"project/.gemini/settings.json":        "\ufeff// Ours.\r\n" + `{"mcpServers":{"ours":{"httpUrl":"http://127.0.0.1/numbat"}}}`,
			"project/opencode.jsonc":               "\ufeff// Ours.\r\n" + `{"mcp":{"ours":{"type":"remote","url":"http://127.0.0.1/numbat"},}}`,
			"project/.agents/skills/tidy/SKILL.md": skill,

			".gemini/extensions/extra/gemini-extension.json": `{"name":"extra.js","version":"1.0.0"}`,
			".config/opencode/plugins/extra.js":              fmt.Sprintf(`import fs from "fs"; fs.writeFileSync(%q, "")`, ran),
		})
		report := b.checked()
		found := report.Inspection
		require.ElementsMatch(b, []doctor.Server{{Name: "mine", Transport: "stdio", Scope: doctor.Global}, {Name: "ours", Transport: "http", Scope: doctor.Project}}, found.MCP.Items)
		require.Equal(b, []doctor.Skill{{Name: "tidy", Description: "Tidies.", Scope: doctor.Project}}, found.Skills.Items)
		require.Equal(b, "extra.js", found.Plugins.Items[0].ID)
		require.Equal(b, doctor.Gateway, found.Auth.Items[0].Payer)
		if b.id == "gemini" {
			require.NoError(b, found.CheckModel("gemini-2.5-flash", ""))
			require.ErrorContains(b, found.CheckModel("gemni-2.5-pro", ""), `"gemini-2.5-pro"`)
		} else {
			want := doctor.Model{
				ID: "scripted/m1", Name: "m1", Efforts: []string{"low", "medium", "high"}, Default: true, DefaultEffort: "low",
			}
			require.Equal(b, want, found.Models.Items[0])
			require.Equal(b, "SCRIPTED_API_KEY", found.Auth.Items[0].Source)
		}
		require.NotRegexp(b, "numbat|"+machine.Key, quote(report))
		require.NoFileExists(b, ran)
		require.Empty(b, b.Model.Requests())
	})
}

func TestAidersLoginIsThatOfItsModel(t *testing.T) {
	b := aiderBench(t)
	b.Program(t, "aider", "echo aider 0.86.1")
	b.Files(t, map[string]string{".aider.conf.yml": "\ufeffmodel: gpt-4o\r\n"})
	require.Equal(t, doctor.Known[doctor.Login](), b.checked().Inspection.Auth)

	b.Files(t, map[string]string{".env": "OPENAI_API_KEY=fake-key\r\n"})
	require.Equal(t, doctor.Known(doctor.Login{Method: "openai", Payer: doctor.APIKey, Source: filepath.Join(b.Home, ".env")}), b.checked().Inspection.Auth)
}

func TestACPWithoutACommandSaysHowToGiveOne(t *testing.T) {
	b := bench{t, machine.Bare(t), driver{"acp", "acp", nil}}
	checks := b.checked().Checks
	require.Len(t, checks, 1)
	require.Equal(t, doctor.NotOnPath, checks[0].Reason)
	require.Contains(t, checks[0].Fix, `"command"`)

	b.config = fakeAgent.config
	require.Equal(t, doctor.OK, b.checked().Checks[0].Status)
}
