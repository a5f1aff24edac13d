// Package agentcli holds what the adapters of agent CLIs have in common: their
// config, finding and probing the program, and talking to it in JSON lines.
package agentcli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// Config is the runtime_config of an agent CLI.
type Config struct {
	ModelID    string       `json:"model_id,omitempty" jsonschema:"The model. By default, the agent's own choice."`
	BinaryPath string       `json:"binary_path,omitempty" jsonschema:"The program. By default, the newest one installed."`
	ExtraArgs  []string     `json:"extra_args,omitempty" jsonschema:"More arguments for the program."`
	Env        runtimes.Env `json:"env,omitempty" jsonschema:"Environment variables. Null unsets one."`
}

// ConfigOf decodes a setup's config, leaving out what doesn't fit.
func ConfigOf(setup runtimes.Setup) Config {
	var config Config
	_ = setup.Config.Decode(&config) // A run's config has passed the schema.
	return config
}

// HasFlag reports whether the extra arguments hold one of the flags.
func (c Config) HasFlag(flags ...string) bool {
	return slices.ContainsFunc(c.ExtraArgs, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(flags, name)
	})
}

// FlagValues returns what the extra arguments give to the flags, in order.
func (c Config) FlagValues(flags ...string) []string {
	var values []string
	for i, arg := range c.ExtraArgs {
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case !slices.Contains(flags, name):
		case joined:
			values = append(values, value)
		case i+1 < len(c.ExtraArgs):
			values = append(values, c.ExtraArgs[i+1])
		}
	}
	return values
}

// FlagValue returns the last of those, or "".
func (c Config) FlagValue(flags ...string) string {
	values := c.FlagValues(flags...)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// Model returns the run's model, else the config's, else "".
func Model(request runtimes.Request) string {
	return cmp.Or(request.Model, ConfigOf(request.Setup).ModelID)
}

// Modes lists every permission mode.
func Modes() []runtimes.PermissionMode {
	return []runtimes.PermissionMode{runtimes.ModeAsk, runtimes.ModeAcceptEdits, runtimes.ModePlan, runtimes.ModeBypass}
}

// Flags returns "name=value" for each value that is not empty. With "=", a value is
// never taken for a flag.
func Flags(name string, values ...string) (args []string) {
	for _, value := range values {
		if value != "" {
			args = append(args, name+"="+value)
		}
	}
	return args
}

// RequirePrompt refuses a run with nothing to say.
func RequirePrompt(request runtimes.Request) error {
	if strings.TrimSpace(request.Input.Text) == "" && len(request.Input.Images) == 0 {
		return errors.New("the prompt is empty")
	}
	return nil
}

// An Agent describes a CLI.
type Agent struct {
	Name    string
	Command string
	// Override is the variable that names another program.
	Override string
	// Aliases are its other names on PATH, and Places the folders below the home
	// folder into which its maker's installer puts it.
	Aliases, Places []string
	// Package is its name in npm's registry, if it is there.
	Package string
	// Tested is the series of versions that the tests run, such as "2.1". It is
	// empty for an agent that has not been tested against the real program.
	Tested string
	// Minimum, if set, is the oldest version that the adapter works with, such as "2.1.0".
	Minimum string
	// Install is the command that installs it, and SignIn what to do without a login.
	Install, SignIn string
	// Recipe is what "paddock install" needs beside Package, and Login what "paddock login" runs.
	Recipe doctor.Recipe
	Login  doctor.LoginFlow
	// Keys are the variables from which it takes an API key, the usual one first.
	Keys []string
	// KeyInUse, if set, returns the variable whose key it uses in a setup, or "".
	KeyInUse func(runtimes.Setup) string
	// Refusal, if set, is text by which its provider turns a login away without a status of 401.
	Refusal string
	// OnRequest keeps it out of the doctor's lists unless it is installed or asked for.
	OnRequest bool
	// Shortcut, if set, finds a quicker way to start the program that was found.
	Shortcut func(locate.Program) locate.Program
}

// Guide is for an adapter's [doctor.Guided].
func (a Agent) Guide() doctor.Guide {
	return doctor.Guide{
		Command: a.Command, Places: a.Places, Package: a.Package, Recipe: a.Recipe, Manual: a.Install,
		Login: a.Login, Keys: a.Keys, OnRequest: a.OnRequest,
	}
}

func (a Agent) query(setup runtimes.Setup) locate.Query {
	return locate.Query{
		Names: append([]string{a.Command}, a.Aliases...), Places: a.Places, Shortcut: a.Shortcut,
		Overrides: []locate.Override{
			{Source: "binary_path", Value: ConfigOf(setup).BinaryPath},
			{Source: a.Override, Value: proc.Getenv(setup.Environ, a.Override)},
		},
	}
}

const correctOverride = "Correct that path, or remove it."

// spec finds the program, and returns what starts it with these arguments.
func (a Agent) spec(ctx context.Context, setup runtimes.Setup, args []string) (proc.Spec, error) {
	program, err := a.Locate(ctx, setup)
	return program.Spec(setup.Dir, setup.Environ, args...), err
}

// InNeutralFolder calls probe with a setup whose folder is empty, so that no
// project's hooks or servers can start.
func InNeutralFolder(setup runtimes.Setup, probe func(runtimes.Setup) error) error {
	dir, err := transcript.Scratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	setup.Dir, setup.Environ = dir, proc.Layer(setup.Environ, runtimes.Env{"PWD": &dir})
	return probe(setup)
}

// Probe runs the CLI for a short answer, in a neutral folder.
func (a Agent) Probe(ctx context.Context, setup runtimes.Setup, args ...string) (out proc.Captured, err error) {
	err = InNeutralFolder(setup, func(setup runtimes.Setup) error {
		spec, err := a.spec(ctx, setup, args)
		if err == nil {
			out, err = proc.Capture(ctx, spec)
		}
		return err
	})
	return out, err
}
