package apicall

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes"
)

// settings are the keys of the runtime_config.
type settings struct {
	Provider       string   `json:"provider,omitempty" jsonschema:"Whose API to call. openai-compat is any server that speaks OpenAI's Chat Completions."`
	ModelID        string   `json:"model_id" jsonschema:"The model, as the provider names it."`
	BaseURL        string   `json:"base_url,omitempty" jsonschema:"The API's address. By default, the provider's own. Required for openai-compat."`
	APIKeyEnv      *string  `json:"api_key_env,omitempty" jsonschema:"The name of the secret that holds the key, or null for a server with no key. By default, the provider's usual name. Required for openai-compat."`
	SystemPrompt   string   `json:"system_prompt,omitempty" jsonschema:"Instructions that come before every conversation."`
	MaxTokens      *int32   `json:"max_tokens,omitempty" jsonschema:"The most tokens in an answer, reasoning included. By default 4096, or more for a model that reasons."`
	Temperature    *float64 `json:"temperature,omitempty" jsonschema:"Randomness, from 0 to 2 (Anthropic: to 1). Many reasoning models refuse it."`
	Effort         string   `json:"effort,omitempty" jsonschema:"How hard the model thinks. By default, the model's own choice. Anthropic takes low to max, and Gemini minimal to xhigh."`
	PromptCache    bool     `json:"prompt_cache,omitempty" jsonschema:"Anthropic only: cache the system prompt and the conversation for five minutes."`
	EnableThinking bool     `json:"enable_thinking,omitempty" jsonschema:"Anthropic only: adaptive thinking, shown as reasoning."`
	ThinkingBudget *int32   `json:"thinking_budget,omitempty" jsonschema:"Gemini only, in place of effort: tokens to think with. 0 turns thinking off, and -1 lets the model choose."`
}

var configSchema = sync.OnceValue(func() string {
	schema, err := jsonschema.For[settings](nil)
	if err != nil {
		panic(err)
	}
	keys := schema.Properties
	for _, id := range serviceIDs() {
		keys["provider"].Enum = append(keys["provider"].Enum, id)
	}
	for _, effort := range allEfforts {
		keys["effort"].Enum = append(keys["effort"].Enum, effort)
	}
	keys["provider"].Default = json.RawMessage(strconv.Quote(services[0].id))
	// Null has a meaning of its own in api_key_env alone.
	keys["temperature"].Type, keys["temperature"].Types = "number", nil
	keys["max_tokens"].Type, keys["max_tokens"].Types = "integer", nil
	keys["thinking_budget"].Type, keys["thinking_budget"].Types = "integer", nil
	doc, err := json.Marshal(schema)
	if err != nil {
		panic(err)
	}
	return string(doc)
})

// A config is the settings with their defaults filled in.
type config struct {
	settings
	service service
	// chosen is unset for a config that names neither a provider nor a model.
	chosen bool
	// keyNames is empty where no key is sent.
	keyNames []string
	address  url.URL
}

// configOf returns as much as it could make out, also with an error. The error
// never quotes base_url or api_key_env, where people paste keys.
func configOf(raw runtimes.Config) (config, error) {
	c := config{service: services[0]}
	if err := raw.Decode(&c.settings); err != nil {
		return c, fmt.Errorf("runtime_config: %w", err)
	}
	c.chosen = c.Provider != "" || c.ModelID != ""
	i := slices.Index(serviceIDs(), cmp.Or(c.Provider, services[0].id))
	if i < 0 {
		return c, suggest.Unknown("provider", c.Provider, serviceIDs())
	}
	c.service = services[i]
	return c, errors.Join(c.readAddress(), c.readKeyNames(raw), c.checkKeys(raw), c.checkValues())
}

func (c *config) readAddress() error {
	c.BaseURL = strings.TrimRight(cmp.Or(strings.TrimSpace(c.BaseURL), c.service.baseURL), "/")
	address, err := url.Parse(c.BaseURL)
	switch {
	case c.BaseURL == "":
		return fmt.Errorf("runtime_config.base_url is required for %s, such as http://localhost:11434/v1", c.service.id)
	case err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https":
		return errors.New("runtime_config.base_url: expected an address that starts with https:// or http://")
	case address.User != nil || strings.ContainsAny(c.BaseURL, "?#"):
		return errors.New("runtime_config.base_url: it takes no user, password or query; name a key in api_key_env")
	}
	c.address = *address
	return nil
}

var secretName = lazyregexp.New(`^[A-Za-z_]\w*$`)

func (c *config) readKeyNames(raw runtimes.Config) error {
	switch _, present := raw["api_key_env"]; {
	case c.APIKeyEnv != nil && !secretName().MatchString(*c.APIKeyEnv):
		return errors.New("runtime_config.api_key_env: expected the name of a secret, " +
			"such as MY_API_KEY, and not the key itself")
	case c.APIKeyEnv != nil:
		c.keyNames = []string{*c.APIKeyEnv}
	case !present && c.service.keyNames == nil:
		return fmt.Errorf("runtime_config.api_key_env is required for %s: "+
			"the name of a secret, or null for a server with no key", c.service.id)
	case !present:
		c.keyNames = slices.Clone(c.service.keyNames)
	}
	return nil
}

// checkKeys refuses another service's keys. A switch that is off asks for nothing.
func (c *config) checkKeys(raw runtimes.Config) error {
	for _, other := range services {
		for _, key := range other.ownKeys {
			if other.id != c.service.id && raw[key] != nil && raw[key] != false {
				return fmt.Errorf("runtime_config.%s is for the provider %s, not %s", key, other.id, c.service.id)
			}
		}
	}
	return nil
}

func (c *config) checkValues() error {
	switch {
	case c.MaxTokens != nil && *c.MaxTokens < 1:
		return errors.New("runtime_config.max_tokens: expected 1 or more")
	case c.Temperature != nil && (*c.Temperature < 0 || *c.Temperature > c.service.maxTemperature):
		return fmt.Errorf("runtime_config.temperature: %s takes 0 to %g", c.service.id, c.service.maxTemperature)
	case c.Effort != "" && !slices.Contains(c.service.efforts, c.Effort):
		return fmt.Errorf("runtime_config.effort: %s takes %s", c.service.id, strings.Join(c.service.efforts, ", "))
	case c.ThinkingBudget != nil && *c.ThinkingBudget < -1:
		return errors.New("runtime_config.thinking_budget: expected -1 or more")
	case c.ThinkingBudget != nil && c.Effort != "":
		return errors.New("runtime_config.thinking_budget: give either that or effort")
	default:
		return nil
	}
}

func (c *config) model(request runtimes.Request) string { return cmp.Or(request.Model, c.ModelID) }

// atHome reports whether calls go to the provider's own host.
func (c *config) atHome() bool {
	home, _ := url.Parse(c.service.baseURL)
	return c.address.Scheme == home.Scheme && strings.EqualFold(strings.TrimSuffix(c.address.Host, ":443"), home.Host)
}
