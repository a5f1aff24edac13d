package apicall

import (
	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
	"github.com/paddock-app/paddock/runtimes/apicall/internal/sdks"
	"github.com/paddock-app/paddock/runtimes/internal/strict"
)

// A service is one value of the config's "provider".
type service struct {
	id      string
	baseURL string
	// keyNames are the customary names of its key, in order.
	keyNames []string
	prices   prices.Provider
	efforts  []string
	// ownKeys are the config keys that no other service takes.
	ownKeys        []string
	maxTemperature float64
	// dialect is nil where a schema goes as it was written.
	dialect *strict.Dialect
	// reasoningMaxTokens is 0 where only the server knows how much its model can write.
	reasoningMaxTokens int32
}

func (s service) api() provider.API { return sdks.API(s.id) }

var allEfforts = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// services has the default first.
var services = []service{
	{
		id: "anthropic", baseURL: "https://api.anthropic.com",
		keyNames: []string{"ANTHROPIC_API_KEY"},
		prices:   prices.Anthropic, efforts: []string{"low", "medium", "high", "xhigh", "max"},
		ownKeys: []string{"prompt_cache", "enable_thinking"}, maxTemperature: 1,
		dialect: &strict.Anthropic, reasoningMaxTokens: reasoningMaxTokens,
	},
	{
		id: "openai", baseURL: "https://api.openai.com/v1",
		keyNames: []string{"OPENAI_API_KEY"},
		prices:   prices.OpenAI, efforts: allEfforts, maxTemperature: 2,
		dialect: &strict.OpenAI, reasoningMaxTokens: reasoningMaxTokens,
	},
	{id: "openai-compat", prices: prices.Other, efforts: allEfforts, maxTemperature: 2},
	{
		id: "gemini", baseURL: "https://generativelanguage.googleapis.com",
		keyNames: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"},
		prices:   prices.Google, efforts: []string{"minimal", "low", "medium", "high", "xhigh"},
		ownKeys: []string{"thinking_budget"}, maxTemperature: 2, reasoningMaxTokens: reasoningMaxTokens,
	},
}

func serviceIDs() (ids []string) {
	for _, s := range services {
		ids = append(ids, s.id)
	}
	return ids
}
