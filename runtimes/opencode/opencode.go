// Package opencode runs opencode 1 and 2, over "opencode acp". What version 1 leaves out
// there, which is subagents, retries and most of the usage, comes from the HTTP API that the
// same process serves. An agent that is built on version 1 describes itself as a [Brand].
package opencode

import (
	"context"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// New returns the runtime "opencode".
func New() runtimes.Runtime { return bothVersions{adapter: original().adapter()} }

// The npm packages of the two versions.
const (
	firstPackage  = "opencode-ai"
	secondPackage = "@opencode/cli"
)

var agent = agentcli.Agent{
	Name: "opencode", Command: "opencode", Override: "OPENCODE_BIN", Places: []string{".opencode/bin"},
	Package: firstPackage, Tested: "1.19",
	Install: "npm install -g opencode-ai",
	SignIn:  "Run `paddock login opencode`, or set a valid key for the model's provider.",
	Recipe:  doctor.Recipe{Variants: []string{secondPackage}, Script: "https://opencode.ai/install"},
	Login:   doctor.LoginFlow{Args: []string{"auth", "login"}, Kind: doctor.InTerminal},
	Keys:    []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY", "OPENCODE_API_KEY"},
}

func original() Brand {
	return Brand{
		Agent: agent, Aliases: []string{"opencode-acp"}, DefaultAgent: "build", Scope: "@opencode-ai",
		Files: []string{"opencode.json", "opencode.jsonc"}, Folders: []string{".opencode"},
		Unstoppable: projectPlugins,
	}
}

// bothVersions is version 1's adapter, but for what it hands to version 2's.
type bothVersions struct{ adapter }

// likely returns the adapter of the installed version, as far as that is known without a start.
func (v bothVersions) likely(setup runtimes.Setup) adapter {
	install, _ := agent.Peek(setup)
	if isSecond(install.Program, install.Version) {
		return second()
	}
	return v.adapter
}

func (v bothVersions) Capabilities(ctx context.Context, setup runtimes.Setup) runtimes.Capabilities {
	return v.likely(setup).Capabilities(ctx, setup)
}

func (v bothVersions) Validate(request runtimes.Request) error {
	return v.likely(request.Setup).Validate(request)
}

func (v bothVersions) Turn(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	if runsSecond(ctx, turn.Setup) {
		return second().Turn(ctx, turn)
	}
	if err := v.adapter.Validate(turn.Request); err != nil { // The guess may have been the other version.
		turn.InputUnread()
		return runtimes.Outcome{}, err
	}
	return v.adapter.Turn(ctx, turn)
}

func (v bothVersions) Check(ctx context.Context, setup runtimes.Setup) doctor.Report {
	if runsSecond(ctx, setup) {
		return second().examine(ctx, setup, listSecondModels)
	}
	return v.adapter.Check(ctx, setup)
}
