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
type Tester struct {
	registry *runtimes.Registry
	agents   saved.Agents
}

// NewTester takes a registry that has no journal.
func NewTester(registry *runtimes.Registry, agents saved.Agents) Tester {
	return Tester{registry: registry, agents: agents}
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
	opts, err := t.agents.TestOptions(ctx, d)
	if err != nil {
		return "", err
	}
	opts.Dir = dir
	opts.Timeout = time.Minute
	session, err := t.registry.Open(ctx, d.RuntimeID, opts)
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
		err = &runtimes.Error{Code: result.Error.Code, Message: strings.TrimSpace(result.Error.Message + " " + result.Error.Fix)}
	}
	return result.Output, err
}

// FetchResponse sends that request, and returns the whole response. Like Try, it
// agrees to the definition's hosts for this run.
func (t Tester) FetchResponse(ctx context.Context, d saved.Definition, prompt string) (json.RawMessage, error) {
	d, err := t.agents.WithWholeResponse(d)
	if err != nil {
		return nil, err
	}
	result, err := t.try(ctx, d, prompt)
	if err != nil {
		return nil, err
	} else if !json.Valid([]byte(result)) {
		return json.Marshal(result) // The response is one string.
	}
	return json.RawMessage(result), nil
}
