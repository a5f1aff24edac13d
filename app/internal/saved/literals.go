package saved

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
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

var notInName = lazyregexp.New(`[^A-Z0-9]+`)

// withoutLiterals returns the definition as it is once its secrets are in the keyring.
func (k Keys) withoutLiterals(d Definition) (Definition, []literal) {
	var literals []literal
	config := configinfo.Merge(d.RuntimeConfig, nil)
	d.RuntimeConfig = config
	d.Keys = slices.Clone(d.Keys)
	for _, key := range slices.Sorted(maps.Keys(config)) {
		place := "runtime_config." + key
		env, isObject := config[key].(map[string]any)
		text, isText := config[key].(string)
		switch {
		case key == configinfo.EnvKey && isObject:
			env = maps.Clone(env)
			found := k.takeLiterals(place, env)
			literals = append(literals, found...)
			d.Keys = append(d.Keys, namesOf(found)...)
			config[key] = env
		case strings.HasSuffix(key, "_env") && isText && text != "" && !k.isName(text):
			prefix := notInName().ReplaceAllString(strings.ToUpper(d.Name), "_")
			name := strings.TrimLeft(prefix+"_API_KEY", "_0123456789")
			literals = append(literals, literal{place: place, value: text, name: name})
			config[key] = name
		case k.holdsSecret(key):
			literals = append(literals, literal{place: "runtime_config"})
		case holdsLiteral(key, config[key]) || k.holdsSecret(config[key]):
			literals = append(literals, literal{place: place})
		}
	}
	return d, literals
}

// isName reports whether text can be a key's name, and is no key's value.
func (k Keys) isName(text string) bool { return redact.IsName(text) && !k.holdsSecret(text) }

// holdsSecret reports whether any text in a value is a secret that Paddock knows, whatever its shape.
func (k Keys) holdsSecret(value any) bool {
	doc, _ := json.Marshal(value) // It came from JSON.
	fromEnv := redact.Only(redact.FromEnv(os.Environ())...)
	return k.store.Known().HoldsJSON(doc) || !bytes.Equal(fromEnv.JSON(doc), doc)
}

// refuseSecrets names the fields of a saved thing that hold a known secret. Call it
// before any check whose error quotes a field.
func (k Keys) refuseSecrets(thing any) error {
	var fields map[string]json.RawMessage
	doc, _ := json.Marshal(thing)
	_ = json.Unmarshal(doc, &fields) // It is a struct.
	places := slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(name string) bool {
		return !k.holdsSecret(fields[name])
	})
	if len(places) == 0 {
		return nil
	}
	return problem.Invalid(&LiteralError{Places: places})
}

// takeLiterals removes the variables that hold secrets, and returns them.
func (k Keys) takeLiterals(place string, env map[string]any) (literals []literal) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		value, _ := env[name].(string)
		if k.holdsSecret(name) || redact.New().String(name) != name { // A key was pasted on a line of its own.
			literals = append(literals, literal{place: place})
			delete(env, name)
		} else if value != "" && (redact.IsLiteral(name, value) || k.holdsSecret(value)) {
			literals = append(literals, literal{place: place + "." + name, value: value, name: name})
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
		refusal.Places = append(refusal.Places, l.place)
		refusal.Movable = refusal.Movable && l.name != ""
	}
	if len(literals) > 0 && (!move || !refusal.Movable) {
		return problem.Invalid(refusal)
	}
	for _, l := range literals {
		if EnvironmentOverrides(l.name, l.value) {
			return problem.Invalidf("%s: your environment has another %s, which would be used in place of this one. "+
				"Remove that variable first", l.place, l.name)
		}
		if stored, err := k.vault.Secret(ctx, l.name); err != nil {
			return err
		} else if stored != "" && stored != strings.TrimSpace(l.value) {
			return problem.Invalidf("%s: the keyring has another %s already, which was left as it is", l.place, l.name)
		}
	}
	if len(literals) == 0 {
		return nil
	}
	return k.store.ScrubOnce(ctx, func(ctx context.Context) error {
		for _, l := range literals {
			if err := k.Set(ctx, l.name, l.value); err != nil {
				return err
			}
		}
		return nil
	})
}

// namesOf returns the names of the literals that can be moved to the keyring.
func namesOf(literals []literal) (names []string) {
	for _, l := range literals {
		if l.name != "" {
			names = append(names, l.name)
		}
	}
	return names
}

// envWithoutLiterals is withoutLiterals for a project's variables.
func (k Keys) envWithoutLiterals(env runtimes.Env) (runtimes.Env, []literal) {
	values := map[string]any{}
	for name, value := range env {
		values[name] = nil
		if value != nil {
			values[name] = *value
		}
	}
	literals := k.takeLiterals("env_vars", values)
	env = maps.Clone(env)
	maps.DeleteFunc(env, func(name string, _ *string) bool {
		_, kept := values[name]
		return !kept
	})
	return env, literals
}

// refusePastedKeys also finds secrets that Paddock has never seen, in the fields that are free text.
func (d Definition) refusePastedKeys() error {
	looksSecret := func(text string) bool { return redact.New().String(text) != text }
	switch {
	case looksSecret(d.SystemPrompt):
		return problem.Invalid(&LiteralError{Places: []string{"system_prompt"}})
	case slices.ContainsFunc(d.AllowedTools, looksSecret):
		return problem.Invalid(&LiteralError{Places: []string{"allowed_tools"}})
	default:
		return nil
	}
}
