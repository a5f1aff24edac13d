package opencode

import (
	"cmp"
	"path/filepath"
	"reflect"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/jsonc"
)

// inlineSettings is never empty: with none, opencode creates a settings file.
func (b Brand) inlineSettings(setup runtimes.Setup) *string {
	return new(cmp.Or(b.getenv(setup, "CONFIG_CONTENT"), "{}"))
}

// preserve returns a function that takes out again the "$schema" which opencode adds to
// each settings file that has none. No switch prevents that.
func (b Brand) preserve(setup runtimes.Setup, layers []settings) (restore func()) {
	var paths []string
	for _, layer := range layers {
		if filepath.IsAbs(layer.source) {
			paths = append(paths, layer.source)
		}
	}
	if b.BeforeStart != nil {
		b.BeforeStart(b.globalDirs(setup)[0])
	}
	return agentcli.Preserve(paths, onlyGainedSchema)
}

func onlyGainedSchema(before, now string) bool {
	original, rewritten := jsonc.As[map[string]any](before), jsonc.As[map[string]any](now)
	_, stamped := rewritten["$schema"]
	delete(rewritten, "$schema")
	return stamped && reflect.DeepEqual(original, rewritten)
}
