package apicall

import (
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
)

var (
	_ configinfo.KeyTester = adapter{}
	_ configinfo.Templater = adapter{}
)

// compatible is the provider of any server that speaks OpenAI's Chat Completions.
const compatible = "openai-compat"

func (adapter) ConfigKeys() configinfo.Keys {
	return configinfo.Keys{Address: "base_url", Secret: "api_key_env"} //nolint:gosec // Only a name.
}

// Templates each still need a model.
func (adapter) Templates() []configinfo.Template {
	template := func(name, address string, key any) configinfo.Template {
		config := runtimes.Config{"provider": compatible, "base_url": address, "api_key_env": key}
		return configinfo.Template{Name: name, Config: config}
	}
	return []configinfo.Template{
		template("ollama", "http://localhost:11434/v1", nil),
		template("llama.cpp", "http://localhost:8080/v1", nil),
		template("lm-studio", "http://localhost:1234/v1", nil),
		template("openrouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
		template("groq", "https://api.groq.com/openai/v1", "GROQ_API_KEY"),
		template("mistral", "https://api.mistral.ai/v1", "MISTRAL_API_KEY"),
		template("deepseek", "https://api.deepseek.com", "DEEPSEEK_API_KEY"),
	}
}

func (a adapter) Providers() (providers []configinfo.Provider) {
	for _, id := range serviceIDs() {
		uses := a.SecretUses(runtimes.Config{"provider": id})
		if len(uses) == 1 && uses[0].Customary {
			providers = append(providers, configinfo.Provider{ID: id, Use: uses[0]})
		}
	}
	return providers
}

func (adapter) TestConfigs(test configinfo.KeyTest) (config, keyless runtimes.Config) {
	config = configinfo.Merge(test.Base, runtimes.Config{"api_key_env": test.Name})
	switch {
	case test.Provider != "":
		config["provider"] = test.Provider
	case test.Base == nil:
		config["provider"] = compatible
	}
	if test.Address != "" {
		config["base_url"] = test.Address
	}
	if config["provider"] == compatible {
		keyless = configinfo.Merge(config, runtimes.Config{"api_key_env": nil})
	}
	return config, keyless
}
