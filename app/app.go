// Package app assembles the Paddock program. It is not a library.
package app

import (
	"io"
	"log"
	"os"
	"runtime/debug"

	"github.com/paddock-app/paddock/app/internal/cli"
	"github.com/paddock-app/paddock/app/internal/desktop"
	"github.com/paddock-app/paddock/app/internal/installer"
	"github.com/paddock-app/paddock/app/internal/instance"
	"github.com/paddock-app/paddock/app/internal/machines/link"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/app/internal/termchat"
	"github.com/paddock-app/paddock/internal/proc"
	apiworker "github.com/paddock-app/paddock/runtimes/apicall/worker"
	sandboxworker "github.com/paddock-app/paddock/sandbox/worker"
)

// version is set by the Makefile.
var version string

// Main runs the program, and returns its exit status. A build with the window
// opens it when there are no arguments, and is otherwise the same command.
func Main() int {
	log.SetOutput(io.Discard) // Only libraries log, and stderr is for the user.
	if sandboxworker.Serve(os.Args[1:]) || apiworker.Serve(os.Args[1:]) {
		return 0
	}
	if proc.EndTrees(os.Args[1:]) {
		return 0
	}
	if status, ok := link.Askpass(os.Args[1:]); ok {
		return status
	}
	if status, ok := installer.Step(os.Args[1:]); ok {
		return status
	}
	program := runs.Program{Version: currentVersion(), Command: instance.Command(desktop.Available)}
	defer proc.Guard(program.Command)()
	if status, ok := service.FarSide(program, os.Args[1:], cli.FarFace, termchat.FarFace, desktop.FarFace); ok {
		return status
	}
	if desktop.Available && len(os.Args) == 1 {
		return desktop.Main(program)
	}
	return cli.Main(program, os.Args[1:])
}

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
