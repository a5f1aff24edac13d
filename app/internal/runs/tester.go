package runs

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"time"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A Tester runs a definition once, and records nothing.
type Tester struct{ launcher Launcher }

// Tester takes a registry that has no journal.
func (l Launcher) Tester(registry *runtimes.Registry) Tester {
	l.registry = registry
	return Tester{launcher: l}
}

// Try runs a definition once, in an empty folder and with nothing allowed, and
// returns its answer. Show its Review first: trying agrees to the hosts there, for this run.
func (t Tester) Try(ctx context.Context, d saved.Definition) (string, error) {
	return t.try(ctx, d, saved.TestPrompt)
}

func (t Tester) try(ctx context.Context, d saved.Definition, prompt string) (string, error) {
	dir, err := transcript.Scratch()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	plan, err := t.plan(ctx, d, dir)
	if err != nil {
		return "", err
	}
	session, err := t.launcher.registry.Open(ctx, plan.RuntimeID, plan.Options)
	if err != nil {
		return "", err
	}
	defer session.Close()
	run, err := session.Run(ctx, runtimes.Input{Text: prompt})
	if err != nil {
		return "", err
	}
	result := run.Wait()
	if result.Error != nil {
		message := strings.TrimSpace(result.Error.Message + " " + result.Error.Fix)
		err = &runtimes.Error{Code: result.Error.Code, Message: message}
	}
	return result.Output, err
}

// plan is that of any run, but for what the user allows by default.
func (t Tester) plan(ctx context.Context, d saved.Definition, dir string) (Plan, error) {
	d, opts, err := t.launcher.agents.ForTest(ctx, d)
	if err != nil {
		return Plan{}, err
	}
	unsaved, err := t.launcher.withRuntime(target{Definition: d})
	if err != nil {
		return Plan{}, err
	}
	opts.Dir = dir
	opts.Timeout = time.Minute
	plan, err := t.launcher.prepare(ctx, unsaved, Spec{Options: opts})
	plan.Options.PermissionMode = opts.PermissionMode
	plan.Options.ProjectRules = nil
	return plan, err
}

// FetchResponse sends that request, and returns the whole response. Like Try, it
// agrees to the definition's hosts for this run.
func (t Tester) FetchResponse(ctx context.Context, d saved.Definition, prompt string) (json.RawMessage, error) {
	d, err := t.launcher.agents.WithWholeResponse(d)
	if err != nil {
		return nil, err
	}
	result, err := t.try(ctx, d, prompt)
	if err != nil {
		return nil, err
	}
	if !json.Valid([]byte(result)) {
		return json.Marshal(result) // The response is one string.
	}
	return json.RawMessage(result), nil
}
