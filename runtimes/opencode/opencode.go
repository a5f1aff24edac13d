// Package opencode runs opencode, over "opencode acp". What that leaves out, which
// is subagents, retries and most of the usage, comes from the HTTP API that the
// same process serves.
package opencode

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// New returns the runtime "opencode".
func New() runtimes.Runtime {
	return adapter{acpclient.Runtime{
		ID: "opencode", Aliases: []string{"opencode-acp"}, Agent: agent, Args: []string{"acp"},
		Quirks: acpclient.Quirks{
			DirsGiven: true, Steers: true, Guarded: projectFiles, Unannounced: []string{compactCommand},
		},
		Can: func(can *runtimes.Capabilities) {
			can.SessionFork, can.ForkBefore = true, true
			can.SystemPrompt = true
			can.MaxTurns = true
		},
		Prepare: prepare, SettingsFiles: settingsFiles, ListCommands: listCommands,
	}}
}

type adapter struct{ acpclient.Runtime }

var _ runtimes.ProjectReader = adapter{}

var agent = agentcli.Agent{
	Name: "opencode", Command: "opencode", Override: "OPENCODE_BIN", Places: []string{".opencode/bin"},
	Package: "opencode-ai", Tested: "1.19",
	Install: "npm install -g opencode-ai",
	SignIn:  "Run `opencode auth login`, or set a valid key for the model's provider.",
}

const planAgent = "plan"

func (a adapter) Validate(request runtimes.Request) error {
	if agentcli.ConfigOf(request.Setup).HasFlag("--port", "--hostname", "--mdns") {
		return errors.New("extra_args can't move opencode's port, which stays locked and on loopback")
	}
	if request.PermissionMode == runtimes.ModePlan && cmp.Or(request.Agent, planAgent) != planAgent {
		return errors.New("in opencode the mode plan is an agent of its own: leave out that or the agent")
	}
	if request.Command == compactCommand && request.Arguments != "" {
		return errors.New("in opencode, /compact takes no instructions")
	}
	if !request.Trusted {
		if plugins := projectPlugins(request.Setup); len(plugins) > 0 {
			const format = "opencode can't be kept from running the plugins in %s: trust this folder first"
			return fmt.Errorf(format, strings.Join(plugins, ", "))
		}
	}
	return a.Runtime.Validate(request)
}
