package kimi

import (
	"path/filepath"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

const keyVariable = "KIMI_MODEL_API_KEY"

func (adapter) Guide() doctor.Guide {
	guide := agent.Guide()
	guide.LocalEnv = localEnv
	return guide
}

// localEnv gives a key, which Kimi Code requires and a local server ignores.
func localEnv(address, model string) map[string]any {
	return map[string]any{
		"KIMI_MODEL_BASE_URL": address + "/v1", "KIMI_MODEL_PROVIDER_TYPE": "openai",
		modelVariable: model, keyVariable: "local",
	}
}

// keyInUse knows that the key counts only beside a model's name.
func keyInUse(setup runtimes.Setup) string {
	if proc.Getenv(setup.Environ, modelVariable) == "" {
		return ""
	}
	return agentcli.FirstSet(setup, keyVariable)
}

func findLogin(f *agentcli.Findings, setup runtimes.Setup, user settings) {
	name := user.Models[user.DefaultModel].Provider
	provider, configured := user.Providers[name]
	file := filepath.Join(homeDir(setup), "config.toml")
	login := doctor.Login{Method: name, Payer: doctor.UnknownPayer, Source: file}
	switch {
	case keyInUse(setup) != "":
		login = doctor.Login{Method: "API key", Payer: doctor.APIKey, Source: keyVariable}
	case provider.APIKey != "":
		login.Payer = doctor.APIKey
	case provider.OAuth != nil && len(f.List(filepath.Join(homeDir(setup), "credentials"))) > 0:
		login.Payer = doctor.Subscription
	case !configured || provider.OAuth != nil:
		f.Auth = doctor.Known[doctor.Login]()
		return
	}
	f.Auth = doctor.Known(login)
}
