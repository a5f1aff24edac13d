// Package copilot runs GitHub Copilot CLI, over "copilot --acp".
package copilot

import (
	"errors"

	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// New returns the runtime "copilot".
func New() runtimes.Runtime {
	return adapter{acpclient.Runtime{
		ID: "copilot", Aliases: []string{"copilot-cli"}, Agent: agent,
		Args: []string{"--acp", "--no-ask-user"}, // ACP can't carry its questions.
		Env:  runtimes.Env{"COPILOT_ALLOW_ALL": nil, "COPILOT_ASSISTED_APPROVAL": nil},
		Quirks: acpclient.Quirks{
			ModelGiven: true, EffortGiven: true, DirsGiven: true, LocalServersGiven: true,
			Remarks: true, SumsUsage: true, Aside: aside, Prices: prices.Any,
			Guarded: []string{".github", ".claude", ".mcp.json"},
			Hidden:  []string{"allow-all", "permissions", "autopilot", "cwd", "remote", "every", "after"},
		},
		Can: func(can *runtimes.Capabilities) {
			can.Efforts = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}
		},
		Prepare: prepare, SettingsFiles: settingsFiles,
	}}
}

type adapter struct{ acpclient.Runtime }

var _ runtimes.ProjectReader = adapter{}

var agent = agentcli.Agent{
	Name: "GitHub Copilot CLI", Command: "copilot", Override: "COPILOT_BIN",
	Package: "@github/copilot", Tested: "1.0",
	Install: "npm install -g @github/copilot",
	SignIn: "Run `paddock login copilot`, or set a valid COPILOT_GITHUB_TOKEN. " +
		"A provider of your own takes COPILOT_PROVIDER_API_KEY.",
	Recipe: doctor.Recipe{Script: "https://gh.io/copilot-install"},
	Login:  doctor.LoginFlow{Args: []string{"login"}, Kind: doctor.InTerminal},
	Keys:   []string{"COPILOT_GITHUB_TOKEN"}, KeyInUse: keyInUse,
}

func (a adapter) Validate(request runtimes.Request) error {
	return errors.Join(
		agent.RefuseFlags(request.Setup,
			"--yolo", "--allow-all", "--allow-all-tools", "--autopilot", "--mode", "--assisted-approval"),
		a.checkTrust(request),
		a.Runtime.Validate(request),
	)
}
