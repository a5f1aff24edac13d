package agentcli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// Examine finds the agent's installs and, if one starts, reports what inspect
// finds. A row whose prerequisite has failed is left out.
func (a Agent) Examine(ctx context.Context, setup runtimes.Setup, inspect func(*Findings)) doctor.Report {
	survey, err := locate.Look(ctx, a.query(setup), setup.Environ)
	found := Findings{Sources: survey.Searched}
	found.Package, found.Installs = a.Package, []doctor.Install{}
	for _, i := range survey.Installs {
		found.Installs = append(found.Installs, doctor.Install{
			Path: i.Path, Version: i.Version, Manager: i.Manager, Selected: i.Selected, Problem: i.Problem,
		})
		found.Sources = append(found.Sources, i.Files()...)
	}

	var report doctor.Report
	selected := slices.IndexFunc(survey.Installs, func(i locate.Install) bool { return i.Selected })
	slow := slices.IndexFunc(survey.Installs, func(i locate.Install) bool { return i.Slow })
	switch {
	case err != nil:
		report.Checks = []doctor.Check{failed("Executable", doctor.OverrideInvalid, err.Error()+".", correctOverride)}
		found.Sources = nil
	case len(survey.Installs) == 0:
		report.Checks = []doctor.Check{a.missing(ctx, setup)}
	case selected < 0 && slow >= 0 || selected >= 0 && selected == slow:
		report.Checks = []doctor.Check{
			{Name: "Executable", Status: doctor.OK, Detail: survey.Installs[slow].Path},
			slowRow("Version", a.Command+" --version did not answer in time, so nothing else was checked."),
		}
		found.Sources = nil
	case selected < 0 || survey.Installs[selected].Problem != "":
		report.Checks = a.unusable(survey.Installs[0])
		found.Sources = nil // The fix may be in any file.
	default:
		install := survey.Installs[selected]
		inspect(&found)
		found.slow = ctx.Err() != nil
		if found.SignIn == "" && setup.Account != "" {
			found.SignIn = a.signInAdvice(setup)
		}
		report.Version = install.Version
		report.Checks = append([]doctor.Check{
			{Name: "Executable", Status: doctor.OK, Detail: install.Path},
			a.versionRow(install.Version),
			a.installsRow(survey, install),
		}, a.rows(found)...)
	}
	markUnknown(&found.Models)
	markUnknown(&found.Auth)
	markUnknown(&found.MCP)
	markUnknown(&found.Skills)
	markUnknown(&found.Plugins)
	report.Inspection, report.Sources = &found.Inspection, found.Sources
	return report
}

func markUnknown[T any](listing *doctor.Listing[T]) {
	if listing.Status != doctor.OK {
		*listing = doctor.Listing[T]{Status: doctor.Unknown, Items: []T{}}
	}
}

func failed(name string, reason doctor.Reason, detail, fix string) doctor.Check {
	return doctor.Check{Name: name, Status: doctor.Fail, Reason: reason, Detail: detail, Fix: fix}
}

func (a Agent) missing(ctx context.Context, setup runtimes.Setup) doctor.Check {
	if distribution := locate.InWSL(ctx, a.Command, setup.Environ); distribution != "" {
		detail := fmt.Sprintf("%s is only inside WSL (%s).", a.Command, distribution)
		fix := "To run it there, add WSL as a machine: `paddock machines add wsl --wsl " + distribution + "`."
		check := failed("Executable", doctor.WSLOnly, detail, fix)
		check.Target = distribution
		return check
	}
	return failed("Executable", doctor.NotOnPath, a.Command+" was not found on PATH, or in any usual place.", a.Install)
}

func (a Agent) unusable(install locate.Install) []doctor.Check {
	if install.Broken {
		detail := install.Path + " can't be started: " + install.Problem
		return []doctor.Check{failed("Executable", doctor.ShimBroken, detail, a.Install)}
	}
	return []doctor.Check{
		{Name: "Executable", Status: doctor.OK, Detail: install.Path},
		failed("Version", doctor.VersionProbeFailed, a.Command+" --version failed: "+install.Problem, a.Install),
	}
}

func (a Agent) versionRow(version string) doctor.Check {
	row := doctor.Check{Name: "Version", Status: doctor.OK, Detail: version}
	switch outdated := a.Outdated(version); {
	case outdated != nil:
		return failed("Version", doctor.Outdated, outdated.Message, outdated.Fix)
	case a.Tested == "":
		row.Status, row.Reason = doctor.Unknown, doctor.UntestedVersion
		row.Detail += "; unverified: Paddock's adapter has not been tested against the real " + a.Name + "."
	case !strings.HasPrefix(version, a.Tested+"."):
		row.Status, row.Reason = doctor.Warn, doctor.UntestedVersion
		row.Fix = "If runs fail, use a tested version: `npm install -g " + a.Package + "@" + a.Tested + "`."
		row.Detail += "; Paddock is tested with " + a.Tested + ".x."
	}
	return row
}

func (a Agent) installsRow(survey locate.Survey, selected locate.Install) doctor.Check {
	row := doctor.Check{Name: "Installs", Status: doctor.OK, Detail: "1"}
	if selected.Manager != "unknown" {
		row.Detail += ", by " + selected.Manager
	}
	if len(survey.Installs) == 1 {
		return row
	}
	row.Status, row.Reason = doctor.Info, doctor.MultipleInstalls
	used := "the newest that starts"
	if survey.Pinned {
		used = "the one that you chose"
	}
	row.Detail = fmt.Sprintf("%d; Paddock uses %s.", len(survey.Installs), used)
	for _, other := range survey.Installs {
		if !other.First || other.Selected {
			continue
		}
		row.Detail += fmt.Sprintf(" Your terminal runs another: %s (%s).", other.Path, other.Version+other.Problem)
		if !survey.Pinned {
			const format = "Update or remove that one, or choose one: `paddock config set %s.binary_path \"%s\"`."
			row.Status = doctor.Warn
			row.Fix = fmt.Sprintf(format, a.Command, selected.Path)
		}
	}
	return row
}
