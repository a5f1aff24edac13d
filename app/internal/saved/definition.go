package saved

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes"
)

// A Definition is an agent, as people keep it in a file.
type Definition struct {
	Name          string          `json:"name,omitempty"`
	RuntimeID     string          `json:"runtime_id"`
	RuntimeConfig runtimes.Config `json:"runtime_config,omitempty"`
	// Keys names the secrets that its process gets.
	Keys []string `json:"keys,omitempty"`
	// APIs names the saved APIs whose tools it is offered.
	APIs []string `json:"apis,omitempty"`
	// Each of these is a saved transform, or a .js or .wasm file.
	PromptTransform string `json:"prompt_transform,omitempty"`
	OutputTransform string `json:"output_transform,omitempty"`
}

// LoadDefinition reads a definition file.
func LoadDefinition(path string) (definition Definition, err error) {
	if err := userfile.Load(path, &definition); err != nil {
		return definition, problem.Invalid(err)
	}
	if definition.RuntimeID == "" {
		return definition, problem.Invalidf("%s: runtime_id is required", path)
	}
	return definition.anchored(filepath.Dir(path)), nil
}

// Under returns the options with the definition beneath them.
func (d Definition) Under(opts runtimes.Options) runtimes.Options {
	opts.Config = MergeConfigs(d.RuntimeConfig, opts.Config)
	opts.Keys = slices.Concat(d.Keys, opts.Keys)
	opts.PromptTransform = d.PromptTransform
	opts.OutputTransform = d.OutputTransform
	return opts
}

func (d Definition) withoutConfig() Definition {
	d.RuntimeConfig = nil
	return d
}

// A transformUse is a transform's name, and the key that gives it.
type transformUse struct{ place, name string }

// configTransforms are the keys of a runtime_config that name a transform.
var configTransforms = []string{"transform", "response_transform"}

func (d Definition) transforms() []transformUse {
	var uses []transformUse
	for _, key := range configTransforms {
		name, _ := d.RuntimeConfig[key].(string)
		uses = append(uses, transformUse{place: "runtime_config." + key, name: name})
	}
	uses = append(uses,
		transformUse{place: "prompt_transform", name: d.PromptTransform},
		transformUse{place: "output_transform", name: d.OutputTransform},
	)
	return slices.DeleteFunc(uses, func(use transformUse) bool { return use.name == "" })
}

// mapTransforms returns the definition with each transform's name replaced.
func (d Definition) mapTransforms(replace func(name string) string) Definition {
	d.RuntimeConfig = MergeConfigs(d.RuntimeConfig, nil)
	for _, key := range configTransforms {
		if name, _ := d.RuntimeConfig[key].(string); name != "" {
			d.RuntimeConfig[key] = replace(name)
		}
	}
	for _, name := range []*string{&d.PromptTransform, &d.OutputTransform} {
		if *name != "" {
			*name = replace(*name)
		}
	}
	return d
}

// anchored gives the transforms that are files in dir their whole path. Others are
// left to be looked for in each run's folder.
func (d Definition) anchored(dir string) Definition {
	return d.mapTransforms(func(name string) string {
		path, _ := filepath.Abs(filepath.Join(dir, name))
		if _, err := os.Stat(path); err == nil && userfile.IsCode(name) && !filepath.IsAbs(name) {
			return path
		}
		return name
	})
}

// MergeConfigs returns base with the keys of over. Their variables are merged too.
func MergeConfigs(base, over runtimes.Config) runtimes.Config {
	merged := runtimes.Config{}
	maps.Copy(merged, base)
	maps.Copy(merged, over)
	baseEnv, inBase := base["env"].(map[string]any)
	if overEnv, inOver := over["env"].(map[string]any); inBase && inOver {
		env := maps.Clone(baseEnv)
		maps.Copy(env, overEnv)
		merged["env"] = env
	}
	return merged
}
