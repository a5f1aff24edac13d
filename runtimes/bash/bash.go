// Package bash runs a shell command, with the user's own permissions.
package bash

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/paddock-app/paddock/internal/capture"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/schema"
)

// New returns the runtime "bash".
func New() runtimes.Runtime { return adapter{} }

type adapter struct{}

var _ interface {
	runtimes.Validator
	doctor.Checker
} = adapter{}

type config struct {
	Command string       `json:"command,omitempty" jsonschema:"The command. By default, the prompt's first <command> element, or the prompt itself."`
	Shell   string       `json:"shell,omitempty" jsonschema:"The shell, such as zsh, pwsh, powershell or cmd. By default, PADDOCK_BASH_SHELL, DAP_BASH_SHELL or bash."`
	Env     runtimes.Env `json:"env,omitempty" jsonschema:"Environment variables. Null unsets one."`
}

func configOf(setup runtimes.Setup) (c config) {
	_ = setup.Config.Decode(&c) // A run's config has passed the schema.
	return c
}

func (adapter) Describe() runtimes.Descriptor {
	return runtimes.Descriptor{ID: "bash", Name: "Shell", Aliases: []string{}, ConfigSchema: schema.Of[config]()}
}

func (adapter) Capabilities(context.Context, runtimes.Setup) runtimes.Capabilities {
	return runtimes.Capabilities{Streaming: true, Workspace: true}
}

// RunsPrompt marks the prompt as code, to which a host must add no other text.
func (adapter) RunsPrompt() {}

func (adapter) Validate(request runtimes.Request) error {
	_, err := commandOf(request)
	return err
}

func (adapter) Turn(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	command, err := commandOf(turn.Request)
	if err != nil {
		return runtimes.Outcome{}, err
	}
	shell, err := findShell(turn.Setup)
	if err != nil {
		return runtimes.Outcome{}, &runtimes.Error{
			Code: runtimes.CodeProcessError, Message: err.Error() + ".", Fix: chooseShell(),
		}
	}
	stderr := capture.New(capture.Limit)
	how, err := invoke(shell.Path, command)
	defer os.RemoveAll(how.file)
	if err != nil {
		return runtimes.Outcome{}, err
	}
	process, err := proc.Start(ctx, proc.Spec{
		Path: shell.Path, Args: how.args, Dir: turn.Dir, Env: proc.Layer(turn.Environ, how.env), Stderr: stderr,
	})
	if err != nil {
		return runtimes.Outcome{}, &runtimes.Error{
			Code:    runtimes.CodeProcessError,
			Message: fmt.Sprintf("The shell did not start: %v.", err),
			Fix:     chooseShell(),
		}
	}
	turn.Emit(runtimes.SessionStarted{})
	go func() {
		_, _ = io.WriteString(process.Stdin, how.stdin) // This ends with the shell at the latest.
		_ = process.Stdin.Close()
	}()
	streamOutput(process.Stdout, turn.Emit)
	exit := process.Wait()
	return report(turn, exit, stderr)
}

func report(turn *runtimes.Turn, exit proc.Exit, stderr *capture.Buffer) (runtimes.Outcome, error) {
	if stderr.Truncated() {
		turn.Emit(truncated("stderr"))
	}
	text := stderr.String()
	if said := strings.TrimSpace(text); said != "" {
		turn.Emit(runtimes.Notice{Code: "stderr", Message: said})
	}
	outcome := runtimes.Outcome{Signal: exit.Signal}
	if exit.Signal == "" {
		outcome.ExitCode = &exit.Code
	}
	outcome.Structured = map[string]any{"stderr": text, "exit_code": outcome.ExitCode}
	switch {
	case exit.Signal != "":
		message := "The command was ended by " + exit.Signal + "."
		return outcome, &runtimes.Error{Code: runtimes.CodeProcessError, Message: message}
	case exit.Code != 0:
		message := fmt.Sprintf("The command exited with status %d.", exit.Code)
		return outcome, &runtimes.Error{Code: runtimes.CodeNonZeroExit, Message: message}
	default:
		return outcome, nil
	}
}
