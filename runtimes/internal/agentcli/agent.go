// Package agentcli holds what the adapters of agent CLIs have in common: their
// config, finding and probing the program, and talking to it in JSON lines.
package agentcli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// Config is the runtime_config of an agent CLI.
type Config struct {
	ModelID    string       `json:"model_id,omitempty" jsonschema:"The model. By default, the agent's own choice."`
	BinaryPath string       `json:"binary_path,omitempty" jsonschema:"The program to start. By default, the one on PATH."`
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

// Model returns the run's model, else the config's, else "".
func Model(request runtimes.Request) string {
	return cmp.Or(request.Model, ConfigOf(request.Setup).ModelID)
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
	// Install is the command that installs it, and SignIn what to do without a login.
	Install, SignIn string
	// Shortcut, if set, finds a quicker way to start the program that was found.
	Shortcut func(locate.Program) locate.Program
}

func (a Agent) find(setup runtimes.Setup) (locate.Program, error) {
	return locate.Find(a.Command, setup.Environ,
		locate.Override{Source: "binary_path", Value: ConfigOf(setup).BinaryPath},
		locate.Override{Source: a.Override, Value: proc.Getenv(setup.Environ, a.Override)})
}

func (a Agent) spec(program locate.Program, setup runtimes.Setup, args []string) proc.Spec {
	if a.Shortcut != nil {
		program = a.Shortcut(program)
	}
	return proc.Spec{Path: program.Path, Args: slices.Concat(program.Args, args), Dir: setup.Dir, Env: setup.Environ}
}

func (a Agent) notFound(err error) doctor.Check {
	if errors.Is(err, locate.ErrBadOverride) {
		return doctor.Check{Name: "Executable", Status: doctor.Fail, Detail: err.Error() + ".", Reason: doctor.OverrideInvalid, Fix: "Correct that path, or remove it."}
	}
	return doctor.Check{Name: "Executable", Status: doctor.Fail, Detail: err.Error() + ".", Reason: doctor.NotOnPath, Fix: a.Install}
}

// Probe runs the CLI for a short answer.
func (a Agent) Probe(ctx context.Context, setup runtimes.Setup, args ...string) (proc.Captured, error) {
	program, err := a.find(setup)
	if err != nil {
		return proc.Captured{}, err
	}
	return proc.Capture(ctx, a.spec(program, setup, args))
}

// Examine finds the agent's installs and, if one starts, reports what inspect finds.
func (a Agent) Examine(ctx context.Context, setup runtimes.Setup, inspect func(*Findings)) doctor.Report {
	var found Findings
	report := a.Check(ctx, setup, func() []doctor.Check { inspect(&found); return nil })
	report.Inspection = &found.Inspection
	return report
}

var versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+[\w.+-]*`)

// Check finds the program and its version. If it starts, the checks that more
// returns are added; they run meanwhile.
func (a Agent) Check(ctx context.Context, setup runtimes.Setup, more func() []doctor.Check) doctor.Report {
	program, err := a.find(setup)
	if err != nil {
		return doctor.Report{Checks: []doctor.Check{a.notFound(err)}}
	}
	others := make(chan []doctor.Check)
	go func() { others <- more() }()
	out, err := a.Probe(ctx, setup, "--version")
	rest := <-others

	report := doctor.Report{Checks: []doctor.Check{{Name: "Executable", Status: doctor.OK, Detail: program.Path}}}
	if version := versionNumber.FindString(out.Stdout); err == nil && out.Exit.Success() && version != "" {
		report.Version = version
		report.Checks = slices.Concat(report.Checks, []doctor.Check{{Name: "Version", Status: doctor.OK, Detail: version}}, rest)
		return report
	}
	report.Checks = append(report.Checks, doctor.Check{
		Name: "Version", Status: doctor.Fail, Reason: doctor.VersionProbeFailed, Fix: a.Install,
		Detail: fmt.Sprintf("%s --version %s", a.Command, probeFailure(out, err)),
	})
	return report
}

func probeFailure(out proc.Captured, err error) string {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "did not answer in time."
	case err != nil:
		return "did not start: " + err.Error()
	case out.Exit.Success():
		return "printed no version."
	default:
		return describeExit(out.Exit, out.Stderr)
	}
}

// AuthCheck reports on a login that is there, is missing or, if nil, is unknown.
func (a Agent) AuthCheck(signedIn *bool, detail string) doctor.Check {
	check := doctor.Check{Name: "Authentication", Status: doctor.OK, Detail: detail}
	if signedIn == nil {
		check.Status, check.Reason, check.Detail = doctor.Unknown, doctor.AuthUnknown, a.Name+" did not say whether it is signed in."
	} else if !*signedIn {
		check.Status, check.Reason, check.Detail, check.Fix = doctor.Fail, doctor.AuthMissing, "Not signed in.", a.SignIn
	}
	return check
}
