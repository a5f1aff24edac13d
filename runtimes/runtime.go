package runtimes

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/paddock-app/paddock/sandbox"
)

// A Runtime is one way to get work done. It must be safe for concurrent use, and
// should pass the suite in package runtimetest.
type Runtime interface {
	Describe() Descriptor
	// Capabilities says what the runtime can do with this setup. It must be
	// quick, and must cope with a config that is incomplete.
	Capabilities(ctx context.Context, setup Setup) Capabilities
	// Turn carries out one run, and reports progress through turn. It returns
	// soon after ctx ends. An [*Error] gives a failure its code and fix.
	Turn(ctx context.Context, turn *Turn) (Outcome, error)
}

// A Validator is a Runtime with rules of its own about input. Validate is called
// before anything starts or is recorded, and its error counts as [ErrInvalid].
type Validator interface {
	Validate(request Request) error
}

// A ProjectReader is a Runtime that loads hooks, servers or settings from its
// working folder, and leaves them off unless [Request.Trusted] is set.
type ProjectReader interface {
	Project(setup Setup) Project
}

// Project is what a working folder would add to a run.
type Project struct {
	// Files lists the configuration that is loaded only with trust.
	Files []string
	// Trusted is set where the agent's own settings already trust the folder.
	Trusted bool
	// Mode is what the agent's own settings put in force for a run that names no
	// mode, and TrustedMode is the same once the folder is trusted. Empty is [ModeAsk].
	Mode        PermissionMode
	TrustedMode PermissionMode
}

// A Descriptor says what a runtime is.
type Descriptor struct {
	ID      string   `json:"id"`
	Name    string   `json:"name"`
	Aliases []string `json:"aliases"`
	// ConfigSchema is the JSON Schema of the runtime's [Config]. If it has the
	// property "env", those variables become a layer of the child's environment.
	ConfigSchema json.RawMessage `json:"configSchema"`
	// KeyVariables maps a secret's usual name to the variable in which the runtime
	// reads it, where those differ.
	KeyVariables map[string]string `json:"-"`
}

// A Setup is where and how a runtime is started.
type Setup struct {
	Config Config
	// Dir is the working folder: absolute, with links resolved.
	Dir string
	// Environ is a child's whole environment, as NAME=value.
	Environ []string
	// Account is the name of [Options.Account], for advice.
	Account string
	// Secrets holds what a [SecretSender] has declared, by each use's first name.
	Secrets map[string]string `json:"-"`
	// Sandbox is the host's.
	Sandbox *sandbox.Sandbox `json:"-"`
}

// Capabilities says which input a runtime honours. Branch on these, and never on
// a runtime's id.
type Capabilities struct {
	Streaming        bool `json:"streaming"`        // Text arrives as it is written.
	SessionResume    bool `json:"sessionResume"`    // Options.NativeID
	ModelSelection   bool `json:"modelSelection"`   // Options.Model, Input.Model
	Reasoning        bool `json:"reasoning"`        // Options.Effort
	Images           bool `json:"images"`           // Input.Images
	Workspace        bool `json:"workspace"`        // Works in Options.Dir and ExtraDirs.
	AgentSelection   bool `json:"agentSelection"`   // Options.Agent
	MidRunInput      bool `json:"midRunInput"`      // Run.Send
	HistorySeed      bool `json:"historySeed"`      // Options.History
	SystemPrompt     bool `json:"systemPrompt"`     // Options.SystemPrompt
	MaxTokens        bool `json:"maxTokens"`        // The config can cap an answer's length.
	CostBudget       bool `json:"costBudget"`       // Options.BudgetUSD
	StructuredOutput bool `json:"structuredOutput"` // Options.Schema
	ToolAllowlist    bool `json:"toolAllowlist"`    // Options.OnlyTools
	ProfileSelection bool `json:"profileSelection"` // Options.Profile
	Permissions      bool `json:"permissions"`      // Asks before it acts; Options.AllowedTools.
	MCPServers       bool `json:"mcpServers"`       // Options.MCPServers
	MaxTurns         bool `json:"maxTurns"`         // Options.MaxTurns
	Commands         bool `json:"commands"`         // Input.Expand runs a /command; see CommandLister.
	FileMentions     bool `json:"fileMentions"`     // Input.Expand reads each @file.

	// SessionFork is for Options.Fork.
	SessionFork bool `json:"-"`
	// ForkBefore is for Options.ForkBefore.
	ForkBefore bool `json:"-"`
	// ReadsMentions is set for an agent that reads each @file itself. For other runtimes
	// with FileMentions, the run adds the files to the input's text.
	ReadsMentions bool `json:"-"`
	// Warm is set for a runtime that makes use of Options.Warm.
	Warm bool `json:"-"`
	// CallsTools is set for a runtime that takes Options.Tools as [Request.Tools].
	// Others need MCPServers for them.
	CallsTools bool `json:"-"`
	// Efforts lists the values of Options.Effort. If it is empty, any is passed on.
	Efforts []string `json:"-"`
	// PermissionModes lists the values of Options.PermissionMode.
	PermissionModes []PermissionMode `json:"-"`
}

// Names lists the capabilities that are set, by their names in JSON.
func (c Capabilities) Names() []string {
	var has map[string]bool
	doc, _ := json.Marshal(c)
	_ = json.Unmarshal(doc, &has)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(has)), func(name string) bool { return !has[name] })
}

// An Outcome is what a turn has to report besides its events. It counts also
// when the turn fails.
type Outcome struct {
	// ExitCode or Signal says how the process ended, where there was one.
	ExitCode *int
	Signal   string
	// FilesChanged lists what the agent's edit tools wrote.
	FilesChanged []string
	// Unresumable takes back the native id of a session that the agent did not
	// keep. The next run then starts as this one did, from the same id or from
	// the earlier messages.
	Unresumable bool
	// Structured is added to [Result.Structured].
	Structured map[string]any
}
