// Package acpclient makes a runtime of an agent that speaks the Agent Client Protocol.
// It knows the protocol alone; what is particular to an agent is in its [Runtime].
package acpclient

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/schema"
)

// A Runtime describes an agent, and runs it. Only ID and Agent are required:
//
//	acpclient.Runtime{ID: "mine", Agent: agentcli.Agent{Name: "Mine", Command: "mine"}, Args: []string{"acp"}}
//
// An adapter that has more to say, such as its own doctor rows, embeds it.
type Runtime struct {
	ID      string
	Aliases []string
	Agent   agentcli.Agent
	// Args make the program speak ACP, and Env is added to its environment.
	Args   []string
	Env    runtimes.Env
	Quirks Quirks

	// ConfigSchema defaults to that of [agentcli.Config].
	ConfigSchema json.RawMessage
	// Can changes the capabilities that the protocol gives.
	Can func(*runtimes.Capabilities)
	// Prepare fills in the dialect of a process that is about to start.
	Prepare func(ctx context.Context, request runtimes.Request, dialect *Dialect) error
	// SettingsFiles lists the files and folders that the agent reads as it starts. With it
	// and a [Dialect.Transcript], the process can be kept for the next run.
	SettingsFiles func(request runtimes.Request) []string
	// QuirksOf, if set, gives the quirks of the agent that has this name in its greeting.
	QuirksOf func(name string) Quirks
	// ListCommands finds the commands without starting the agent. By default the agent is
	// asked, in an empty folder.
	ListCommands func(setup runtimes.Setup, trusted bool) []runtimes.Command
}

// Quirks are the ways in which an agent departs from the protocol, or goes beyond it.
type Quirks struct {
	// These are set where the launch carries the model, the effort or the extra folders.
	ModelGiven, EffortGiven, DirsGiven bool
	// LocalServersGiven is set where it carries the MCP servers that are commands.
	LocalServersGiven bool
	// Untested is set for an agent whose habits are unknown. It is signed in through the
	// protocol if it demands that, and the user is told when it acts without asking.
	Untested bool
	// HidesMode is set where a session may be in another mode than it says.
	HidesMode bool
	// ClientWrites is set for an agent that edits without asking, unless the client offers
	// to write its files. Paddock then does, and asks.
	ClientWrites bool
	// Remarks is set where the agent's own lines, and its errors, come as the model's text
	// with "Info: ", "Warning: " or "Error: " in front.
	Remarks bool
	// SumsUsage is set where a prompt's usage includes the process's earlier prompts.
	SumsUsage bool
	// ThoughtsApart is set where neither the output nor the total includes the thoughts.
	ThoughtsApart bool
	// FailsSilently is set where a turn that failed looks like one in which nothing was said.
	FailsSilently bool
	// DetachesServer is set where the program starts its own server as it would a background job.
	DetachesServer bool
	// Steers is set where a second prompt joins the turn and doesn't cancel it.
	Steers bool
	// SavesLate is set where a session whose first request fails or is cancelled
	// is deleted. Its id is then told only once the model answers.
	SavesLate bool
	// MustAnswer is set where a turn that the provider blocked looks like one that
	// completed without text.
	MustAnswer bool
	// Guarded names the files and folders whose edits ask even in accept-edits,
	// because the agent runs what they say.
	Guarded []string
	// Unannounced names the commands that the agent has and does not list.
	Unannounced []string
	// Hidden names those that are not offered, since they would overrule the run's mode or folder.
	Hidden []string
	// Prices, if set, estimates the cost for an agent that reports only tokens.
	Prices prices.Provider
	// Aside recognises text that is the agent's and not the model's. Its notice is
	// emitted in place of the text, unless it is empty.
	Aside func(text string) (runtimes.Notice, bool)
	// Expand returns the prompt for a command that the agent runs only in its own terminal.
	Expand func(request runtimes.Request) (prompt string, ok bool)
	// QuotaReset returns when a spent quota resets, where the agent's message has no time.
	QuotaReset func(message string, now time.Time) *time.Time
}

