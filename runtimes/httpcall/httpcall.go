// Package httpcall sends a prompt to any JSON service. Its templates and paths are
// evaluated in the sandbox alone, and its secrets stay outside.
package httpcall

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/auth"
	"github.com/paddock-app/paddock/runtimes/internal/delta"
	"github.com/paddock-app/paddock/runtimes/internal/sandboxcheck"
	"github.com/paddock-app/paddock/runtimes/internal/schema"
)

// New returns the runtime "http".
func New() runtimes.Runtime { return adapter{} }

type adapter struct{}

var _ interface {
	runtimes.Validator
	runtimes.SecretSender
	runtimes.TransformUser
	doctor.Checker
} = adapter{}

func (adapter) Describe() runtimes.Descriptor {
	return runtimes.Descriptor{
		ID: "http", Name: "HTTP service", Aliases: []string{}, ConfigSchema: schema.Open[config](),
	}
}

func (adapter) Capabilities(context.Context, runtimes.Setup) runtimes.Capabilities {
	return runtimes.Capabilities{CostBudget: true}
}

func (adapter) TransformKeys() []string { return []string{"response_transform"} }

func (adapter) SecretUses(raw runtimes.Config) (uses []runtimes.SecretUse) {
	c := configOf(raw)
	if c.Auth.Check(authTypes...) != nil {
		return nil
	}
	for _, name := range c.Auth.SecretNames() {
		for _, address := range auth.Destinations(c.URL, c.Headers) {
			uses = append(uses, runtimes.SecretUse{Names: []string{name}, URL: address})
		}
	}
	return uses
}

func (adapter) Validate(request runtimes.Request) error {
	if err := configOf(request.Config).check(); err != nil {
		return fmt.Errorf("runtime_config.%w", err)
	}
	return nil
}

func (adapter) Check(ctx context.Context, setup runtimes.Setup) doctor.Report {
	return sandboxcheck.Report(ctx, setup)
}

func (adapter) Turn(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	c := configOf(turn.Config)
	turn.Emit(runtimes.SessionStarted{})
	variables, err := json.Marshal(map[string]any{"prompt_xml": turn.Input.Text, "runtime_config": turn.Config})
	if err != nil {
		return runtimes.Outcome{}, err
	}
	body, err := turn.Sandbox.Render(ctx, turn.Conceal(c.Template), turn.Conceal(variables), c.Limits.Sandbox())
	if err != nil {
		return runtimes.Outcome{}, fmt.Errorf("request_template: %w", err)
	}
	response, status, err := c.send(ctx, turn, body.Value)
	outcome := runtimes.Outcome{Structured: map[string]any{}}
	if status != 0 {
		outcome.Structured["status_code"] = status
	}
	if err != nil {
		return outcome, err
	}
	extracted, err := c.extract(ctx, turn, response)
	if err != nil {
		return outcome, err
	}
	outcome.Structured["extracted"] = extracted
	turn.Emit(runtimes.TextDelta{Text: asText(extracted["output"]), PartID: "output"})
	delta.ReportUsage(turn, extracted)
	return outcome, nil
}
