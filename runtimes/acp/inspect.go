package acp

import (
	"context"

	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// Check only looks for the program: started, an unknown agent might do anything.
func (a adapter) Check(_ context.Context, setup runtimes.Setup) doctor.Report {
	found := doctor.Check{Name: "Executable", Status: doctor.Fail, Reason: doctor.NotOnPath}
	if requireCommand(setup) != nil {
		found.Detail = "No agent is configured."
		found.Fix = `Name one in the config: paddock run acp --config '{"command":"my-agent","args":["--acp"]}' "Hello"`
		return doctor.Report{Checks: []doctor.Check{found}}
	}
	runtime, setup := a.generic(setup)
	agent := runtime.Agent
	path := configOf(setup).BinaryPath
	program, err := locate.Find(agent.Command, setup.Environ, locate.Override{Source: "the config", Value: path})
	if err != nil {
		found.Detail, found.Fix = err.Error()+".", agent.Install
		if path != "" {
			found.Reason = doctor.OverrideInvalid
		}
		return doctor.Report{Checks: []doctor.Check{found}}
	}
	return doctor.Report{Checks: []doctor.Check{
		{Name: "Executable", Status: doctor.OK, Detail: program.Path},
		unknownLogin,
	}}
}

var unknownLogin = doctor.Check{
	Name: "Authentication", Status: doctor.Unknown, Reason: doctor.AuthUnknown,
	Detail: "An ACP agent shows whether it is signed in only when it runs.",
}
