package saved

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/runtimes/configinfo"
	"github.com/paddock-app/paddock/sandbox"
)

// These try the steps of a [configinfo.Previewer] one by one, for whoever writes its config.

func (a Agents) previewer(d Definition) (configinfo.Previewer, error) {
	runtime, err := a.registry.Lookup(d.RuntimeID)
	if err != nil {
		return nil, err
	}
	previewer, ok := runtime.(configinfo.Previewer)
	if !ok {
		return nil, problem.Invalidf("%s has no request to preview", d.RuntimeID)
	}
	return previewer, nil
}

func (a Agents) steps(d Definition, prompt string) (configinfo.Steps, error) {
	previewer, err := a.previewer(d)
	if err != nil {
		return configinfo.Steps{}, err
	}
	return previewer.Steps(d.RuntimeConfig, prompt)
}

// RenderRequest returns the body that a definition would send for a prompt, or nil if it has no template yet.
func (a Agents) RenderRequest(ctx context.Context, d Definition, prompt string) (json.RawMessage, error) {
	steps, err := a.steps(d, prompt)
	if err != nil || steps.Template == nil {
		return nil, err
	}
	variables := a.store.Known().Redactor().JSON(steps.Variables)
	result, err := a.transforms.sandbox.Render(ctx, steps.Template, variables, sandbox.Limits{})
	return result.Value, err
}

// WithWholeResponse returns the definition changed so that its answer is the whole response.
func (a Agents) WithWholeResponse(d Definition) (Definition, error) {
	previewer, err := a.previewer(d)
	if err != nil {
		return Definition{}, err
	}
	d.RuntimeConfig = previewer.WholeResponse(d.RuntimeConfig)
	d.OutputTransform = ""
	return d, nil
}

// ExtractNames returns what a definition's extractor or transform makes of a response.
func (a Agents) ExtractNames(ctx context.Context, d Definition, response string) (json.RawMessage, error) {
	doc, responseErr := typedJSON("the response", response)
	steps, stepsErr := a.steps(d, "")
	if err := errors.Join(responseErr, stepsErr); err != nil {
		return nil, err
	}
	if steps.Transform == "" {
		result, err := a.transforms.sandbox.Extract(ctx, steps.Extractor, doc, sandbox.Limits{})
		return result.Value, err
	}
	code, err := a.transforms.Find(ctx, steps.Transform)
	if err != nil {
		return nil, err
	}
	config, _ := json.Marshal(d.RuntimeConfig) // It came from JSON.
	config = a.store.Known().Redactor().JSON(config)
	result, err := a.transforms.sandbox.Transform(ctx, code, doc, config, sandbox.Limits{})
	return result.Value, err
}
