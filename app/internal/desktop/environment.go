//go:build production || dev || bindings

package desktop

import (
	"context"
	"os"
	"runtime"
	"strings"

	"github.com/paddock-app/paddock/internal/locate"
)

// adoptLoginEnvironment gives a Paddock that was started from the desktop the
// environment of a terminal: its PATH, proxies and config folders. Call it before
// any thread of a C library starts.
func adoptLoginEnvironment(ctx context.Context) {
	if os.Getenv("TERM") != "" && os.Getenv("TERM") != "linux" {
		return // It came from a terminal, whose changes the user means.
	}
	for _, entry := range locate.LoginEnviron(ctx, os.Environ()) {
		name, value, _ := strings.Cut(entry, "=")
		// On Windows only PATH goes stale, and the rest may have been set on purpose.
		own, set := os.LookupEnv(name)
		if runtime.GOOS == "windows" && strings.EqualFold(name, "PATH") {
			value = own + ";" + value
		} else if runtime.GOOS == "windows" && set {
			continue
		}
		_ = os.Setenv(name, value)
	}
}
