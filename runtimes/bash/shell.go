package bash

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

const chooseShell = "Install bash, or name another shell in PADDOCK_BASH_SHELL."

func findShell(setup runtimes.Setup) (locate.Program, error) {
	overrides := []locate.Override{{Source: "shell", Value: configOf(setup).Shell}}
	for _, name := range []string{"PADDOCK_BASH_SHELL", "DAP_BASH_SHELL"} {
		overrides = append(overrides, locate.Override{Source: name, Value: proc.Getenv(setup.Environ, name)})
	}
	return locate.Find("bash", setup.Environ, overrides...)
}

// invocation gives a POSIX shell its command on stdin, which has no size limit
// and which other users can't read. The shell takes in all of it first, so the
// command itself finds stdin at its end.
func invocation(shell, command string) (args []string, stdin string) {
	switch strings.TrimSuffix(strings.ToLower(filepath.Base(shell)), ".exe") {
	case "bash", "sh", "dash", "zsh", "ksh", "ash":
		return []string{"-c", `eval "$(command -p cat 2>/dev/null || cat)"`}, command
	case "cmd":
		return []string{"/d", "/c", command}, ""
	default:
		return []string{"-c", command}, ""
	}
}

func (adapter) Check(_ context.Context, setup runtimes.Setup) doctor.Report {
	shell, err := findShell(setup)
	check := doctor.Check{Name: "Executable", Status: doctor.OK, Detail: shell.Path}
	if err != nil {
		check.Status, check.Detail, check.Reason, check.Fix = doctor.Fail, err.Error()+".", doctor.NotOnPath, chooseShell
	}
	if errors.Is(err, locate.ErrBadOverride) {
		check.Reason = doctor.OverrideInvalid
	}
	return doctor.Report{Checks: []doctor.Check{check}}
}
