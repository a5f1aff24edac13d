// Package apicall sends a conversation straight to a model API: Anthropic's,
// OpenAI's, Gemini's, or one that is compatible with OpenAI's. Its only tools are
// those that the session is given.
package apicall

import (
	"context"
	"errors"
	"slices"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/cost"
)

// New returns the runtime "api-call".
func New() runtimes.Runtime { return adapter{} }

type adapter struct{}

var _ interface {
	runtimes.Validator
	runtimes.SecretSender
	doctor.Checker
} = adapter{}

func (adapter) Describe() runtimes.Descriptor {
	return runtimes.Descriptor{
		ID: "api-call", Name: "Model API", Aliases: []string{}, ConfigSchema: []byte(configSchema()),
	}
}

func (adapter) Capabilities(_ context.Context, setup runtimes.Setup) runtimes.Capabilities {
	c, _ := configOf(setup.Config)
	can := runtimes.Capabilities{
		Streaming: true, ModelSelection: true, Images: true, HistorySeed: true,
		FileMentions: true, SystemPrompt: true,
		MaxTokens: true, StructuredOutput: true, CostBudget: true, CallsTools: true,
	}
	if c.ThinkingBudget == nil {
		can.Reasoning, can.Efforts = true, slices.Clone(c.service.efforts)
	}
	return can
}

// SecretUses names no secret for a config that can't be used, so that its own
// fault is the one reported.
func (adapter) SecretUses(raw runtimes.Config) []runtimes.SecretUse {
	c, err := configOf(raw)
	if err != nil || !c.chosen || len(c.keyNames) == 0 {
		return nil
	}
	customary := c.atHome() && slices.Contains(c.service.keyNames, c.keyNames[0])
	return []runtimes.SecretUse{{Names: c.keyNames, URL: c.BaseURL, Customary: customary}}
}

func (adapter) Validate(request runtimes.Request) error {
	c, err := configOf(request.Config)
	if err != nil {
		return err
	}
	if c.model(request) == "" {
		return errors.New("runtime_config.model_id is required")
	}
	if err := cost.RequirePrice(request, c.service.prices, c.model(request)); err != nil {
		return err
	}
	return agentcli.RequirePrompt(request)
}
