package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

var currentModels = map[string]string{
	"anthropic": "claude-sonnet-5-5", "openai": "gpt-6.1-sol", "openai-compat": "qwen3:8b", "gemini": "gemini-3-pro",
}

// askModel runs api-call against the machine's model, and returns the result.
func askModel(t *testing.T, m *machine.Machine, provider string, args ...string) object {
	config := fmt.Sprintf(`{"provider":%q,"model_id":%q,"base_url":%q,"api_key_env":null}`,
		provider, currentModels[provider], m.Model.URL)
	return result(t, m, append([]string{"api-call", "--config", config}, args...)...)
}

func TestAHardQuestionGetsAnAnswerByDefault(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	for provider := range currentModels {
		require.Subset(t, askModel(t, m, provider, "[[ponder]]"), object{"success": true, "output": "The answer is 42."})
	}
	require.Len(t, m.Model.Requests(), len(currentModels))
}

func TestAnySchemaReachesAStrictProvider(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	for _, c := range []struct{ schema, said, want string }{
		{
			schema: `{"type":"object","required":["n"],"properties":{"n":{"type":"integer","minimum":1},"s":{"maxLength":3,"type":"string"}}}`,
			said:   `{"n":2,"s":null}`, want: `{"n":2}`,
		},
		{schema: `{"type":"array","minItems":2,"items":{"oneOf":[{"const":1},{"type":"null"}]}}`, said: `{"value":[1,1]}`, want: `[1,1]`},
		{schema: `{"additionalProperties":{"$ref":"#"},"type":"object"}`, said: `{"value":"{\"a\":{}}"}`, want: `{"a":{}}`},
		{schema: `{"properties":{"next":{"$ref":"#"},"at":{"type":"string","format":"uri"}}}`, said: `{"at":"a:b"}`, want: `{"at":"a:b"}`},
	} {
		m.Files(t, map[string]string{"schema.json": c.schema})
		for provider, raw := range map[string][2]string{
			"anthropic": {"/v1/messages", `{"output_config":{"format":{"schema":%s}}}`},
			"openai":    {"/responses", `{"text":{"format":{"strict":true,"schema":%s}}}`},
		} {
			refusal, err := http.Post(m.Model.URL+raw[0], "application/json", strings.NewReader(fmt.Sprintf(raw[1], c.schema)))
			require.NoError(t, err)
			require.NoError(t, refusal.Body.Close())
			require.Equal(t, http.StatusBadRequest, refusal.StatusCode, "the schema as written must be refused")

			said := c.said
			if provider == "anthropic" { // It can leave a property out.
				said = strings.Replace(said, `,"s":null`, "", 1)
			}
			got := askModel(t, m, provider, "--schema", m.Home+"/schema.json", "[[say "+said+"]]")
			require.Subset(t, got, object{"success": true, "output": c.want}, provider)
		}
	}
}

func TestACurrentOpenAIModelCallsToolsAndSeesThemInTheNextTurn(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	m.Files(t, map[string]string{
		"dot.png": "\x89PNG\r\n\x1a\n",
		"api.json": `{"openapi":"3.0.0","info":{"title":"T","version":"1"},"servers":[{"url":"` + m.Model.URL + `"}],
			"paths":{"/nothing":{"get":{"operationId":"look","responses":{"200":{"description":"OK"}}}}}}`,
	})
	m.Run(t, "apis", "add", "shop", m.Home+"/api.json")
	first := askModel(t, m, "openai", "--api", "shop", "--image", m.Home+"/dot.png", "[[tool look {}]]")
	require.Subset(t, first, object{"success": true, "output": "Tool finished."})

	askModel(t, m, "openai", "--api", "shop", "--resume", first["session_id"].(string), "[[say again]]")
	requests := m.Model.Requests()
	require.Regexp(t, `iVBORw0KGgo=.*"function_call".*404.*"function_call_output".*again`, requests[len(requests)-1].Body)
}
