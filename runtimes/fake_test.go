package runtimes_test

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	. "github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fake is a runtime whose turn is a function.
type fake struct {
	can  Capabilities
	turn func(context.Context, *Turn) error
}

func (fake) Describe() Descriptor {
	return Descriptor{ID: "fake", Name: "Fake", Aliases: []string{"phoney"}, ConfigSchema: []byte(`{
		"type": "object", "additionalProperties": false,
		"properties": {"model_id": {"type": "string"}, "args": {"type": "array", "items": {"type": "string"}}, "env": {"type": "object"}}
	}`)}
}

func (f fake) Capabilities(context.Context, Setup) Capabilities { return f.can }

func (f fake) Turn(ctx context.Context, turn *Turn) (Outcome, error) {
	return Outcome{}, f.turn(ctx, turn)
}

const secret = "planted-secret-value"

func (f fake) registry(t *testing.T) *Registry {
	registry, err := NewRegistry(Host{Environ: func() []string {
		return []string{"A=host", "B=host", "C=host", "D=host", "PADDOCK_TOKEN=token", "MY_API_KEY=" + secret}
	}}, f)
	require.NoError(t, err)
	return registry
}

func (f fake) open(t *testing.T, opts Options) *Session {
	session, err := f.registry(t).Open(t.Context(), "fake", opts)
	require.NoError(t, err)
	t.Cleanup(session.Close)
	return session
}

func start(t *testing.T, session *Session, prompt string) *Run {
	run, err := session.Run(t.Context(), Input{Text: prompt})
	require.NoError(t, err)
	return run
}

func collect(t *testing.T, run *Run) []Event {
	events := slices.Collect(run.Events())
	require.NoError(t, runtimetest.CheckEvents(events))
	return events
}

func types(events []Event) (names []string) {
	for _, event := range events {
		names = append(names, event.Type())
	}
	return names
}

// emitting returns a runtime that emits the bodies and ends.
func emitting(bodies ...Body) fake {
	return fake{turn: func(_ context.Context, turn *Turn) error {
		for _, body := range bodies {
			turn.Emit(body)
		}
		return nil
	}}
}
