package apicall

import (
	"cmp"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
	"github.com/paddock-app/paddock/runtimes/internal/strict"
)

// The limits for a config that sets none. Reasoning counts towards them.
const (
	defaultMaxTokens = 4096
	// reasoningMaxTokens is within the limit of each provider's reasoning models.
	reasoningMaxTokens = 64000
)

// request lets the run's own choices win over the config's.
func (c *config) request(run runtimes.Request, schema strict.Schema) provider.Request {
	request := provider.Request{
		Model: c.model(run), System: join(c.SystemPrompt, run.SystemPrompt), Messages: conversationOf(run),
		MaxTokens: defaultMaxTokens, Temperature: c.Temperature,
		Effort: cmp.Or(run.Effort, c.Effort), Schema: schema.JSON,
		Tools: offered(run), PromptCache: c.PromptCache, Thinking: c.EnableThinking, ThinkingBudget: c.ThinkingBudget,
	}
	if c.MaxTokens != nil {
		request.MaxTokens = *c.MaxTokens
	} else if reasons(request) {
		request.MaxTokens = c.service.reasoningMaxTokens
	}
	return request
}

// answerSchema returns a run's schema in the form that the service takes.
func (c *config) answerSchema(run runtimes.Request) strict.Schema {
	if c.service.dialect == nil {
		return strict.Schema{JSON: run.Schema}
	}
	return strict.Lower(run.Schema, *c.service.dialect)
}

var (
	// reasoningModel matches the families that reason unless they are told not to. One
	// that it misses costs a second request: see [call.needsRoom].
	reasoningModel = lazyregexp.New(`(?i)(^|[/.:])(o\d|gpt-([5-9]|\d\d|oss)|codex|gemini-(2\.5|[3-9]|\w+-latest)|` +
		`claude-(mythos|[a-z]+-[5-9]))|qwen3|qwq|deepseek-(r\d|v[4-9])|magistral|glm-(4\.[5-9]|[5-9])|reason|thinking`)
	plainVariant = lazyregexp.New(`(?i)-chat\b|instruct|coder|image|non-reasoning|gpt-35`)
)

// reasons reports whether a request will be answered with reasoning, as far as is known.
func reasons(request provider.Request) bool {
	switch {
	case request.ThinkingBudget != nil:
		return *request.ThinkingBudget != 0
	case request.Effort != "":
		return request.Effort != "none"
	}
	return request.Thinking || reasoningModel().MatchString(request.Model) && !plainVariant().MatchString(request.Model)
}
