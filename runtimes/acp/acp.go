// Package acp runs any agent that speaks the Agent Client Protocol on its
// standard input and output.
package acp

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/schema"
)

// New returns the runtime "acp".
func New() runtimes.Runtime {
	return adapter{acpclient.Runtime{
		ID: "acp", Agent: agentcli.Agent{Name: "ACP agent"}, ConfigSchema: schema.Of[config](),
	}}
}

// adapter is an [acpclient.Runtime] whose program is in each run's config.
type adapter struct{ acpclient.Runtime }

type config struct {
	Command string   `json:"command" jsonschema:"The agent's program: a name on PATH, or a path."`
	Args    []string `json:"args,omitempty" jsonschema:"The arguments that make it speak ACP."`
	agentcli.Config
}

func configOf(setup runtimes.Setup) (c config) {
	_ = setup.Config.Decode(&c) // A run's config has passed the schema.
	return c
}

// configured returns the config's agent, and a setup that leads to its program.
func (a adapter) configured(setup runtimes.Setup) (acpclient.Runtime, runtimes.Setup) {
	c := configOf(setup)
	name := filepath.Base(c.Command)
	if name != c.Command && c.BinaryPath == "" {
		setup.Config = maps.Clone(setup.Config)
		setup.Config["binary_path"] = c.Command
	}
	runtime := a.Runtime
	runtime.Args = c.Args
	runtime.Agent = agentcli.Agent{
		Name: name, Command: name,
		Install: "Install " + name + ", or correct the config's command.",
		SignIn:  "Sign in with " + name + " itself, or set a valid key for it.",
	}
	return runtime, setup
}

func requireCommand(setup runtimes.Setup) error {
	if strings.TrimSpace(configOf(setup).Command) == "" {
		return errors.New("runtime_config.command is empty")
	}
	return nil
}

func (a adapter) Validate(request runtimes.Request) error {
	return cmp.Or(requireCommand(request.Setup), a.Runtime.Validate(request))
}

func (a adapter) Commands(ctx context.Context, setup runtimes.Setup, trusted bool) ([]runtimes.Command, error) {
	if err := requireCommand(setup); err != nil {
		return nil, err
	}
	runtime, setup := a.configured(setup)
	return runtime.Commands(ctx, setup, trusted)
}

func (a adapter) Turn(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	runtime, setup := a.configured(turn.Setup)
	pointed := *turn
	pointed.Setup = setup
	return runtime.Turn(ctx, &pointed)
}
