package apicall

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

// sent runs a trial that must succeed, and returns its one request.
func sent(t *testing.T, d dialect, config runtimes.Config, change func(*trial)) received {
	const answer = `{"why":"","answer":"ok"}`
	s := serve(t, stream(d.say(answer)))
	c := d.trial(s.URL, config)
	if change != nil {
		change(&c)
	}
	result, _ := c.run(t)
	require.Equal(t, answer, result.Output, result.Errors)
	require.Len(t, s.requests(), 1)
	return s.requests()[0]
}

func TestThePlainestRequest(t *testing.T) {
	const chat = `{"model":"gpt-5","stream":true,"stream_options":{"include_usage":true},"messages":[{"role":"user","content":"hi"}]}`
	eachDialect(t, func(t *testing.T, d dialect) {
		got := sent(t, d, runtimes.Config{"prompt_cache": false, "enable_thinking": false}, nil)
		require.Equal(t, d.path, got.uri)
		require.Equal(t, d.keyValue, got.header.Get(d.keyHeader))
		require.JSONEq(t, map[string]string{
			"anthropic": `{"model":"claude-sonnet-4-5","max_tokens":4096,"stream":true,"messages":[{"role":"user","content":[{"type":"text","text":"hi"}]}]}`,
			"openai": `{"model":"gpt-5","stream":true,"store":false,"max_output_tokens":64000,"reasoning":{"summary":"auto"},
				"input":[{"role":"user","content":[{"type":"input_text","text":"hi"}]}]}`,
			"openai-compat": chat,
			"gemini":        `{"contents":[{"role":"user","parts":[{"text":"hi"}]}],"generationConfig":{"maxOutputTokens":64000}}`,
		}[d.id], got.body)
	})
}

func TestARequestWithEverything(t *testing.T) {
	const schema = `{"type":"object","properties":{"why":{"type":"string"},"answer":{"type":"string"}},
		"required":["why","answer"],"additionalProperties":false}`
	const chat = `{"model":"other","stream":true,"stream_options":{"include_usage":true},"temperature":0,"reasoning_effort":"high",
		"response_format":{"type":"json_schema","json_schema":{"name":"answer","schema":` + schema + `}},
		"messages":[{"role":"system","content":"A\n\nB"},{"role":"user","content":"one\n\ntwo"},{"role":"assistant","content":"three"},
		{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:image/png;base64,iVBORw0KGgo="}},{"type":"text","text":"[tool]\nfour\n\nhi"}]}],`
	eachDialect(t, func(t *testing.T, d dialect) {
		own := d.id == "anthropic"
		config := runtimes.Config{"max_tokens": 64000, "temperature": 0, "system_prompt": "A", "effort": "low", "prompt_cache": own, "enable_thinking": own}
		got := sent(t, d, config, func(c *trial) {
			c.Effort, c.SystemPrompt, c.Schema = "high", "B", json.RawMessage(schema)
			c.input = runtimes.Input{Model: "other", Images: []runtimes.Image{{Data: []byte("\x89PNG\r\n\x1a\n")}}}
			c.History = []runtimes.Message{
				{Role: "user", Text: "one"}, {Role: "assistant", Text: " "}, {Role: "user", Text: "two"},
				{Role: "reasoning", Text: "hmm"}, {Role: "assistant", Text: "three"}, {Role: "tool", Text: "four"},
			}
		})
		require.Equal(t, strings.ReplaceAll(d.path, d.model, "other"), got.uri)
		require.JSONEq(t, map[string]string{
			"anthropic": `{"model":"other","max_tokens":64000,"stream":true,"temperature":0,"cache_control":{"type":"ephemeral"},
				"system":[{"type":"text","text":"A\n\nB","cache_control":{"type":"ephemeral"}}],"thinking":{"type":"adaptive","display":"summarized"},
				"output_config":{"effort":"high","format":{"type":"json_schema","schema":` + schema + `}},
				"messages":[{"role":"user","content":[{"type":"text","text":"one\n\ntwo"}]},{"role":"assistant","content":[{"type":"text","text":"three"}]},
				{"role":"user","content":[{"type":"image","source":{"type":"base64","media_type":"image/png","data":"iVBORw0KGgo="}},{"type":"text","text":"[tool]\nfour\n\nhi"}]}]}`,
			"openai": `{"model":"other","stream":true,"store":false,"max_output_tokens":64000,"temperature":0,"instructions":"A\n\nB",
				"reasoning":{"effort":"high","summary":"auto"},
				"text":{"format":{"type":"json_schema","name":"answer","strict":true,"schema":` + schema + `}},
				"input":[{"role":"user","content":[{"type":"input_text","text":"one\n\ntwo"}]},{"role":"assistant","content":"three"},
				{"role":"user","content":[{"type":"input_image","detail":"auto","image_url":"data:image/png;base64,iVBORw0KGgo="},
				{"type":"input_text","text":"[tool]\nfour\n\nhi"}]}]}`,
			"openai-compat": chat + `"max_tokens":64000}`,
			"gemini": `{"systemInstruction":{"role":"user","parts":[{"text":"A\n\nB"}]},
				"generationConfig":{"maxOutputTokens":64000,"temperature":0,"responseMimeType":"application/json","responseJsonSchema":` + schema + `,
				"thinkingConfig":{"includeThoughts":true,"thinkingLevel":"HIGH"}},
				"contents":[{"role":"user","parts":[{"text":"one\n\ntwo"}]},{"role":"model","parts":[{"text":"three"}]},
				{"role":"user","parts":[{"inlineData":{"mimeType":"image/png","data":"iVBORw0KGgo="}},{"text":"[tool]\nfour\n\nhi"}]}]}`,
		}[d.id], got.body)
	})
}

