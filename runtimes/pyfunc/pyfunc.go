// Package pyfunc calls a Python function in the user's own interpreter, with the
// user's own permissions.
package pyfunc

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/capture"
	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/delta"
	"github.com/paddock-app/paddock/runtimes/internal/schema"
)

// New returns the runtime "python-func".
func New() runtimes.Runtime { return adapter{} }

type adapter struct{}

var _ interface {
	runtimes.Validator
	doctor.Checker
} = adapter{}

type config struct {
	Callable string `json:"callable_path" jsonschema:"The function, as package.module:function. It runs with your permissions, outside the sandbox."`
	Python   string `json:"python,omitempty" jsonschema:"The interpreter. By default, that of the project's virtual environment, or the one on PATH."`
	delta.Switches
	Env runtimes.Env `json:"env,omitempty" jsonschema:"Environment variables. Null unsets one."`
}

func configOf(setup runtimes.Setup) (c config) {
	_ = setup.Config.Decode(&c) // A run's config has passed the schema.
	c.Callable = strings.TrimSpace(c.Callable)
	return c
}

func (adapter) Describe() runtimes.Descriptor {
	return runtimes.Descriptor{
		ID: "python-func", Name: "Python function", Aliases: []string{}, ConfigSchema: schema.Open[config](),
	}
}

func (adapter) Capabilities(context.Context, runtimes.Setup) runtimes.Capabilities {
	return runtimes.Capabilities{Workspace: true, CostBudget: true}
}

var callable = lazyregexp.New(`^[^\s:./\\]+(\.[^\s:./\\]+)*:[^\s:()]+$`)

func (adapter) Validate(request runtimes.Request) error {
	if !callable().MatchString(configOf(request.Setup).Callable) {
		return errors.New("runtime_config.callable_path: expected package.module:function")
	}
	return nil
}

//go:embed runner.py
var runner string

const (
	maxReply = 32 << 20
	// linger is the time that Python has after its reply, to run what is set for its exit.
	linger = 2 * time.Second
)

func (adapter) Turn(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	c := configOf(turn.Setup)
	state, stateErr := c.State(turn.Request)
	request, err := json.Marshal(map[string]any{"path": c.Callable, "state": state, "config": turn.Config})
	if err := errors.Join(stateErr, err); err != nil {
		return runtimes.Outcome{}, err
	}
	python, _, err := findPython(turn.Setup)
	if err != nil {
		return runtimes.Outcome{}, &runtimes.Error{
			Code: runtimes.CodeProcessError, Message: err.Error() + ".", Fix: choosePython,
		}
	}
	// With -B it writes nothing to the project, and so finds no stale copy of an edit.
	spec := python.Spec(turn.Dir, turn.Environ, "-B", "-u", "-c", runner)
	printed := capture.New(capture.Limit)
	spec.Stderr = printed
	process, err := proc.Start(ctx, spec)
	if err != nil {
		return runtimes.Outcome{}, &runtimes.Error{
			Code: runtimes.CodeProcessError, Message: fmt.Sprintf("Python did not start: %v.", err), Fix: choosePython,
		}
	}
	turn.Emit(runtimes.SessionStarted{})
	returned, err := exchange(process, request)
	if said := strings.TrimSpace(printed.String()); said != "" {
		turn.Emit(runtimes.Notice{Code: runtimes.NoticeLog, Message: said})
	}
	if err != nil {
		return runtimes.Outcome{}, err
	}
	return delta.Report(turn, c.Callable, returned)
}

// exchange returns once the process is gone.
func exchange(process *proc.Process, request []byte) (json.RawMessage, error) {
	go func() {
		_, _ = process.Stdin.Write(request) // This ends with Python at the latest.
		_ = process.Stdin.Close()
	}()
	var reply struct {
		Returned json.RawMessage
		Error    string
	}
	limited := &io.LimitedReader{R: process.Stdout, N: maxReply}
	err := json.NewDecoder(limited).Decode(&reply)
	defer time.AfterFunc(linger, process.Stop).Stop() // A thread may hold it up for good.
	switch exit := process.Wait(); {
	case err != nil && limited.N == 0:
		return nil, fmt.Errorf("the function returned more than the limit of %d MiB", maxReply>>20)
	case err != nil && exit.Signal != "":
		message := "Python was ended by " + exit.Signal + " before the function returned."
		return nil, &runtimes.Error{Code: runtimes.CodeProcessError, Message: message}
	case err != nil:
		message := fmt.Sprintf("Python exited with status %d before the function returned.", exit.Code)
		return nil, &runtimes.Error{Code: runtimes.CodeProcessError, Message: message}
	case reply.Returned == nil:
		return nil, errors.New(reply.Error)
	}
	return reply.Returned, nil
}
