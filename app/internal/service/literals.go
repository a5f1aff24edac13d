package service

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes"
)

// A literal is a secret that was typed into a definition or a project.
type literal struct {
	place, value string
	// name is what it would be called in the keyring, or "" if nothing could refer to it.
	name string
}

// A LiteralError refuses to save secrets in plain text.
type LiteralError struct {
	Places []string
	// Movable is set if they can all be moved to the keyring.
	Movable bool
}

func (e *LiteralError) Error() string {
	text := strings.Join(e.Places, ", ") + ": a secret is never saved in plain text"
	if !e.Movable {
		text += "; store it as a key, and give its name in \"keys\" or \"auth\""
	}
	return text
}

var notInName = regexp.MustCompile(`[^A-Z0-9]+`)

// withoutLiterals returns the definition as it is once its secrets are in the keyring.
func withoutLiterals(d Definition) (Definition, []literal) {
	var literals []literal
	config := MergeConfigs(d.RuntimeConfig, nil)
	d.RuntimeConfig, d.Keys = config, slices.Clone(d.Keys)
	for _, key := range slices.Sorted(maps.Keys(config)) {
		place := "runtime_config." + key
		env, isObject := config[key].(map[string]any)
		text, isText := config[key].(string)
		switch {
		case key == "env" && isObject:
			env = maps.Clone(env)
			for _, found := range takeLiterals(place, env) {
				literals, d.Keys = append(literals, found), append(d.Keys, found.name)
			}
			config[key] = env
		case strings.HasSuffix(key, "_env") && isText && text != "" && !redact.IsName(text):
			name := strings.TrimLeft(notInName.ReplaceAllString(strings.ToUpper(d.Name), "_")+"_API_KEY", "_0123456789")
			literals, config[key] = append(literals, literal{place, text, name}), name
		case holdsLiteral(key, config[key]):
			literals = append(literals, literal{place: place})
		}
	}
	return d, literals
}

// takeLiterals removes the variables that hold secrets, and returns them.
func takeLiterals(place string, env map[string]any) (literals []literal) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if value, ok := env[name].(string); ok && redact.IsLiteral(name, value) {
			literals = append(literals, literal{place + "." + name, value, name})
			delete(env, name)
		}
	}
	return literals
}

func holdsLiteral(name string, value any) bool {
	switch value := value.(type) {
	case json.RawMessage:
		var decoded any
		return json.Unmarshal(value, &decoded) == nil && holdsLiteral(name, decoded)
	case string:
		flag, given, _ := strings.Cut(value, "=")
		return redact.IsLiteral(name, value) || !strings.Contains(flag, " ") && redact.IsLiteral(flag, given)
	case []any:
		for i, item := range value {
			if i > 0 {
				name, _ = value[i-1].(string) // As in: --api-key VALUE
			}
			if holdsLiteral(name, item) {
				return true
			}
		}
	case map[string]any:
		for key, item := range value {
			if holdsLiteral(key, item) {
				return true
			}
		}
	}
	return false
}

// adopt moves literals to the keyring if it may, and else refuses them.
func (k Keys) adopt(ctx context.Context, literals []literal, move bool) error {
	refusal := &LiteralError{Movable: true}
	for _, l := range literals {
		refusal.Places, refusal.Movable = append(refusal.Places, l.place), refusal.Movable && l.name != ""
	}
	if len(literals) > 0 && (!move || !refusal.Movable) {
		return Invalid(refusal)
	}
	for _, l := range literals {
		if stored, err := k.vault.Secret(ctx, l.name); err != nil {
			return err
		} else if stored != "" && stored != strings.TrimSpace(l.value) {
			return Invalidf("%s: the keyring has another %s already, which was left as it is", l.place, l.name)
		}
	}
	for _, l := range literals {
		if err := k.Set(ctx, l.name, l.value); err != nil {
			return err
		}
	}
	return nil
}

// envWithoutLiterals is withoutLiterals for a project's variables.
func envWithoutLiterals(env runtimes.Env) (runtimes.Env, []literal) {
	values := map[string]any{}
	for name, value := range env {
		if value != nil {
			values[name] = *value
		}
	}
	literals, env := takeLiterals("env_vars", values), maps.Clone(env)
	for _, l := range literals {
		delete(env, l.name)
	}
	return env, literals
}
