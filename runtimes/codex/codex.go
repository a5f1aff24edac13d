// Package codex runs OpenAI's Codex CLI. It uses "codex app-server", which
// streams and asks for permission, and the plainer "codex exec --json" where the
// config has extra_args, which only that takes.
package codex

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/cost"
	"github.com/paddock-app/paddock/runtimes/internal/schema"
)

// New returns the runtime "codex".
func New() runtimes.Runtime { return adapter{} }

type adapter struct{}

var _ interface {
	runtimes.Validator
	runtimes.ProjectReader
	runtimes.CommandLister
	doctor.Checker
} = adapter{}

var agent = agentcli.Agent{
	Name: "Codex", Command: "codex", Override: "CODEX_BIN", Shortcut: native,
	Places: []string{".codex/packages"}, Package: "@openai/codex", Tested: "0.177", Minimum: "0.160.0",
	Install: "npm install -g @openai/codex",
	SignIn:  "Run `paddock login codex`, or set a valid CODEX_API_KEY (Codex ignores OPENAI_API_KEY).",
	Recipe: doctor.Recipe{
		Node: "16.0.0", ScriptEnv: map[string]string{"CODEX_NON_INTERACTIVE": "1"},
		Script: "https://chatgpt.com/codex/install.sh", WindowsScript: "https://chatgpt.com/codex/install.ps1",
	},
	Login: doctor.LoginFlow{Kind: doctor.InBrowser},
	Keys:  []string{"OPENAI_API_KEY"}, KeyInUse: keyInUse,
}

func (adapter) Describe() runtimes.Descriptor {
	return runtimes.Descriptor{
		ID: "codex", Name: agent.Name, Aliases: []string{}, ConfigSchema: schema.Of[agentcli.Config](),
		KeyVariables: map[string]string{"OPENAI_API_KEY": "CODEX_API_KEY"},
	}
}

func wantsExec(setup runtimes.Setup) bool { return len(agentcli.ConfigOf(setup).ExtraArgs) > 0 }

func (adapter) Capabilities(_ context.Context, setup runtimes.Setup) runtimes.Capabilities {
	can := runtimes.Capabilities{
		SessionResume: true, SessionFork: true, ModelSelection: true, Reasoning: true, Images: true,
		Workspace: true, HistorySeed: true, FileMentions: true,
		SystemPrompt: true, StructuredOutput: true, ProfileSelection: true, MCPServers: true,
		Efforts:         []string{"none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra", "persistent"},
		PermissionModes: agentcli.Modes(),
	}
	if wantsExec(setup) {
		can.PermissionModes = can.PermissionModes[1:]
	} else {
		can.Streaming = true
		can.MidRunInput = true
		can.Permissions = true
		can.CostBudget = true // "exec" tells its usage only when the turn is over.
		can.MaxTurns = true
		can.Commands = true
		can.ForkBefore = true
		can.Warm = true
	}
	return can
}

// Validate refuses what Codex would ignore or misread in silence.
func (adapter) Validate(request runtimes.Request) error {
	for name, server := range request.MCPServers {
		if server.Type == "sse" {
			return fmt.Errorf("MCP server %q uses SSE, which Codex does not speak", name)
		}
	}
	if request.NativeID != "" && uuid.Validate(request.NativeID) != nil {
		return fmt.Errorf("%q is not the id of a Codex session, which is a UUID", request.NativeID)
	}
	if request.PermissionMode != "" && agentcli.ConfigOf(request.Setup).HasFlag(sandboxFlags...) {
		return errors.New("extra_args already choose a sandbox: leave out that or the permission mode")
	}
	if model := agentcli.Model(request); model != "" {
		if failure := cost.CheckBudget(request, prices.OpenAI, model); failure != nil {
			return failure
		}
	}
	_, err := readProfile(request)
	return errors.Join(err, validateServerEnv(request), validateCommand(request), agentcli.RequirePrompt(request))
}

func (adapter) Turn(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	if keyOverridesSubscription(turn.Setup) {
		turn.Emit(agent.Overridden("CODEX_API_KEY"))
	}
	if wantsExec(turn.Setup) {
		return execute(ctx, turn)
	}
	return converse(ctx, turn)
}
