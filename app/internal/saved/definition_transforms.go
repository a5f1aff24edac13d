package saved

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes/configinfo"
)

// A transformUse is a transform's name, and the key that gives it.
type transformUse struct{ place, name string }

// transformKeys returns those of the definition's runtime, if that is known.
func (a Agents) transformKeys(d Definition) []string {
	runtime, _ := a.registry.Lookup(d.RuntimeID)
	return configinfo.TransformKeys(runtime)
}

func (a Agents) transformsOf(d Definition) []transformUse {
	var uses []transformUse
	for _, key := range a.transformKeys(d) {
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
func (a Agents) mapTransforms(d Definition, replace func(name string) string) Definition {
	d.RuntimeConfig = configinfo.Merge(d.RuntimeConfig, nil)
	for _, key := range a.transformKeys(d) {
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
func (a Agents) anchored(d Definition, dir string) Definition {
	return a.mapTransforms(d, func(name string) string {
		path, _ := filepath.Abs(filepath.Join(dir, name))
		if _, err := os.Stat(path); err == nil && userfile.IsCode(name) && !filepath.IsAbs(name) {
			return path
		}
		return name
	})
}
