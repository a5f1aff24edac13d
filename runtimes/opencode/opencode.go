// Package opencode runs opencode, over "opencode acp". What that leaves out, which
// is subagents' requests, retries and most of the usage, comes from the HTTP API
// that the same process serves.
package opencode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/schema"
)

// New returns the runtime "opencode".
func New() runtimes.Runtime { return adapter{} }

type adapter struct{}

var _ interface {
	runtimes.Validator
	runtimes.ProjectReader
	doctor.Checker
} = adapter{}

var agent = agentcli.Agent{
	Name: "opencode", Command: "opencode", Override: "OPENCODE_BIN", Places: []string{".opencode/bin"},
	Package: "opencode-ai", Tested: "1.19",
	Install: "npm install -g opencode-ai",
	SignIn:  "Run `opencode auth login`, or set a valid key for the model's provider.",
}

const planAgent = "plan"

func (adapter) Describe() runtimes.Descriptor {
	return runtimes.Descriptor{
		ID: "opencode", Name: agent.Name, Aliases: []string{"opencode-acp"}, ConfigSchema: schema.Of[agentcli.Config](),
	}
}

func (adapter) Capabilities(context.Context, runtimes.Setup) runtimes.Capabilities {
	return runtimes.Capabilities{
		Streaming: true, SessionResume: true, SessionFork: true, ModelSelection: true, Reasoning: true, Images: true,
		Workspace: true, AgentSelection: true, MidRunInput: true, HistorySeed: true, SystemPrompt: true,
		Permissions: true, MCPServers: true, PermissionModes: agentcli.Modes(),
	}
}

func (adapter) Validate(request runtimes.Request) error {
	if agentcli.ConfigOf(request.Setup).HasFlag("--port", "--hostname", "--mdns") {
		return errors.New("extra_args can't move opencode's port, which stays locked and on loopback")
	}
	if request.PermissionMode == runtimes.ModePlan && cmp.Or(request.Agent, planAgent) != planAgent {
		return errors.New("in opencode the mode plan is an agent of its own: leave out that or the agent")
	}
	if !request.Trusted {
		if plugins := projectPlugins(request.Setup); len(plugins) > 0 {
			const format = "opencode can't be kept from running the plugins in %s: trust this folder first"
			return fmt.Errorf(format, strings.Join(plugins, ", "))
		}
	}
	return agentcli.RequirePrompt(request)
}

func (adapter) Turn(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	side, err := newServer(ctx, turn)
	if err != nil {
		return runtimes.Outcome{}, err
	}
	inForce := settingsInForce(turn.Request)
	defer preserve(inForce)()
	launch := launchOf(turn.Request, inForce, side)
	scratch, err := os.MkdirTemp("", "paddock-opencode-")
	if err != nil {
		return runtimes.Outcome{}, err
	}
	defer os.RemoveAll(scratch)
	if err := addInstructions(turn.Request, launch.Env, scratch); err != nil {
		return runtimes.Outcome{}, err
	}
	side.gate = &gate{
		turn: turn, password: side.password, action: blanket("bash", turn.Request, inForce),
		approved: map[string]string{},
	}
	closeGate, err := side.gate.open(ctx, launch.Env, scratch)
	if err != nil {
		return runtimes.Outcome{}, fmt.Errorf("set up the check of opencode's commands: %w", err)
	}
	defer closeGate()
	return acpclient.Run(ctx, turn, acpclient.Dialect{
		Agent: agent, Launch: launch, DirsGiven: true, Steers: true, Guarded: projectFiles, Secret: side.password,
		Tool: func(call *acpclient.Call) {
			describe(turn.Request, call)
			side.gate.mark(call)
		},
		Watch:      side.watch,
		SessionDir: side.sessionDir,
		Mode: func(current string) string {
			if turn.Agent == "" && turn.PermissionMode != runtimes.ModePlan && current != planAgent {
				return ""
			}
			return agentOf(turn.Request, inForce) // A resumed session would stay in plan.
		},
	})
}
