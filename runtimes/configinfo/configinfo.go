// Package configinfo lets a host work with a runtime_config without knowing an adapter's
// id or keys. It owns the few keys that mean the same in every runtime, and the optional
// interfaces by which an adapter explains its own.
package configinfo

import (
	"maps"

	"github.com/paddock-app/paddock/runtimes"
)

// The keys that mean the same in every runtime that has them.
const (
	// ModelKey names the model.
	ModelKey = "model_id"
	// ProgramKey names an agent's program.
	ProgramKey = "binary_path"
	// ArgsKey lists more arguments for that program.
	ArgsKey = "extra_args"
	// EnvKey holds environment variables.
	EnvKey = "env"
)

// Model returns the model that a config names, or "".
func Model(config runtimes.Config) string {
	model, _ := config[ModelKey].(string)
	return model
}

// Env returns a config's environment variables.
func Env(config runtimes.Config) map[string]any {
	env, _ := config[EnvKey].(map[string]any)
	return env
}

// HasArgs reports whether a config passes arguments, whose effect Paddock can't know.
func HasArgs(config runtimes.Config) bool { return config[ArgsKey] != nil }

// Merge returns base with the keys of over. Their variables are merged too.
func Merge(base, over runtimes.Config) runtimes.Config {
	merged := runtimes.Config{}
	maps.Copy(merged, base)
	maps.Copy(merged, over)
	if Env(base) != nil && Env(over) != nil {
		env := maps.Clone(Env(base))
		maps.Copy(env, Env(over))
		merged[EnvKey] = env
	}
	return merged
}

// Keys says what the keys of one runtime's config are for.
type Keys struct {
	// Program names the program that is started. The user can give it a default.
	Program string
	// Command has the keys whose text is the start of the command line, in order, and
	// Args those whose lists follow.
	Command []string
	Args    []string
	// Address is where prompts are sent.
	Address string
	// Secret names a secret.
	Secret string
}

// A KeyNamer is a runtime whose keys are not those of an agent's program.
type KeyNamer interface {
	ConfigKeys() Keys
}

// KeysOf returns those of any runtime.
func KeysOf(runtime runtimes.Runtime) Keys {
	if namer, ok := runtime.(KeyNamer); ok {
		return namer.ConfigKeys()
	}
	return Keys{Program: ProgramKey, Command: []string{ProgramKey}, Args: []string{ArgsKey}}
}

// TransformKeys lists the keys of a runtime's config that name a transform.
func TransformKeys(runtime runtimes.Runtime) []string {
	if user, ok := runtime.(runtimes.TransformUser); ok {
		return user.TransformKeys()
	}
	return nil
}

// Find returns the first runtime that has an optional interface, and its id.
func Find[T any](registry *runtimes.Registry) (found T, id string, ok bool) {
	for _, runtime := range registry.Runtimes() {
		if found, ok := runtime.(T); ok {
			return found, runtime.Describe().ID, true
		}
	}
	return found, "", false
}
