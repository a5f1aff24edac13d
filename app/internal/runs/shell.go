package runs

import (
	"context"
	"errors"
	"slices"

	"github.com/paddock-app/paddock/runtimes"
)

// WithShell lets the launcher run a project's commands. It takes a registry that has no journal.
func (l Launcher) WithShell(unrecorded *runtimes.Registry) Launcher {
	l.unrecorded = unrecorded
	return l
}

// Shell runs a command of the user's as a run in that folder would, with the project's keys and
// variables, and records nothing. An error means that it did not start.
func (l Launcher) Shell(ctx context.Context, opts runtimes.Options, command string) (runtimes.Result, error) {
	var all []runtimes.Runtime
	if l.unrecorded != nil {
		all = l.unrecorded.Runtimes()
	}
	i := slices.IndexFunc(all, runsPrompt)
	if i < 0 {
		return runtimes.Result{}, errors.New("this build has no runtime that runs shell commands")
	}
	id := all[i].Describe().ID
	opts.Config = runtimes.Config{"command": command} // In a prompt, its own text could pass for markup.
	if _, err := l.applyDefaults(ctx, id, &opts); err != nil {
		return runtimes.Result{}, err
	}
	session, err := l.unrecorded.Open(ctx, id, opts)
	if err != nil {
		return runtimes.Result{}, err
	}
	defer session.Close()
	run, err := session.Run(ctx, runtimes.Input{Text: command})
	if err != nil {
		return runtimes.Result{}, err
	}
	return run.Wait(), nil
}

func runsPrompt(runtime runtimes.Runtime) bool {
	_, runs := runtime.(interface{ RunsPrompt() })
	return runs
}
