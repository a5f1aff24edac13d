package bash

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"strings"

	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

func chooseShell() string {
	if runtime.GOOS == "windows" {
		return "Install Git for Windows, or set PADDOCK_BASH_SHELL to powershell, pwsh or cmd."
	}
	return "Install bash, or name another shell in PADDOCK_BASH_SHELL."
}

func findShell(setup runtimes.Setup) (locate.Program, error) {
	chosen := locate.Override{Source: "shell", Value: configOf(setup).Shell}
	for _, name := range []string{"PADDOCK_BASH_SHELL", "DAP_BASH_SHELL"} {
		if chosen.Value == "" {
			chosen = locate.Override{Source: name, Value: proc.Getenv(setup.Environ, name)}
		}
	}
	// Also when it is asked for by name, since on Windows PATH would give WSL's.
	if bareName(cmp.Or(chosen.Value, "bash")) == "bash" {
		return locate.Bash(setup.Environ)
	}
	return locate.Find(chosen.Value, setup.Environ, chosen)
}

func bareName(program string) string { return strings.TrimSuffix(strings.ToLower(program), ".exe") }

func (adapter) Check(_ context.Context, setup runtimes.Setup) doctor.Report {
	shell, err := findShell(setup)
	check := doctor.Check{Name: "Executable", Status: doctor.OK, Detail: shell.Path}
	if err != nil {
		check.Status = doctor.Fail
		check.Detail = err.Error() + "."
		check.Reason = doctor.NotOnPath
		check.Fix = chooseShell()
	}
	if errors.Is(err, locate.ErrBadOverride) {
		check.Reason = doctor.OverrideInvalid
	}
	return doctor.Report{Checks: []doctor.Check{check}}
}
