//go:build !linux && (production || dev || bindings)

package desktop

// followSystemTheme has nothing to do: the web view follows it by itself.
func followSystemTheme() {}
