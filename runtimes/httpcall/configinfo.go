package httpcall

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
)

var (
	_ configinfo.Previewer = adapter{}
	_ configinfo.Templater = adapter{}
)

func (adapter) ConfigKeys() configinfo.Keys { return configinfo.Keys{Address: "url"} }

func (adapter) Templates() []configinfo.Template {
	const request = `{"model":"{{ runtime_config.model_id }}","prompt":"{{ prompt_xml }}","stream":false}`
	return []configinfo.Template{{Name: "ollama-generate", Config: runtimes.Config{
		"url":                "http://localhost:11434/api/generate",
		"request_template":   json.RawMessage(request),
		"response_extractor": json.RawMessage(`{"output":"$.response","tokens_used":"$.eval_count"}`),
	}}}
}

func (adapter) Steps(raw runtimes.Config, prompt string) (configinfo.Steps, error) {
	c := configOf(raw)
	variables, err := json.Marshal(map[string]any{"prompt_xml": prompt, "runtime_config": raw})
	return configinfo.Steps{
		Template:  c.Template,
		Variables: variables,
		Transform: c.Transform,
		Extractor: c.Extractor,
	}, err
}

func (adapter) WholeResponse(raw runtimes.Config) runtimes.Config {
	whole := runtimes.Config{"response_extractor": map[string]string{"output": "$"}, "response_transform": nil}
	return configinfo.Merge(raw, whole)
}

var (
	printedKey        = lazyregexp.New(`\{\{-?\s*runtime_config\.(\w+)\s*-?\}\}`)
	templateStatement = lazyregexp.New(`\{%.*?%\}`)
)

// CheckTemplate finds a key that the request's template prints, with no default
// and no condition on it, and that the config lacks.
func (adapter) CheckTemplate(config runtimes.Config) error {
	template, _ := json.Marshal(config["request_template"]) // The config has passed its schema.
	statements := strings.Join(templateStatement().FindAllString(string(template), -1), "")
	for _, found := range printedKey().FindAllStringSubmatch(string(template), -1) {
		key := found[1]
		value, given := config[key]
		missing := !given || key == configinfo.ModelKey && (value == nil || value == "")
		if missing && !strings.Contains(statements, key) {
			return fmt.Errorf("runtime_config.%s is required, since the template uses it", key)
		}
	}
	return nil
}
