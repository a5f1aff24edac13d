//go:build production || dev || bindings

package desktop

import "runtime"

// Wails 2.17 runs GTK on whichever thread the main goroutine has reached by then, which
// varies from start to start. Only an init function can keep it on the process's first one.
func init() { runtime.LockOSThread() } //nolint:gochecknoinits // See above.
