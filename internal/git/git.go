// Package git is the one package that runs the git program.
//
// By default a command runs no program that its folder configures, and reaches no
// remote. [Git.AsUser] lifts that, for what the user would otherwise type: commit, merge
// and push. Neither way ever prompts.
package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/capture"
	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/internal/proc"
)

// ErrMissing is the error of [Find].
var ErrMissing = errors.New("git was not found on PATH; install it from https://git-scm.com")

// Git is the program, and where and how to run it. Its methods return changed copies.
type Git struct {
	program locate.Program
	environ []string
	extra   []string
	dir     string
	asUser  bool
}

// Find looks for git on the PATH of environ, which is also what its commands get.
func Find(environ []string) (Git, error) {
	program, err := locate.Find("git", environ)
	if err != nil {
		return Git{}, ErrMissing
	}
	return Git{program: program, environ: withoutRepository(environ)}, nil
}

// In runs commands in a folder.
func (g Git) In(dir string) Git {
	g.dir = dir
	return g
}

// AsUser runs commands with the repository's hooks, filters, signing and remotes.
func (g Git) AsUser() Git {
	g.asUser = true
	return g
}

// WithEnv adds variables, as NAME=value. They win over all others.
func (g Git) WithEnv(variables ...string) Git {
	g.extra = slices.Concat(g.extra, variables)
	return g
}

// An Error is a command that ran and failed.
type Error struct {
	// Command is git's subcommand, such as "merge".
	Command string
	// Code is the exit status, or -1 after a signal.
	Code int
	// Message is what it wrote to standard error.
	Message string
}

func (e *Error) Error() string {
	if e.Message == "" {
		return fmt.Sprintf("git %s exited with status %d", e.Command, e.Code)
	}
	return fmt.Sprintf("git %s: %s", e.Command, e.Message)
}

// ExitCode returns 0 for nil, the status of an [*Error], and -1 for any other error.
func ExitCode(err error) int {
	if err == nil {
		return 0
	}
	if failed, ok := errors.AsType[*Error](err); ok {
		return failed.Code
	}
	return -1
}

// Run returns a command's whole output, also if it fails.
func (g Git) Run(ctx context.Context, args ...string) (string, error) {
	return g.Feed(ctx, "", args...)
}

// Line is Run without the final line break.
func (g Git) Line(ctx context.Context, args ...string) (string, error) {
	out, err := g.Run(ctx, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// List is Run for a command that was given -z.
func (g Git) List(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.Run(ctx, args...)
	if out == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), err
}

// Feed is Run with standard input.
func (g Git) Feed(ctx context.Context, input string, args ...string) (string, error) {
	var out strings.Builder
	err := g.Stream(ctx, input, func(output io.Reader) error {
		_, err := io.Copy(&out, output)
		return err
	}, args...)
	return out.String(), err
}

// Stream is Feed for output that is too large to hold. If read fails, the command is ended.
func (g Git) Stream(ctx context.Context, input string, read func(io.Reader) error, args ...string) error {
	env, args, err := g.prepare(ctx, args)
	if err != nil {
		return err
	}
	stderr := capture.New(capture.Limit)
	spec := g.program.Spec(g.dir, env, args...)
	spec.Stderr = stderr
	// A scope of its own keeps it out of a run's. What a hook leaves running is the user's.
	scope := &proc.Scope{Keep: g.asUser}
	running, stop := context.WithCancel(scope.Context(ctx))
	defer stop()
	process, err := proc.Start(running, spec)
	if err != nil {
		return fmt.Errorf("start git: %w", err)
	}
	go func() {
		_, _ = io.WriteString(process.Stdin, input) // A command that stops reading says why.
		_ = process.Stdin.Close()
	}()
	readErr := read(process.Stdout)
	if readErr != nil {
		stop()
	}
	exit := process.Wait()
	switch {
	case exit.Success():
		return readErr
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case readErr != nil && stderr.String() == "":
		return readErr
	}
	command, _ := subcommand(args)
	message := strings.TrimPrefix(strings.TrimSpace(stderr.String()), "fatal: ")
	return &Error{Command: command, Code: exit.Code, Message: message}
}
