package saved

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/sandbox"
)

// These take the three steps of an http agent one by one, for whoever writes one.

// RenderRequest returns the body that a config would send for a prompt.
func (t Transforms) RenderRequest(ctx context.Context, config runtimes.Config, prompt string) (json.RawMessage, error) {
	template, _ := json.Marshal(config["request_template"]) // It came from JSON.
	variables, _ := json.Marshal(map[string]any{"prompt_xml": prompt, "runtime_config": config})
	result, err := t.sandbox.Render(ctx, template, t.store.Known().Redactor().JSON(variables), sandbox.Limits{})
	return result.Value, err
}

// ExtractNames returns what a config's extractor or transform makes of a response.
func (t Transforms) ExtractNames(ctx context.Context, config runtimes.Config, response string) (json.RawMessage, error) {
	var c struct {
		Extractor map[string]string `json:"response_extractor"`
		Transform string            `json:"response_transform"`
	}
	doc, err := typedJSON("the response", response)
	if err := errors.Join(err, config.Decode(&c)); err != nil {
		return nil, err
	}
	if c.Transform == "" {
		result, err := t.sandbox.Extract(ctx, c.Extractor, doc, sandbox.Limits{})
		return result.Value, err
	}
	code, err := t.Find(ctx, c.Transform)
	if err != nil {
		return nil, err
	}
	configDoc, _ := json.Marshal(config)
	result, err := t.sandbox.Transform(ctx, code, doc, t.store.Known().Redactor().JSON(configDoc), sandbox.Limits{})
	return result.Value, err
}
