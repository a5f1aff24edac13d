package claude

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// fullModelIDs matches what Claude Code takes beyond the few aliases that it
// lists: a model's full name, also as a cloud spells it.
const fullModelIDs = `^(claude-((opus|sonnet|haiku|fable)-\d|\d[\d-]*-(opus|sonnet|haiku))[\w@.-]*|` +
	`opusplan|(\w+\.)?anthropic\..+|arn:.+)$|\[1m\]$`

func (adapter) Check(ctx context.Context, setup runtimes.Setup) doctor.Report {
	return agent.Examine(ctx, setup, func(f *agentcli.Findings) {
		home := configDir(setup)
		user := agentcli.As[settings]([]byte(f.Read(home, "settings.json")))
		find := func(neutral runtimes.Setup) error { return findModels(ctx, neutral, f) }
		if err := agentcli.InNeutralFolder(setup, find); err != nil {
			f.ModelsFailed = err.Error()
		}
		findAuth(ctx, setup, user, f)
		findServers(setup, f)
		findPlugins(setup, user, f)
		f.AddSkills(doctor.Global, filepath.Join(home, "skills"))
		f.AddSkills(doctor.Project, filepath.Join(setup.Dir, ".claude", "skills"))
		f.History = agentcli.Transcripts(filepath.Join(home, "projects"), "*/*.jsonl", cmp.Or(user.KeptDays, 30),
			"To keep them, add `\"cleanupPeriodDays\": 3650` to "+filepath.Join(home, "settings.json")+".")
	})
}

func findModels(ctx context.Context, setup runtimes.Setup, f *agentcli.Findings) error {
	answers, err := probe(ctx, setup, []string{"--setting-sources=user"}, "initialize", "get_settings")
	if err != nil {
		return err
	}
	f.Models = doctor.Known[doctor.Model]()
	f.OtherModels = fullModelIDs
	inForce := answers["get_settings"].Applied
	marked := inForce.Model == ""
	for _, m := range answers["initialize"].Models {
		model := doctor.Model{ID: m.ID, Name: m.Name, Efforts: append([]string{}, m.Efforts...)}
		if m.Resolved == inForce.Model && m.ID != "default" && !marked {
			marked = true
			model.Default = true
			model.DefaultEffort = inForce.Effort
		}
		f.Models.Items = append(f.Models.Items, model)
	}
	return nil
}

func findAuth(ctx context.Context, setup runtimes.Setup, user settings, f *agentcli.Findings) {
	out, _ := agent.Probe(ctx, setup, "auth", "status") // It exits with 1 where there is no login.
	status := agentcli.As[struct {
		LoggedIn  *bool  `json:"loggedIn"`
		Method    string `json:"authMethod"`
		Provider  string `json:"apiProvider"`
		KeySource string `json:"apiKeySource"`
		Email     string `json:"email"`
		Plan      string `json:"subscriptionType"`
	}]([]byte(out.Stdout))
	subscribed := strings.Contains(f.Read(configDir(setup), ".credentials.json"), `"claudeAiOauth"`)
	if status.LoggedIn == nil {
		return
	}
	f.Auth = doctor.Known[doctor.Login]()
	if !*status.LoggedIn {
		return
	}
	getenv := func(name string) string { return cmp.Or(user.Env[name], proc.Getenv(setup.Environ, name)) }
	login := doctor.Login{Method: status.Method, Payer: doctor.APIKey, Source: status.KeySource}
	switch {
	case status.Provider == "bedrock":
		login.Payer, login.Source = doctor.Bedrock, "CLAUDE_CODE_USE_BEDROCK"
	case status.Provider == "vertex":
		login.Payer, login.Source = doctor.Vertex, "CLAUDE_CODE_USE_VERTEX"
	case status.Provider != "firstParty":
		login.Payer, login.Source = doctor.Gateway, status.Provider
	case getenv("ANTHROPIC_AUTH_TOKEN") != "":
		login.Source = "ANTHROPIC_AUTH_TOKEN"
	case status.KeySource != "": // It wins over a subscription, whatever the method says.
		login.Method = "api_key"
	case status.Method == "claude.ai" || status.Method == "oauth_token":
		login.Payer = doctor.Subscription
		login.User, login.Plan = status.Email, status.Plan
		if getenv("CLAUDE_CODE_OAUTH_TOKEN") != "" {
			login.Source = "CLAUDE_CODE_OAUTH_TOKEN"
		}
	default:
		login.Payer = doctor.UnknownPayer
	}
	address := getenv("ANTHROPIC_BASE_URL")
	if login.Payer == doctor.APIKey && address != "" && !strings.Contains(address+"/", "//api.anthropic.com/") {
		login.Payer = doctor.Gateway
	}
	f.Auth = doctor.Known(login)
	if subscribed && login.Payer != doctor.Subscription {
		hidden := doctor.Login{Method: "claude.ai", Payer: doctor.Subscription, Source: ".credentials.json"}
		f.Auth.Items = append(f.Auth.Items, hidden)
		f.Overridden = getenv(login.Source) != ""
	}
}

// findServers reads files, since "claude mcp list" would start the servers.
func findServers(setup runtimes.Setup, f *agentcli.Findings) {
	known := agentcli.As[struct {
		servers
		Projects map[string]servers `json:"projects"`
	}]([]byte(f.Read(statePath(setup))))
	f.AddServers(doctor.Global, known.Servers)
	f.AddServers(doctor.Project, known.Projects[filepath.ToSlash(setup.Dir)].Servers)
	for dir := range agentcli.Ancestors(setup.Dir) {
		f.AddServers(doctor.Project, agentcli.As[servers]([]byte(f.Read(dir, ".mcp.json"))).Servers)
	}
}

func findPlugins(setup runtimes.Setup, user settings, f *agentcli.Findings) {
	installed := agentcli.As[struct {
		Plugins map[string][]struct {
			Version string `json:"version"`
			Project string `json:"projectPath"`
		} `json:"plugins"`
	}]([]byte(f.Read(configDir(setup), "plugins", "installed_plugins.json"))).Plugins
	enabled := map[string]bool{}
	maps.Copy(enabled, user.Plugins)
	for _, name := range []string{"settings.json", "settings.local.json"} {
		maps.Copy(enabled, agentcli.As[settings]([]byte(f.Read(setup.Dir, ".claude", name))).Plugins)
	}
	f.Plugins = doctor.Known[doctor.Plugin]()
	for _, id := range slices.Sorted(maps.Keys(installed)) {
		_, marketplace, _ := strings.Cut(id, "@")
		for _, install := range installed[id] {
			plugin := doctor.Plugin{
				ID: id, Marketplace: marketplace, Version: install.Version, Enabled: enabled[id], Scope: doctor.Global,
			}
			if install.Project != "" {
				plugin.Scope = doctor.Project
			}
			if install.Project == "" || agentcli.SamePath(install.Project, setup.Dir) {
				f.Plugins.Items = append(f.Plugins.Items, plugin)
			}
		}
	}
}
