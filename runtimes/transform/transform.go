// Package transform runs the user's JavaScript or WASI program in the sandbox.
package transform

import (
	"context"
	"errors"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/delta"
	"github.com/paddock-app/paddock/runtimes/internal/sandboxcheck"
	"github.com/paddock-app/paddock/runtimes/internal/schema"
)

// New returns the runtime "transform".
func New() runtimes.Runtime { return adapter{} }

type adapter struct{}

var _ interface {
	runtimes.Validator
	runtimes.TransformUser
	doctor.Checker
} = adapter{}

type config struct {
	Transform string `json:"transform" jsonschema:"A saved transform, or a .js or .wasm file."`
	delta.Switches
	Limits delta.Limits `json:"sandbox_limits,omitzero" jsonschema:"Other limits than the default ones: time_ms, memory_mib, output_mib."`
}

func configOf(raw runtimes.Config) (c config) {
	_ = raw.Decode(&c) // A run's config has passed the schema.
	return c
}

func (adapter) Describe() runtimes.Descriptor {
	return runtimes.Descriptor{
		ID: "transform", Name: "Transform", Aliases: []string{}, ConfigSchema: schema.Open[config](),
	}
}

func (adapter) Capabilities(context.Context, runtimes.Setup) runtimes.Capabilities {
	return runtimes.Capabilities{CostBudget: true}
}

func (adapter) TransformKeys() []string { return []string{"transform"} }

func (adapter) Validate(request runtimes.Request) error {
	if configOf(request.Config).Transform == "" {
		return errors.New("runtime_config.transform is empty")
	}
	return nil
}

func (adapter) Turn(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	c := configOf(turn.Config)
	state, err := c.State(turn.Request)
	if err != nil {
		return runtimes.Outcome{}, err
	}
	turn.Emit(runtimes.SessionStarted{})
	returned, err := turn.Transform(ctx, c.Transform, state, c.Limits.Sandbox())
	if err != nil {
		return runtimes.Outcome{}, err
	}
	return delta.Report(turn, c.Transform, returned)
}

func (adapter) Check(ctx context.Context, setup runtimes.Setup) doctor.Report {
	return sandboxcheck.Report(ctx, setup)
}
