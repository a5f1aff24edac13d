//go:build production || dev || bindings

package desktop

import (
	"errors"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
)

var errDisplayClosed = errors.New("can't open the display for the window. " +
	`Check DISPLAY or WAYLAND_DISPLAY, or use the command: see "paddock --help"`)

// runWails is wails.Run. Wails 2.17 panics if GTK can't open the display, as happens in a
// terminal that has outlived its desktop or its SSH connection.
func runWails(app *options.App) (err error) {
	defer func() {
		cause := recover()
		if failure, ok := cause.(error); ok && failure.Error() == "failed to init GTK" {
			err = errDisplayClosed
		} else if cause != nil {
			panic(cause)
		}
	}()
	return wails.Run(app)
}
