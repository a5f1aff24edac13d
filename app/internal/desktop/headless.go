//go:build !(production || dev || bindings)

package desktop

import "github.com/paddock-app/paddock/app/internal/runs"

// Available is false in a build without the window.
const Available = false

// Main is never called in this build.
func Main(runs.Program) int { return 1 }
