// Package claude runs Claude Code over its two-way stream-json protocol.
package claude

import (
	"context"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/schema"
)

// New returns the runtime "claude".
func New() runtimes.Runtime { return adapter{} }

type adapter struct{}

var _ interface {
	runtimes.Validator
	runtimes.ProjectReader
	runtimes.CommandLister
	doctor.Checker
} = adapter{}

var agent = agentcli.Agent{
	Name: "Claude Code", Command: "claude", Override: "CLAUDE_BIN",
	Aliases: []string{"claude-code"}, Places: []string{".claude/local", ".local/share/claude"},
	Package: "@anthropic-ai/claude-code", Tested: "2.1", Minimum: "2.1.114",
	Install: "npm install -g @anthropic-ai/claude-code",
	SignIn:  "Run `paddock login claude`, or set a valid ANTHROPIC_API_KEY.",
	Recipe: doctor.Recipe{
		Node: "18.0.0", Script: "https://claude.ai/install.sh", WindowsScript: "https://claude.ai/install.ps1",
	},
	Login: doctor.LoginFlow{Args: []string{"auth", "login"}, Kind: doctor.InBrowserWithCode},
	Keys:  []string{"ANTHROPIC_API_KEY"}, KeyInUse: keyInUse,
}

func (adapter) Describe() runtimes.Descriptor {
	return runtimes.Descriptor{
		ID: "claude", Name: agent.Name, Aliases: []string{"claude-code"}, ConfigSchema: schema.Of[agentcli.Config](),
	}
}

func (adapter) Capabilities(context.Context, runtimes.Setup) runtimes.Capabilities {
	return runtimes.Capabilities{
		Streaming: true, SessionResume: true, SessionFork: true, ModelSelection: true, Reasoning: true, Images: true,
		Workspace: true, AgentSelection: true, MidRunInput: true, HistorySeed: true, SystemPrompt: true,
		CostBudget: true, StructuredOutput: true, ToolAllowlist: true, Permissions: true, MCPServers: true,
		MaxTurns: true, Commands: true, FileMentions: true, ReadsMentions: true, ForkBefore: true, Warm: true,
		Efforts:         []string{"low", "medium", "high", "xhigh", "max"},
		PermissionModes: agentcli.Modes(),
	}
}

func (adapter) Validate(request runtimes.Request) error { return agentcli.RequirePrompt(request) }

func (adapter) Turn(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	return converse(ctx, turn)
}
