//go:build !nosdks

package sdks

import (
	"github.com/paddock-app/paddock/runtimes/apicall/internal/anthropic"
	"github.com/paddock-app/paddock/runtimes/apicall/internal/gemini"
	"github.com/paddock-app/paddock/runtimes/apicall/internal/openai"
	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
)

var apis = map[string]provider.API{
	"anthropic":     anthropic.API{},
	"openai":        openai.Responses{},
	"openai-compat": openai.Chat{},
	"gemini":        gemini.API{},
}

// API returns the API of a provider, or nil if there is none of that name.
func API(name string) provider.API { return apis[name] }
