package opencode

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// A Brand is what tells opencode from an agent that is built on its version 1.
type Brand struct {
	// Agent's command is also the runtime's id, the name of its folders and, in capitals,
	// the start of its variables.
	Agent   agentcli.Agent
	Aliases []string
	// Files are the names of its settings files, and Folders those of its folders in a project.
	Files, Folders []string
	// Unstoppable lists what it runs from a project even with the project's settings off.
	Unstoppable func(runtimes.Setup) []string
	// DefaultAgent is the one of its agents that a run has by default.
	DefaultAgent string
	// Scope is that of its plugin library in npm's registry.
	Scope string
	// BeforeStart, if set, is called before each start of the program.
	BeforeStart func(configDir string)
}

// Runtime returns the brand's runtime.
func (b Brand) Runtime() runtimes.Runtime { return b.adapter() }

func (b Brand) adapter() adapter {
	return adapter{brand: b, Runtime: acpclient.Runtime{
		ID: b.Agent.Command, Aliases: b.Aliases, Agent: b.Agent, Args: []string{"acp"},
		Quirks: acpclient.Quirks{
			DirsGiven: true, Steers: true, Guarded: b.projectFiles(), Unannounced: []string{compactCommand},
		},
		Can: func(can *runtimes.Capabilities) {
			can.SessionFork, can.ForkBefore = true, true
			can.SystemPrompt = true
			can.MaxTurns = true
		},
		Prepare: b.prepare, SettingsFiles: b.settingsFiles, ListCommands: b.listCommands,
	}}
}

type adapter struct {
	acpclient.Runtime
	brand Brand
}

var _ runtimes.ProjectReader = adapter{}

func (b Brand) projectFiles() []string { return slices.Concat(b.Files, b.Folders) }

func (b Brand) variable(name string) string { return strings.ToUpper(b.Agent.Command) + "_" + name }

func (b Brand) getenv(setup runtimes.Setup, name string) string {
	return proc.Getenv(setup.Environ, b.variable(name))
}

const planAgent = "plan"

func (a adapter) Validate(request runtimes.Request) error {
	name := a.Agent.Name
	switch {
	case agentcli.ConfigOf(request.Setup).HasFlag("--port", "--hostname", "--mdns"):
		return fmt.Errorf("extra_args can't move %s's port, which stays locked and on loopback", name)
	case request.PermissionMode == runtimes.ModePlan && cmp.Or(request.Agent, planAgent) != planAgent:
		return fmt.Errorf("in %s the mode plan is an agent of its own: leave out that or the agent", name)
	case request.Command == compactCommand && request.Arguments != "":
		return fmt.Errorf("in %s, /compact takes no instructions", name)
	}
	unstoppable := runtimes.Project{Files: a.brand.Unstoppable(request.Setup)}
	return errors.Join(a.Agent.RequireTrust(request, unstoppable), a.Runtime.Validate(request))
}
