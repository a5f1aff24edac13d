//go:build production || dev || bindings

package desktop

import (
	"log/slog"
	"strings"
)

// wailsLog passes Wails's errors on to the log.
type wailsLog struct{}

func (wailsLog) Print(string)        {}
func (wailsLog) Trace(string)        {}
func (wailsLog) Debug(string)        {}
func (wailsLog) Info(string)         {}
func (wailsLog) Warning(string)      {}
func (l wailsLog) Fatal(text string) { l.Error(text) }

// Error leaves out any JSON, which would be a call's parameters: a prompt, or a key.
func (wailsLog) Error(text string) {
	text, _, _ = strings.Cut(text, "{")
	slog.Error("the web view reports", "error", text)
}
