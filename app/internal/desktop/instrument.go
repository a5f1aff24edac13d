//go:build (production || dev || bindings) && !e2e

package desktop

import "github.com/wailsapp/wails/v2/pkg/options"

// instrument does something only in test builds.
func instrument(*options.App, *Window) {}
