package service

import (
	"context"
	"os"
	"runtime"
	"strings"

	"github.com/paddock-app/paddock/internal/locate"
)

// AdoptLoginEnvironment gives a Paddock that was started from the desktop the
// environment of a terminal: its PATH, proxies and config folders. Call it before
// any thread of a C library starts.
func AdoptLoginEnvironment(ctx context.Context) {
	if os.Getenv("TERM") != "" && os.Getenv("TERM") != "linux" {
		return // It came from a terminal, whose changes the user means.
	}
	for _, entry := range locate.LoginEnviron(ctx, os.Environ()) {
		name, value, _ := strings.Cut(entry, "=")
		// On Windows only PATH goes stale, and the rest may have been set on purpose.
		if own, set := os.LookupEnv(name); runtime.GOOS == "windows" && strings.EqualFold(name, "PATH") {
			value = own + ";" + value
		} else if runtime.GOOS == "windows" && set {
			continue
		}
		_ = os.Setenv(name, value)
	}
}

// HasDisplay reports whether a window can be opened.
func HasDisplay() bool {
	return runtime.GOOS != "linux" || os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != ""
}