func TestAnthropicGetsItsOlderVersionOnlyForATemperature(t *testing.T) {
	require.Equal(t, []string{"2023-06-01"}, sent(t, anthropicDialect, runtimes.Config{"temperature": 0.5}, nil).header.Values("Anthropic-Version"))
	require.Greater(t, sent(t, anthropicDialect, nil, nil).header.Get("Anthropic-Version"), "2023-06-01")
}

func TestGeminisThinkingBudget(t *testing.T) {
	for budget, want := range map[int]string{0: `{"thinkingBudget":0}`, -1: `{"includeThoughts":true,"thinkingBudget":-1}`} {
		require.Contains(t, sent(t, geminiDialect, runtimes.Config{"thinking_budget": budget}, nil).body, `"thinkingConfig":`+want)
	}
}

func TestTheBaseURLMayEndInTheVersion(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		version := map[string]string{"anthropic": "/v1", "gemini": "/v1beta"}[d.id]
		got := sent(t, d, nil, func(c *trial) { c.Config["base_url"] = fmt.Sprint(c.Config["base_url"], "/gateway", version, "/") })
		require.Equal(t, "/gateway"+d.path, got.uri)
	})
}

func TestTheSDKsTakeNothingFromTheEnvironment(t *testing.T) {
	elsewhere := serve(t, stream(""))
	for _, name := range []string{"ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL"} {
		t.Setenv(name, elsewhere.URL)
	}
	for _, name := range []string{
		"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE", "OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID",
		"GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_GENAI_API_VERSION",
	} {
		t.Setenv(name, "ambient")
	}
	t.Setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Extra: ambient")
	t.Setenv("OPENAI_CUSTOM_HEADERS", "X-Extra: ambient")
	t.Setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
	eachDialect(t, func(t *testing.T, d dialect) {
		named, keyless := sent(t, d, nil, nil), sent(t, d, runtimes.Config{"api_key_env": nil}, nil)
		require.Equal(t, []string{d.keyValue}, named.header.Values(d.keyHeader))
		require.Empty(t, keyless.header.Values(d.keyHeader))
		require.NotContains(t, fmt.Sprint(named, keyless), "ambient")
	})
	require.Empty(t, elsewhere.requests())
}
