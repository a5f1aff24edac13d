package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

func (adapter) Check(ctx context.Context, setup runtimes.Setup) doctor.Report {
	return agent.Examine(ctx, setup, func(f *agentcli.Findings) {
		home := configDir(setup)
		read := func(dir string) (s settings) {
			_ = toml.Unmarshal([]byte(f.Read(dir, "config.toml")), &s) // The probe reports a broken file.
			return s
		}
		// "codex mcp list" would print the servers' secrets.
		user := read(home)
		f.AddServers(doctor.Global, user.Servers)
		shared := filepath.Join(proc.Home(setup.Environ), ".agents", "skills")
		f.AddSkills(doctor.Global, filepath.Join(home, "skills"), shared)
		for _, dir := range agentcli.UpToRoot(setup.Dir) {
			if own := filepath.Join(dir, ".codex"); !agentcli.SamePath(own, home) {
				f.AddServers(doctor.Project, read(own).Servers)
				f.AddSkills(doctor.Project, filepath.Join(own, "skills"), filepath.Join(dir, ".agents", "skills"))
			}
		}
		f.History = agentcli.Transcripts(filepath.Join(home, "sessions"), "*/*/*/rollout-*", 0, "")

		err := ask(ctx, runtimes.Request{Setup: setup}, func(rpc *agentcli.RPC) error {
			findAuth(rpc, setup, user, f)
			findPlugins(rpc, f)
			if runtime.GOOS == "windows" {
				findSandbox(rpc, f)
			}
			// With a broken config.toml app-server goes on with defaults, where a run fails.
			return errors.Join(rpc.Call("config/read", agentcli.Object{}, nil), findModels(rpc, user, f))
		})
		if err != nil {
			f.ModelsFailed = err.Error()
		}
		if user.Model != "" {
			f.OtherModels = "^" + regexp.QuoteMeta(user.Model) + "$"
		}
	})
}

// deaf is the handler of a probe, which starts no thread.
type deaf struct{}

func (deaf) Notification(string, json.RawMessage)                      {}
func (deaf) Request(string, json.RawMessage) func(context.Context) any { return nil }

// ask makes calls to a process of its own, which runs in a neutral folder.
func ask(ctx context.Context, request runtimes.Request, calls func(*agentcli.RPC) error) error {
	return agentcli.InNeutralFolder(request.Setup, func(neutral runtimes.Setup) error {
		conn, err := agent.Start(ctx, neutral, serverLaunch(request, ""), func(runtimes.Body) {})
		if err != nil {
			return err
		}
		rpc := agentcli.NewRPC(ctx, conn, deaf{}, withdrawal)
		err = greet(rpc, neutral)
		if err == nil {
			err = calls(rpc)
		}
		return rpc.Close().Verdict(err)
	})
}

func findModels(rpc *agentcli.RPC, user settings, f *agentcli.Findings) error {
	var list struct {
		Data []struct {
			ID      string `json:"model"`
			Name    string `json:"displayName"`
			Default bool   `json:"isDefault"`
			Effort  string `json:"defaultReasoningEffort"`
			Efforts []struct {
				Level string `json:"reasoningEffort"`
			} `json:"supportedReasoningEfforts"`
		} `json:"data"`
	}
	if err := rpc.Call("model/list", agentcli.Object{"includeHidden": true, "limit": 1000}, &list); err != nil {
		return err
	}
	f.Models = doctor.Known[doctor.Model]()
	for _, m := range list.Data {
		model := doctor.Model{ID: m.ID, Name: m.Name, Efforts: []string{}}
		model.Default = m.ID == user.Model || user.Model == "" && m.Default
		model.DefaultEffort = cmp.Or(user.Effort, m.Effort)
		for _, effort := range m.Efforts {
			model.Efforts = append(model.Efforts, effort.Level)
		}
		f.Models.Items = append(f.Models.Items, model)
	}
	return nil
}

func findAuth(rpc *agentcli.RPC, setup runtimes.Setup, user settings, f *agentcli.Findings) {
	subscribed := strings.Contains(f.Read(configDir(setup), "auth.json"), `"refresh_token"`)
	var read struct {
		Account struct {
			Type  string `json:"type"`
			Email string `json:"email"`
			Plan  string `json:"planType"`
		} `json:"account"`
		NeedsLogin bool `json:"requiresOpenaiAuth"`
	}
	if rpc.Call("account/read", agentcli.Object{}, &read) != nil {
		return
	}
	payers := map[string]doctor.Payer{
		"apiKey": doctor.APIKey, "chatgpt": doctor.Subscription, "amazonBedrock": doctor.Bedrock, "gcp": doctor.Vertex,
	}
	switch variable := user.Providers[user.Provider].EnvKey; {
	case variable != "" && proc.Getenv(setup.Environ, variable) == "":
		f.Auth = doctor.Known[doctor.Login]()
		f.SignIn = "Set " + variable + ", which the provider " + user.Provider + " in Codex's config.toml needs."
	case variable != "":
		f.Auth = doctor.Known(doctor.Login{Method: "apiKey", Payer: doctor.Gateway, Source: variable})
	case apiKey(setup) != "" && read.NeedsLogin:
		f.Auth = doctor.Known(doctor.Login{Method: "apiKey", Payer: doctor.APIKey, Source: "CODEX_API_KEY"})
		f.Overridden = subscribed
	case read.Account.Type != "":
		payer := cmp.Or(payers[read.Account.Type], doctor.UnknownPayer)
		f.Auth = doctor.Known(doctor.Login{
			Method: read.Account.Type, Payer: payer, Source: "codex login",
			User: read.Account.Email, Plan: read.Account.Plan,
		})
	case read.NeedsLogin:
		f.Auth = doctor.Known[doctor.Login]()
	}
}

func findPlugins(rpc *agentcli.RPC, f *agentcli.Findings) {
	var list struct {
		Marketplaces []struct {
			Name    string `json:"name"`
			Plugins []struct {
				ID        string `json:"id"`
				Version   string `json:"localVersion"`
				Installed bool   `json:"installed"`
				Enabled   bool   `json:"enabled"`
			} `json:"plugins"`
		} `json:"marketplaces"`
	}
	if rpc.Call("plugin/installed", agentcli.Object{}, &list) != nil {
		return
	}
	f.Plugins = doctor.Known[doctor.Plugin]()
	for _, market := range list.Marketplaces {
		for _, p := range market.Plugins {
			if p.Installed {
				f.Plugins.Items = append(f.Plugins.Items, doctor.Plugin{
					ID: p.ID, Marketplace: market.Name, Version: p.Version, Enabled: p.Enabled, Scope: doctor.Global,
				})
			}
		}
	}
}
