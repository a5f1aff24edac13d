// Package codex runs OpenAI's Codex CLI. It uses "codex app-server", which
// streams and asks for permission, and the plainer "codex exec --json" where the
// config has extra_args, which only that takes, or where there is no app-server.
package codex

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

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
	doctor.Checker
} = adapter{}

var agent = agentcli.Agent{
	Name: "Codex", Command: "codex", Override: "CODEX_BIN", Shortcut: native,
	Places: []string{".codex/packages"}, Package: "@openai/codex", Tested: "0.177",
	Install: "npm install -g @openai/codex",
	SignIn:  "Run `codex login`, or set a valid CODEX_API_KEY (Codex ignores OPENAI_API_KEY).",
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
		Workspace: true, HistorySeed: true,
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
	return errors.Join(err, agentcli.RequirePrompt(request))
}

func (adapter) Turn(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	if keyOverridesSubscription(turn.Setup) {
		turn.Emit(agent.Overridden("CODEX_API_KEY"))
	}
	outcome, reached, err := run(ctx, turn)
	if !reached.promptRead {
		turn.InputUnread()
	}
	return outcome, err
}

func run(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, progress, error) {
	rules, err := restrictions(turn.Request)
	switch {
	case err != nil:
		return runtimes.Outcome{}, progress{}, err
	case rules != "":
		return runWithRules(ctx, turn, rules)
	case wantsExec(turn.Setup):
		return execute(ctx, turn)
	}
	outcome, reached, err := converse(ctx, turn, "")
	if reached.greeted || !lacksAppServer(ctx, turn.Setup) {
		return outcome, reached, err
	}
	if turn.BudgetUSD > 0 {
		const message = "This Codex has no app-server, so it tells its usage too late to keep a budget."
		return outcome, reached, &runtimes.Error{Code: runtimes.CodeBudget, Message: message, Fix: agent.Install}
	}
	const message = "This Codex has no app-server, so it neither streams nor asks: what needs permission is denied."
	turn.Emit(runtimes.Notice{Code: "no_app_server", Message: message + " To update it: " + agent.Install})
	return execute(ctx, turn)
}

func runWithRules(ctx context.Context, turn *runtimes.Turn, rules string) (runtimes.Outcome, progress, error) {
	if wantsExec(turn.Setup) {
		return runtimes.Outcome{}, progress{}, &runtimes.Error{
			Code:    runtimes.CodeProcessError,
			Message: "With extra_args, Codex can't apply the rules in .codex/rules while this folder is not trusted.",
			Fix:     "Leave out extra_args, or trust the folder.",
		}
	}
	dir, err := writeRulesDir(turn.Setup, rules)
	defer os.RemoveAll(dir)
	if err != nil {
		return runtimes.Outcome{}, progress{}, fmt.Errorf("copy the folder's rules: %w", err)
	}
	return converse(ctx, turn, dir)
}

// lacksAppServer is asked only after a failure, so that no healthy run pays for it.
func lacksAppServer(ctx context.Context, setup runtimes.Setup) bool {
	help, err := agent.Probe(ctx, setup, "app-server", "--help")
	if err != nil || help.Exit.Success() && strings.Contains(help.Stdout, "app-server") {
		return false
	}
	version, err := agent.Probe(ctx, setup, "--version")
	return err == nil && version.Exit.Success()
}