// A Dialect is how one process is started and understood. It may serve several runs, whose
// requests differ only in their input. Every field may be left as it is.
type Dialect struct {
	// Launch starts as the runtime's Args and Env. The config's extra_args come after it.
	Launch agentcli.Launch
	// Secret is a value of Launch that the agent's tools could print.
	Secret string
	// Cleanups are called once the process has ended, or if it never starts.
	Cleanups []func()

	// Mode picks the agent's mode, given the current one. "" leaves it.
	Mode func(current string) string
	// Fixed holds the values to which other settings are put, by category, if the agent has them.
	Fixed map[string]string
	// ModelName returns the name to show for the agent's id of a model, which may be "".
	ModelName func(id string) string
	// ModelWrote reports whether the text with which a turn ended is the model's. See [Quirks.Remarks].
	ModelWrote func(ctx context.Context, text string) bool
	// Unwrap returns the call that a permission request stands for, given the request's own.
	Unwrap func(call json.RawMessage) json.RawMessage
	// StartsEmpty knows the files that the agent reads before it writes them, and can't do without.
	StartsEmpty func(path string) bool
	// Literal escapes the value of an MCP server's variable or header, for an agent that would expand it.
	Literal func(value string) string
	// Tool adds to a call what the agent tells in its own way.
	Tool func(*Call)
	// Watch is called before a run's first prompt. The function that it returns is
	// called after the last, while the agent lives, and may put the run's error more exactly.
	Watch func(ctx context.Context, session Session) (finish func(error) error, err error)
	// HookAtEnd is set where a hook of the user's runs, unreported, after the model's last answer.
	HookAtEnd bool
	// HasHooks is set where hooks or plugins of the user's may write files, unreported, with a
	// tool call or as the turn ends.
	HasHooks bool
	// OwnUsage is set where that function emits the run's usage, in place of the protocol's.
	OwnUsage bool
	// CostSoFar returns what a session has cost, for an agent that doesn't tell when it resumes one.
	CostSoFar func(ctx context.Context, id string) *float64

	// SessionDir is for an agent that resumes a session only in the folder where it
	// began. It returns that folder, or "" if it can't tell.
	SessionDir func(ctx context.Context, id string) string
	// ForkBefore copies a session without the turns since a time, and returns the copy's id.
	ForkBefore func(ctx context.Context, id string, before time.Time) (string, error)
	// Seed adds a message to a session, without calling the model.
	Seed func(ctx context.Context, id, text string) error
	// Transcript returns a value that changes when anyone adds to the session.
	Transcript func(id string) string
}

// A Session is a run's open conversation, as [Dialect.Watch] sees it.
type Session struct {
	ID   string
	Turn *runtimes.Turn
	// Permit decides a request that did not come through the protocol.
	Permit func(context.Context, Call) bool
	// SubagentCall reports the state of a call by the subagent that the call parent started.
	SubagentCall func(parent string, call Call)
	// Retry says that the model's unfinished text starts again at that time.
	Retry func(at time.Time)
	// Stored says that the agent has saved one more of the prompts.
	Stored func()
	// Filled says how many tokens the context holds.
	Filled func(tokens int64)
	// Bill emits the usage of one model request. See [Quirks.Prices].
	Bill func(runtimes.Usage)
	// Fail cancels the run's prompts, and fails it.
	Fail func(*runtimes.Error)
	// Guard is for each goroutine of the dialect. See [agentcli.Conn.Guard].
	Guard func(func())
}

var _ interface {
	runtimes.Runtime
	runtimes.Validator
	runtimes.CommandLister
	doctor.Checker
	doctor.Guided
} = Runtime{}

// Describe implements [runtimes.Runtime].
func (r Runtime) Describe() runtimes.Descriptor {
	configSchema := r.ConfigSchema
	if configSchema == nil {
		configSchema = schema.Of[agentcli.Config]()
	}
	return runtimes.Descriptor{
		ID: r.ID, Name: r.Agent.Name, Aliases: append([]string{}, r.Aliases...), ConfigSchema: configSchema,
	}
}

// Capabilities are the protocol's. An agent tells its own only once it runs, and
// input that it lacks then fails the run before the prompt is sent.
func (r Runtime) Capabilities(context.Context, runtimes.Setup) runtimes.Capabilities {
	can := runtimes.Capabilities{
		Streaming: true, SessionResume: true, ModelSelection: true, Reasoning: true, Images: true, Workspace: true,
		AgentSelection: true, HistorySeed: true, Permissions: true, MCPServers: true,
		Commands: true, FileMentions: true,
		MidRunInput: r.Quirks.Steers, Warm: r.SettingsFiles != nil, PermissionModes: agentcli.Modes(),
	}
	if r.Can != nil {
		r.Can(&can)
	}
	return can
}

// Validate implements [runtimes.Validator].
func (Runtime) Validate(request runtimes.Request) error {
	if request.PermissionMode == runtimes.ModePlan && request.Agent != "" && request.Agent != planMode {
		return errors.New("an agent and the mode plan both choose the ACP session's mode: leave one out")
	}
	return agentcli.RequirePrompt(request)
}

// Guide implements [doctor.Guided].
func (r Runtime) Guide() doctor.Guide { return r.Agent.Guide() }

// Check finds the program and its version, and leaves the rest unknown.
func (r Runtime) Check(ctx context.Context, setup runtimes.Setup) doctor.Report {
	return r.Agent.Examine(ctx, setup, func(*agentcli.Findings) {})
}
