package copilot

import (
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

const providerVariable = "COPILOT_PROVIDER_BASE_URL"

func (adapter) Guide() doctor.Guide {
	guide := agent.Guide()
	guide.LocalEnv = localEnv
	return guide
}

// localEnv keeps the keys of the user's other provider away from the local server.
func localEnv(address, model string) map[string]any {
	return map[string]any{
		providerVariable: address + "/v1", "COPILOT_PROVIDER_TYPE": "openai", "COPILOT_MODEL": model,
		"COPILOT_PROVIDER_API_KEY": nil, "COPILOT_PROVIDER_API_KEY_COMMAND": nil, "COPILOT_PROVIDER_BEARER_TOKEN": nil,
		"COPILOT_OFFLINE": "true",
	}
}

func keyInUse(setup runtimes.Setup) string {
	if proc.Getenv(setup.Environ, providerVariable) != "" {
		return agentcli.FirstSet(setup, "COPILOT_PROVIDER_BEARER_TOKEN", "COPILOT_PROVIDER_API_KEY")
	}
	return agentcli.FirstSet(setup, "COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN")
}

// findLogin leaves the login unknown where it finds none, since Copilot also takes GitHub CLI's.
func findLogin(f *agentcli.Findings, setup runtimes.Setup, user settings) {
	switch token := keyInUse(setup); {
	case proc.Getenv(setup.Environ, providerVariable) != "":
		login := doctor.Login{Method: "your own provider", Payer: doctor.Gateway, Source: providerVariable}
		f.Auth = doctor.Known(login)
	case token != "" || len(user.LoggedInUsers) > 0:
		f.Auth = doctor.Known(doctor.Login{Method: "GitHub", Payer: doctor.Subscription, Source: token})
	}
}
