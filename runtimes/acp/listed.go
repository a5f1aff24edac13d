package acp

import (
	"context"
	"errors"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/schema"
)

// Listed returns a runtime for each other agent of ACP's registry. None has been tested.
func Listed() []runtimes.Runtime {
	all := make([]runtimes.Runtime, len(rows))
	for i, r := range rows {
		all[i] = r.runtime()
	}
	return all
}

type listedConfig struct {
	agentcli.Config
	AuthMethod string `json:"auth_method,omitempty" jsonschema:"How to sign in, where the agent offers several ways."`
}

type listed struct {
	acpclient.Runtime
	row row
}

var _ interface {
	runtimes.ProjectReader
	configinfo.Optional
} = listed{}

func (r row) runtime() listed {
	agent := agentcli.Agent{
		Name: r.name, Command: r.command, Override: strings.ToUpper(r.id) + "_BIN", Package: r.npm, OnRequest: true,
		Install: "Install it from https://" + r.site,
		SignIn:  "Sign in with " + r.name + " itself, or set a valid key for it.",
	}
	if r.npm != "" {
		agent.Install = "npm install -g " + r.npm
	}
	runtime := untested(r.id, agent)
	runtime.Args = strings.Fields(r.args)
	runtime.ConfigSchema = schema.Of[listedConfig]()
	return listed{Runtime: runtime, row: r}
}

func (l listed) Describe() runtimes.Descriptor {
	described := l.Runtime.Describe()
	described.Name += " (untested)"
	return described
}

func (l listed) Project(setup runtimes.Setup) (project runtimes.Project) {
	for _, dir := range agentcli.UpToRoot(setup.Dir) {
		if !agentcli.SamePath(dir, proc.Home(setup.Environ)) {
			project.Files = append(project.Files, agentcli.Existing(setup.Dir, dir, l.row.project...)...)
		}
	}
	return project
}

func (l listed) Validate(request runtimes.Request) error {
	return errors.Join(l.Agent.RequireTrust(request, l.Project(request.Setup)), l.Runtime.Validate(request))
}

// find starts nothing. A program whose name others have too, such as goose, counts as the
// agent only if the user has named it, if it is the agent's package, or if the agent has been used.
func (l listed) find(setup runtimes.Setup) (path string, isAgent bool) {
	install, found := l.Agent.Peek(setup)
	if !found {
		return "", false
	}
	home := proc.Home(setup.Environ)
	return install.Path, len(l.row.home) == 0 || l.isNamed(setup) || agentcli.InPackage(install.Program, l.row.npm) ||
		len(agentcli.Existing(home, home, l.row.home...)) > 0
}

func (l listed) isNamed(setup runtimes.Setup) bool {
	return agentcli.ConfigOf(setup).BinaryPath != "" || proc.Getenv(setup.Environ, l.Agent.Override) != ""
}

func (l listed) Installed(setup runtimes.Setup) bool {
	_, isAgent := l.find(setup)
	return isAgent
}

// Check only looks for the program: started, an unknown one might do anything.
func (l listed) Check(_ context.Context, setup runtimes.Setup) doctor.Report {
	missing := doctor.Check{Name: "Executable", Status: doctor.Fail, Reason: doctor.NotOnPath, Fix: l.Agent.Install}
	switch path, isAgent := l.find(setup); {
	case isAgent:
		untested := "Untested: Paddock knows only how to start " + l.row.name + ", which may act without asking."
		return doctor.Report{Checks: []doctor.Check{
			{Name: "Executable", Status: doctor.OK, Detail: path},
			{Name: "Version", Status: doctor.Unknown, Reason: doctor.UntestedVersion, Detail: untested},
			unknownLogin,
		}}
	case path != "":
		missing.Detail = path + " may be another program of the same name."
		missing.Fix = "If it is " + l.row.name + ", run `paddock config set " + l.ID + ".binary_path \"" + path + "\"`."
	case l.isNamed(setup):
		missing.Reason = doctor.OverrideInvalid
		missing.Detail = "binary_path or " + l.Agent.Override + " names no program that can be run."
		missing.Fix = "Correct that path, or remove it."
	default:
		missing.Detail = l.row.command + " was not found on PATH, or in any usual place."
	}
	return doctor.Report{Checks: []doctor.Check{missing}}
}
