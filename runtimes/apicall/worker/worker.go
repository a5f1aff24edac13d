// Package worker is the process that calls a model API for the window. It is part of the
// paddock command, and not a library.
package worker

import (
	"os"

	"github.com/paddock-app/paddock/runtimes/apicall/internal/relay"
	"github.com/paddock-app/paddock/runtimes/apicall/internal/sdks"
)

// Serve reports whether the arguments ask for a worker, and if so makes one call.
func Serve(args []string) bool {
	if len(args) != 1 || args[0] != relay.Command {
		return false
	}
	relay.Serve(os.Stdin, os.Stdout, sdks.API)
	return true
}
