// Package acp runs any agent that speaks the Agent Client Protocol on its
// standard input and output.
package acp

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/schema"
)

// New returns the runtime "acp".
func New() runtimes.Runtime { return adapter{} }

type adapter struct{}

var _ interface {
	runtimes.Validator
	doctor.Checker
} = adapter{}

type config struct {
	Command string   `json:"command" jsonschema:"The agent's program: a name on PATH, or a path."`
	Args    []string `json:"args,omitempty" jsonschema:"The arguments that make it speak ACP."`
	agentcli.Config
}

func configOf(setup runtimes.Setup) (c config) {
	_ = setup.Config.Decode(&c) // A run's config has passed the schema.
	return c
}

// agentOf returns the configured agent, and a setup that leads to its program.
func agentOf(setup runtimes.Setup) (agentcli.Agent, runtimes.Setup) {
	c := configOf(setup)
	name := filepath.Base(c.Command)
	if name != c.Command && c.BinaryPath == "" {
		setup.Config = maps.Clone(setup.Config)
		setup.Config["binary_path"] = c.Command
	}
	return agentcli.Agent{
		Name: name, Command: name,
		Install: "Install " + name + ", or correct the config's command.",
		SignIn:  "Sign in with " + name + " itself, or set a valid key for it.",
	}, setup
}

func (adapter) Describe() runtimes.Descriptor {
	return runtimes.Descriptor{ID: "acp", Name: "ACP agent", Aliases: []string{}, ConfigSchema: schema.Of[config]()}
}

// Capabilities are the protocol's. An agent tells its own only once it runs, and
// input that it lacks then fails the run before the prompt is sent.
func (adapter) Capabilities(context.Context, runtimes.Setup) runtimes.Capabilities {
	return runtimes.Capabilities{
		Streaming: true, SessionResume: true, ModelSelection: true, Reasoning: true, Images: true, Workspace: true,
		AgentSelection: true, HistorySeed: true, Permissions: true, MCPServers: true, PermissionModes: agentcli.Modes(),
	}
}

func (adapter) Validate(request runtimes.Request) error {
	if strings.TrimSpace(configOf(request.Setup).Command) == "" {
		return errors.New("runtime_config.command is empty")
	}
	if request.Agent != "" && request.PermissionMode == runtimes.ModePlan {
		return errors.New("an agent and the mode plan both choose the ACP session's mode: leave one out")
	}
	return agentcli.RequirePrompt(request)
}

func (adapter) Turn(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	c, pointed := configOf(turn.Setup), *turn
	dialect := acpclient.Dialect{Launch: agentcli.Launch{Args: slices.Concat(c.Args, c.ExtraArgs)}}
	dialect.Agent, pointed.Setup = agentOf(turn.Setup)
	dialect.Mode = func(string) string {
		if turn.PermissionMode == runtimes.ModePlan {
			return "plan" // Denying is not enough for an agent that acts without asking.
		}
		return turn.Agent
	}
	return acpclient.Run(ctx, &pointed, dialect)
}
