package instance

import (
	"os"
	"runtime"
)

// HasDisplay reports whether a window can be opened.
func HasDisplay() bool {
	return runtime.GOOS != "linux" || os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != ""
}
