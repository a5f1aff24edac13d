package pi

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/jsonc"
)

func (adapter) Check(ctx context.Context, setup runtimes.Setup) doctor.Report {
	found := false
	report := agent.Examine(ctx, setup, func(f *agentcli.Findings) {
		found = true
		dir := configDir(setup)
		findModels(ctx, f, setup)
		f.AddServerFile(doctor.Global, dir, "mcp.json")
		f.AddServerFile(doctor.Project, setup.Dir, ".pi", "mcp.json")
		f.AddSkills(doctor.Project, filepath.Join(setup.Dir, ".pi", "skills"))
		f.AddSkills(doctor.Global, filepath.Join(dir, "skills"))
		f.Plugins = doctor.Known[doctor.Plugin]()
		for _, name := range f.List(filepath.Join(dir, "extensions")) {
			f.Plugins.Items = append(f.Plugins.Items, doctor.Plugin{ID: name, Enabled: true, Scope: doctor.Global})
		}
		sessions, below := sessionsIn(setup)
		f.History = agentcli.Transcripts(sessions, below+"*.jsonl", 0, "")
	})
	if found {
		report.Checks = slices.Insert(report.Checks, 1, bridgeRow(ctx, setup))
	}
	return report
}

func bridgeRow(ctx context.Context, setup runtimes.Setup) doctor.Check {
	_, front, err := programs(ctx, setup)
	if err != nil {
		detail := err.Error() + " Paddock needs it to talk to pi."
		return doctor.Check{
			Name: "Adapter", Status: doctor.Fail, Reason: doctor.ShimBroken, Detail: detail, Fix: install,
		}
	}
	return doctor.Check{Name: "Adapter", Status: doctor.OK, Detail: front.Target()}
}

// findModels also finds the logins, since pi lists only the models of providers that have one.
func findModels(ctx context.Context, f *agentcli.Findings, setup runtimes.Setup) {
	dir := configDir(setup)
	user := jsonc.As[settings](f.Read(dir, "settings.json"))
	out, err := agent.Probe(ctx, setup, "--offline", "--no-approve", "--no-extensions", "--list-models")
	if err != nil || !out.Exit.Success() {
		f.ModelsFailed = "`pi --list-models` failed; run it to see why."
		return
	}
	var ids, providers []string
	if _, table, ok := strings.Cut(out.Stdout, "thinking"); ok {
		for _, line := range strings.Split(table, "\n")[1:] {
			if row := strings.Fields(line); len(row) > 2 {
				ids = append(ids, row[0]+"/"+row[1])
				providers = append(providers, row[0])
			}
		}
	}
	chosen := user.DefaultProvider + "/" + user.DefaultModel
	if !slices.Contains(ids, chosen) {
		chosen = ""
	}
	f.AddModels(chosen, ids...)
	providers = slices.Compact(providers)
	if i := slices.Index(providers, user.DefaultProvider); i > 0 {
		providers[0], providers[i] = providers[i], providers[0]
	}
	var logins []doctor.Login
	for _, provider := range providers {
		logins = append(logins, loginOf(f, setup, provider))
	}
	hasOthers := len(f.List(filepath.Join(dir, "extensions"))) > 0 // An extension may add a provider.
	if hasOthers {
		f.OtherModels = "/"
	}
	if len(logins) > 0 || !hasOthers {
		f.Auth = doctor.Known(logins...)
	}
}

func loginOf(f *agentcli.Findings, setup runtimes.Setup, provider string) doctor.Login {
	stored, custom := filepath.Join(configDir(setup), "auth.json"), filepath.Join(configDir(setup), "models.json")
	kind := jsonc.As[map[string]struct{ Type string }](f.Read(stored))[provider].Type
	own := jsonc.As[struct {
		Providers map[string]struct{ BaseURL string }
	}](f.Read(custom)).Providers[provider]
	variable := strings.ToUpper(strings.ReplaceAll(provider, "-", "_")) + "_API_KEY"
	if provider == "google" {
		variable = "GEMINI_API_KEY"
	}
	switch {
	case own.BaseURL != "":
		return doctor.Login{Method: provider, Payer: doctor.Gateway, Source: custom}
	case kind == "oauth":
		return doctor.Login{Method: provider, Payer: doctor.Subscription, Source: stored}
	case kind != "":
		return doctor.Login{Method: provider, Payer: doctor.APIKey, Source: stored}
	case proc.Getenv(setup.Environ, variable) != "":
		return doctor.Login{Method: provider, Payer: doctor.APIKey, Source: variable}
	default:
		return doctor.Login{Method: provider, Payer: doctor.UnknownPayer}
	}
}
