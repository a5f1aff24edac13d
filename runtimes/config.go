package runtimes

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/internal/userfile"
)

// Config is a runtime_config: any JSON object that fits the runtime's
// [Descriptor.ConfigSchema]. A nil value is the same as no value.
type Config map[string]any

// UnmarshalJSON keeps the values that hold objects, other than "env", as
// [json.RawMessage]s, so that their keys stay in order.
func (c *Config) UnmarshalJSON(doc []byte) error {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(doc, &members); err != nil || members == nil {
		return err
	}
	if *c == nil {
		*c = Config{}
	}
	for key, raw := range members {
		var value any = raw
		if key == "env" || raw[0] == '"' || !bytes.Contains(raw, []byte("{")) {
			value = nil
			_ = userfile.Unmarshal(raw, &value) // It is valid.
		}
		(*c)[key] = value
	}
	return nil
}

// Decode fills v, usually a struct with json tags, from the config.
func (c Config) Decode(v any) error {
	doc, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return json.Unmarshal(doc, v)
}

// configSchema is a runtime's compiled schema.
type configSchema struct {
	root       *jsonschema.Resolved
	properties map[string]*jsonschema.Schema
	closed     bool
}

func compileSchema(doc json.RawMessage) (*jsonschema.Resolved, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(doc, &schema); err != nil {
		return nil, err
	}
	return schema.Resolve(nil) // With no loader, a $ref reaches neither disk nor network.
}

func compileConfigSchema(doc json.RawMessage) (configSchema, error) {
	root, err := compileSchema(doc)
	if err != nil {
		return configSchema{}, err
	}
	extra := root.Schema().AdditionalProperties
	closed := extra != nil && extra.Not != nil
	return configSchema{root: root, properties: root.Schema().Properties, closed: closed}, nil
}

// validate goes key by key, so that its error can name the key at fault. It
// never quotes a value, which may be a secret.
func (s configSchema) validate(config Config) error {
	plain := map[string]any{}
	if err := config.Decode(&plain); err != nil {
		return fmt.Errorf("runtime_config: %w", err)
	}
	for _, key := range slices.Sorted(maps.Keys(plain)) {
		property, known := s.properties[key]
		switch {
		case !known && s.closed:
			return suggest.Unknown("runtime_config key", key, slices.Sorted(maps.Keys(s.properties)))
		case plain[key] == nil:
			delete(plain, key)
		case known:
			if resolved, err := property.Resolve(nil); err == nil && resolved.Validate(plain[key]) != nil {
				return fmt.Errorf("runtime_config.%s: expected %s", key, expectation(property))
			}
		}
	}
	for _, key := range s.root.Schema().Required {
		if plain[key] == nil {
			return fmt.Errorf("runtime_config.%s is required", key)
		}
	}
	if len(plain) > 0 {
		if err := s.root.Validate(plain); err != nil {
			return fmt.Errorf("runtime_config: %w", err)
		}
	}
	return nil
}

func expectation(schema *jsonschema.Schema) string {
	is := func(kind string) bool { return schema.Type == kind || slices.Contains(schema.Types, kind) }
	switch {
	case len(schema.Enum) > 0:
		values, _ := json.Marshal(schema.Enum)
		return "one of " + strings.ReplaceAll(strings.Trim(string(values), "[]"), ",", ", ")
	case is("object") && is("array"):
		return "an object, a list or text"
	case is("array") && schema.Items != nil:
		return "a list, each item " + expectation(schema.Items)
	case is("object") && len(schema.Properties) > 0:
		var keys []string
		for _, key := range slices.Sorted(maps.Keys(schema.Properties)) {
			keys = append(keys, key+" ("+expectation(schema.Properties[key])+")")
		}
		return "an object with no other keys than " + strings.Join(keys, ", ")
	case is("object") && schema.AdditionalProperties != nil:
		return "an object, each value " + expectation(schema.AdditionalProperties)
	case is("string"):
		return "text in quotes"
	case is("boolean"):
		return "true or false"
	case is("integer"):
		return "a whole number"
	case is("number"):
		return "a number"
	default:
		return "a value that fits the runtime's config schema"
	}
}

// env returns the config's layer of the environment.
func (s configSchema) env(config Config) (Env, error) {
	var env Env
	if s.properties["env"] == nil {
		return env, nil
	}
	doc, err := json.Marshal(config["env"])
	if err == nil {
		err = userfile.Unmarshal(doc, &env)
	}
	if err != nil {
		return nil, fmt.Errorf("runtime_config.env: %w", err)
	}
	return env, nil
}
