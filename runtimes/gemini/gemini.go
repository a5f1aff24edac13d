// Package gemini runs Google's Gemini CLI, over "gemini --acp".
package gemini

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/schema"
)

// New returns the runtime "gemini".
func New() runtimes.Runtime {
	return adapter{acpclient.Runtime{
		ID: "gemini", Aliases: []string{"gemini-cli"}, Agent: agent, Args: []string{"--acp"},
		Quirks: acpclient.Quirks{
			ModelGiven: true, DirsGiven: true, SavesLate: true, MustAnswer: true, Guarded: []string{".gemini", ".env"},
			ThoughtsApart: true, Prices: prices.Google, Aside: aside, Expand: expand, QuotaReset: dailyReset,
		},
		ConfigSchema: schema.Of[config](),
		// It takes no budget, because it tells its usage only when the turn is over.
		Can: func(can *runtimes.Capabilities) {
			can.Reasoning, can.AgentSelection = false, false
			can.MaxTurns = true
		},
		Prepare: prepare, SettingsFiles: settingsFiles, ListCommands: listCommands,
	}}
}

type adapter struct{ acpclient.Runtime }

var _ runtimes.ProjectReader = adapter{}

var agent = agentcli.Agent{
	Name: "Gemini CLI", Command: "gemini", Override: "GEMINI_BIN",
	Package: "@google/gemini-cli", Tested: "0.72",
	Install: "npm install -g @google/gemini-cli",
	SignIn: "Give it a valid GEMINI_API_KEY: `paddock login gemini --api-key`. " +
		"Google no longer accepts personal accounts in Gemini CLI.",
	Recipe: doctor.Recipe{Node: "20.0.0"},
	Login: doctor.LoginFlow{
		Kind: doctor.InTerminal,
		Hint: "Google no longer accepts personal accounts here, so most people need an API key. " +
			"For a Code Assist licence or Vertex AI, or to switch to your key, type /auth.",
	},
	Keys: []string{"GEMINI_API_KEY"}, KeyInUse: keyInUse, Refusal: "no longer supported for Gemini Code Assist",
}

type config struct {
	agentcli.Config
	ThinkingBudget *int `json:"thinking_budget,omitempty" jsonschema:"Most tokens to think for: 0 is none, -1 is any."`
}

func configOf(setup runtimes.Setup) (c config) {
	_ = setup.Config.Decode(&c) // A run's config has passed the schema.
	return c
}

// Validate refuses what Gemini CLI would ignore or misread in silence.
func (a adapter) Validate(request runtimes.Request) error {
	c := configOf(request.Setup)
	request.Trusted = request.Trusted || a.Project(request.Setup).Trusted
	switch {
	case c.ThinkingBudget != nil && *c.ThinkingBudget < -1:
		return errors.New("runtime_config.thinking_budget must be -1 or more")
	case request.PermissionMode != "" && c.HasFlag("--approval-mode", "--yolo", "-y"):
		return errors.New("extra_args already choose an approval mode: leave out that or the permission mode")
	case agentcli.Model(request) != "" && c.HasFlag("--model", "-m"):
		return errors.New("extra_args already choose a model: leave out that or the model")
	case len(request.MCPServers) > 0 && restricted(request):
		return fmt.Errorf("%s starts no MCP server in this folder until you trust it", agent.Name)
	}
	for _, dir := range request.ExtraDirs {
		if strings.Contains(dir, ",") {
			return fmt.Errorf("%s does not take an extra folder with a comma in its path: %s", agent.Name, dir)
		}
	}
	return errors.Join(validateMaxTurns(request), a.Runtime.Validate(request))
}

func (a adapter) Turn(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	if restricted(turn.Request) && len(userSettings(turn.Setup).MCPServers) > 0 {
		const message = "Gemini CLI also leaves your own MCP servers off in this folder until you trust it."
		turn.Emit(runtimes.Notice{Code: runtimes.NoticeWarning, Message: message})
	}
	if variable := overridingKey(turn.Setup); variable != "" {
		turn.Emit(agent.Overridden(variable))
	}
	return a.Runtime.Turn(ctx, turn)
}
