// Package kimi runs Kimi Code, over "kimi acp". Its usage and its errors come from the
// session's own log, since ACP tells neither.
package kimi

import (
	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// New returns the runtime "kimi".
func New() runtimes.Runtime {
	return adapter{acpclient.Runtime{
		ID: "kimi", Aliases: []string{"kimi-code"}, Agent: agent, Args: []string{"acp"},
		// In a git repository it edits without asking, and no setting changes that. A session
		// calls its mode "default" even where the user's settings have made it "yolo".
		Quirks: acpclient.Quirks{
			ClientWrites: true, HidesMode: true, FailsSilently: true, Guarded: []string{".kimi-code", ".mcp.json"},
			Prices: prices.Any,
		},
		Can: func(can *runtimes.Capabilities) {
			can.AgentSelection = false
			can.SessionFork = true
		},
		Prepare: prepare, SettingsFiles: settingsFiles,
	}}
}

type adapter struct{ acpclient.Runtime }

var agent = agentcli.Agent{
	Name: "Kimi Code", Command: "kimi", Override: "KIMI_BIN", Places: []string{".kimi-code/bin"},
	Package: "@moonshot-ai/kimi-code", Tested: "2.1", Minimum: "2.0.0",
	Install: "npm install -g @moonshot-ai/kimi-code",
	SignIn:  "Run `paddock login kimi`, or set a valid KIMI_MODEL_API_KEY with KIMI_MODEL_NAME.",
	Recipe: doctor.Recipe{
		Node:          "22.19.0",
		Script:        "https://code.kimi.com/kimi-code/install.sh",
		WindowsScript: "https://code.kimi.com/kimi-code/install.ps1",
	},
	KeyInUse: keyInUse,
	Login:    doctor.LoginFlow{Args: []string{"login"}, Kind: doctor.InTerminal},
}
