package agentcli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/paddock-app/paddock/runtimes/doctor"
)

// rows turns findings into the doctor's checks.
func (a Agent) rows(f Findings) []doctor.Check {
	modelID := func(m doctor.Model) string { return m.ID }
	serverName := func(s doctor.Server) string { return s.Name }
	skillName := func(s doctor.Skill) string { return s.Name }
	pluginID := func(p doctor.Plugin) string { return p.ID }
	noHistory := doctor.Check{Name: "History", Status: doctor.Unknown, Reason: doctor.Unsupported, Detail: "Unknown"}

	models := listingRow("Model", f.Models, doctor.ModelListUnknown, doctor.ModelListUnknown, modelID)
	if f.ModelsFailed != "" {
		models = doctor.Check{
			Name: "Model", Status: doctor.Warn, Reason: doctor.ModelProbeFailed, Detail: f.ModelsFailed,
			Fix: "Run `" + a.Command + "` in a terminal, and fix the problem that it reports.",
		}
	}
	if f.slow && f.Models.Status != doctor.OK {
		models = slowRow("Model", "It did not list its models in time.")
	}
	return append([]doctor.Check{
		cmp.Or(f.AuthRow, a.authRow(f)),
		models,
		listingRow("MCP", f.MCP, doctor.MCPEmpty, doctor.MCPUnknown, serverName),
		listingRow("Skills", f.Skills, doctor.SkillsEmpty, doctor.SkillsUnknown, skillName),
		listingRow("Plugins", f.Plugins, doctor.PluginsEmpty, doctor.PluginsUnknown, pluginID),
		cmp.Or(f.History, noHistory),
	}, f.More...)
}

// slowRow is no failure: on a busy machine, or at its first start, a sound agent is slow too.
func slowRow(name, detail string) doctor.Check {
	const fix = "Check again when the machine is less busy. If it stays so, start the agent in a terminal to see why."
	return doctor.Check{Name: name, Status: doctor.Unknown, Reason: doctor.ProbeSlow, Detail: detail, Fix: fix}
}

func listingRow[T any](
	title string, listing doctor.Listing[T], empty, unknown doctor.Reason, name func(T) string,
) doctor.Check {
	const shown = 5
	switch count := len(listing.Items); {
	case listing.Status != doctor.OK:
		return doctor.Check{Name: title, Status: doctor.Unknown, Reason: unknown, Detail: "Unknown"}
	case count == 0:
		const detail = "None (a project may have its own)"
		return doctor.Check{Name: title, Status: doctor.Info, Reason: empty, Detail: detail}
	default:
		var names []string
		for _, item := range listing.Items[:min(shown, count)] {
			names = append(names, name(item))
		}
		detail := strings.Join(names, ", ")
		if count > shown {
			detail += fmt.Sprintf(" and %d more", count-shown)
		}
		return doctor.Check{Name: title, Status: doctor.OK, Detail: detail}
	}
}

func (a Agent) authRow(f Findings) doctor.Check {
	switch {
	case f.Auth.Status != doctor.OK && f.slow:
		return slowRow("Authentication", "It did not say in time.")
	case f.Auth.Status != doctor.OK:
		const detail = "Unknown; a deep check finds out."
		return doctor.Check{Name: "Authentication", Status: doctor.Unknown, Reason: doctor.AuthUnknown, Detail: detail}
	case len(f.Auth.Items) == 0:
		return failed("Authentication", doctor.AuthMissing, "Not signed in.", cmp.Or(f.SignIn, a.SignIn))
	}
	login := f.Auth.Items[0]
	detail := fmt.Sprintf("%s (%s)", login.Payer.Describe(), cmp.Or(login.Source, login.Method))
	row := doctor.Check{Name: "Authentication", Status: doctor.OK, Detail: detail}
	if f.Overridden {
		row.Status, row.Reason = doctor.Warn, doctor.AuthConflict
		row.Detail += ", which overrides your subscription."
		row.Fix = "To use the subscription, remove it from your profile and run `unset " + login.Source + "`."
	}
	return row
}
