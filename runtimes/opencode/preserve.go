package opencode

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
)

// inlineSettings is never empty: with none, opencode creates a settings file.
func inlineSettings(setup runtimes.Setup) *string {
	return new(cmp.Or(proc.Getenv(setup.Environ, "OPENCODE_CONFIG_CONTENT"), "{}"))
}

// stamp is how opencode starts each settings file that it finds without a "$schema".
const stamp = "{\n  \"$schema\": \"https://opencode.ai/config.json\","

// preserve returns a function that takes the stamp out again, since no switch
// prevents it. A file that has changed in any other way is left alone.
func preserve(layers []settings) (restore func()) {
	type original struct {
		text     string
		modified time.Time
	}
	originals := map[string]original{}
	for _, layer := range layers {
		content, readErr := os.ReadFile(layer.source)
		info, err := os.Stat(layer.source)
		if cmp.Or(readErr, err) == nil && filepath.IsAbs(layer.source) && !strings.HasPrefix(string(content), stamp) {
			originals[layer.source] = original{text: string(content), modified: info.ModTime()}
		}
	}
	return func() {
		for path, original := range originals {
			_, members, _ := strings.Cut(original.text, "{")
			if now, err := os.ReadFile(path); err == nil && string(now) == stamp+members {
				_ = os.WriteFile(path, []byte(original.text), 0o600) // The stamp does no harm if it stays.
				_ = os.Chtimes(path, time.Time{}, original.modified)
			}
		}
	}
}
