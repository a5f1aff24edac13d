// Package app assembles the Paddock program. It is not a library.
package app

import (
	"os"
	"runtime/debug"

	"github.com/paddock-app/paddock/app/internal/cli"
)

// version is set by the Makefile.
var version string

// Main runs the program, and returns its exit status.
func Main() int {
	return cli.Main(currentVersion(), os.Args[1:])
}

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
