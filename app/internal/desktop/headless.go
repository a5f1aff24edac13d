//go:build !(production || dev || bindings)

package desktop

// Available is false in a build without the window.
const Available = false

// Main is never called in this build.
func Main(string) int { return 1 }
