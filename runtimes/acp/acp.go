// Package acp runs any agent that speaks the Agent Client Protocol on its standard input
// and output: by its command, or as one of the agents of ACP's registry.
package acp

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/schema"
)

// New returns the runtime "acp".
func New() runtimes.Runtime {
	base := untested("acp", agentcli.Agent{Name: "ACP agent"})
	base.ConfigSchema = schema.Of[config]()
	return adapter{base}
}

// untested describes an agent of which only the protocol is known.
func untested(id string, agent agentcli.Agent) acpclient.Runtime {
	return acpclient.Runtime{
		ID: id, Agent: agent, Quirks: quirksOf(""), QuirksOf: quirksOf, Prepare: lockPorts,
		Can: func(can *runtimes.Capabilities) {
			can.SessionFork = true
			can.PermissionModes = nil // A mode is a promise, and nothing is known to make this agent ask.
		},
	}
}

// quirksOf goes by the name in an agent's greeting, so it also knows one behind a wrapper.
func quirksOf(name string) acpclient.Quirks {
	return acpclient.Quirks{Untested: true, FailsSilently: true, Remarks: name == "Copilot"}
}

// lockPorts gives a password to the HTTP API that opencode and Kilo open beside ACP.
func lockPorts(_ context.Context, request runtimes.Request, dialect *acpclient.Dialect) error {
	dialect.Secret = rand.Text()
	for _, name := range []string{"OPENCODE_SERVER_PASSWORD", "KILO_SERVER_PASSWORD"} {
		if proc.Getenv(request.Environ, name) == "" {
			dialect.Launch.Env[name] = &dialect.Secret
		}
	}
	return nil
}

// adapter is an [acpclient.Runtime] whose program is in each run's config.
type adapter struct{ acpclient.Runtime }

var _ runtimes.ProjectReader = adapter{}

type config struct {
	Command string   `json:"command" jsonschema:"The agent's program: a name on PATH, or a path."`
	Args    []string `json:"args,omitempty" jsonschema:"The arguments that make it speak ACP."`
	// Only the user can know this of an agent.
	AsksPermission bool `json:"asks_permission,omitempty" jsonschema:"The agent asks before each command and edit, so permission modes work."`
	listedConfig
}

func configOf(setup runtimes.Setup) (c config) {
	_ = setup.Config.Decode(&c) // A run's config has passed the schema.
	return c
}

// A runner is the runtime that carries out a config.
type runner interface {
	runtimes.Runtime
	runtimes.Validator
	runtimes.CommandLister
}

// configured returns the runtime for the config's agent, and a setup that leads to its program.
func (a adapter) configured(setup runtimes.Setup) (runner, runtimes.Setup) {
	c := configOf(setup)
	own, ok := ownRuntime(c).(runner)
	if !ok {
		return a.generic(setup)
	}
	setup.Config = maps.Clone(setup.Config)
	setup.Config["binary_path"] = cmp.Or(c.BinaryPath, c.Command)
	if _, hasArgs := own.(listed); !hasArgs {
		speaksACP := func(arg string) bool { return arg == "acp" || arg == "--acp" }
		setup.Config["extra_args"] = append(slices.DeleteFunc(c.Args, speaksACP), c.ExtraArgs...)
	}
	return own, setup
}

func (a adapter) generic(setup runtimes.Setup) (acpclient.Runtime, runtimes.Setup) {
	c := configOf(setup)
	name := filepath.Base(c.Command)
	if name != c.Command && c.BinaryPath == "" && c.Command != "" {
		setup.Config = maps.Clone(setup.Config)
		setup.Config["binary_path"] = c.Command
	}
	runtime := a.Runtime
	runtime.Args = c.Args
	if c.AsksPermission {
		runtime.Can = func(can *runtimes.Capabilities) { can.SessionFork = true }
	}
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

func (a adapter) Capabilities(ctx context.Context, setup runtimes.Setup) runtimes.Capabilities {
	runtime, setup := a.configured(setup)
	return runtime.Capabilities(ctx, setup)
}

func (a adapter) Project(setup runtimes.Setup) runtimes.Project {
	runtime, setup := a.configured(setup)
	if reader, ok := runtime.(runtimes.ProjectReader); ok {
		return reader.Project(setup)
	}
	return runtimes.Project{}
}

func (a adapter) Validate(request runtimes.Request) error {
	if err := requireCommand(request.Setup); err != nil {
		return err
	}
	runtime, setup := a.configured(request.Setup)
	request.Setup = setup
	return runtime.Validate(request)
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
