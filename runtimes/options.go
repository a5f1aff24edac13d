package runtimes

import (
	"encoding/json"
	"time"

	"github.com/paddock-app/paddock/internal/userfile"
)

// Limits on an [Input].
const (
	MaxPromptBytes = 4 << 20
	MaxImageBytes  = 20 << 20
)

// Options configures a [Session]. The zero value starts a new conversation in
// the current folder with the agent's own defaults. Most fields need one of the
// runtime's [Capabilities].
//
// Its JSON holds all but Tools, ProjectRules, OnPermission, Warm and Observer.
type Options struct {
	// ID continues the session that the host's Journal knows by this id. If it
	// is empty, the session gets a new one.
	ID string
	// NativeID continues a conversation by the agent's own id for it.
	NativeID string
	// Fork continues a copy of NativeID's conversation, under a new native id, and
	// leaves the original as it is.
	Fork bool
	// ForkBefore leaves out of the copy every turn that began at or after this time, such
	// as the moment at which one of the original's runs was started.
	ForkBefore time.Time
	// History holds earlier messages for a conversation that has no native id.
	History []Message
	// Label is the caller's own note, which is recorded with each run.
	Label string
	// Name becomes the session's name, which the history shows in place of its title.
	Name string
	// Interactive says that a person follows the session and may come back to it, as in a
	// chat. The history counts a session with no such run as scripted.
	Interactive bool

	Config Config
	// Context is the caller's data, for runtimes that run the user's code.
	Context map[string]any
	// PromptTransform rewrites {"prompt_xml": …} before the runtime gets it, and
	// OutputTransform rewrites the final answer, {"output": …}, which is then not
	// streamed. Each is a saved transform, or a .js or .wasm file.
	PromptTransform string
	OutputTransform string

	// Dir is the working folder, and ExtraDirs are more that the agent may use.
	Dir       string
	ExtraDirs []string
	// Trusted lets the folder's own hooks, plugins and MCP servers run.
	// Distrusted keeps them off although the agent's own settings trust the folder.
	Trusted    bool
	Distrusted bool

	// A child's environment is layered, the later winning: the host's, the
	// secrets named in Keys, ProjectEnv, the config's "env", Env.
	Keys       []string
	ProjectEnv Env
	Env        Env
	// AgreedKeys names secrets that may go to whatever host the config names.
	AgreedKeys []string
	// Account needs a runtime that is an [AccountHolder]. Its folder wins over any variable.
	Account Account

	Model   string
	Effort  string
	Agent   string
	Profile string
	// SystemPrompt is added to the agent's own.
	SystemPrompt string
	// Schema is a JSON Schema for the final answer. A run whose answer misses it fails.
	Schema     json.RawMessage `json:",omitempty"`
	MCPServers map[string]MCPServer
	// Tools are run by Paddock, and an agent gets them as the MCP server "paddock".
	// Those that change data need permission.
	Tools Toolbox `json:"-"`

	// PermissionMode defaults to what the user set in the agent, else to ModeAsk.
	PermissionMode PermissionMode
	// AllowedTools are rules, such as Edit or Bash(git fetch *), for what needs no
	// permission. OnlyTools, if given, are all the tools there are.
	AllowedTools []string
	OnlyTools    []string
	// ProjectRules, if set, has more such rules, and takes those of [ScopeProject].
	ProjectRules ProjectRules `json:"-"`
	// OnPermission decides what the agent asks. If it is nil, all is denied.
	OnPermission PermissionFunc `json:"-"`

	// Timeout bounds each run, not counting time spent waiting for a decision.
	Timeout time.Duration
	// BudgetUSD bounds each run's cost.
	BudgetUSD float64
	// MaxTurns bounds how often each run may call the model.
	MaxTurns int
	// KeepProcesses lets what a run leaves in the background, such as a
	// development server, live until the session is closed.
	KeepProcesses bool
	// Warm keeps the agent's process for the next run, where the runtime can.
	Warm *Warm `json:"-"`
	// Observer, if set, looks at the working folders before and after each run.
	Observer Observer `json:"-"`
}

// UnmarshalJSON keeps the large integers of Context exact.
func (o *Options) UnmarshalJSON(doc []byte) error {
	type fields Options
	rest := struct {
		*fields
		Context json.RawMessage
	}{fields: (*fields)(o)}
	if err := json.Unmarshal(doc, &rest); err != nil || rest.Context == nil {
		return err
	}
	return userfile.Unmarshal(rest.Context, &o.Context)
}

// Env is a layer of environment variables. A nil value unsets its variable.
type Env map[string]*string

// A PermissionMode says how much an agent may do without asking.
type PermissionMode string

// The permission modes.
const (
	ModeAsk         PermissionMode = "ask"          // Ask before changing anything.
	ModeAcceptEdits PermissionMode = "accept-edits" // Edit the working folders freely.
	ModePlan        PermissionMode = "plan"         // Read and plan only.
	ModeBypass      PermissionMode = "bypass"       // Never ask.
)

// An MCPServer is a local Command or a remote URL, in the form that agents'
// "mcpServers" files use.
type MCPServer struct {
	// Type is "stdio", "http" or "sse". It defaults to one of the first two.
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}

// Input is what the user says in one turn.
type Input struct {
	// ID names the input in its [UserInput] event. [Run.Send] fills in one that is empty.
	ID     string
	Text   string
	Images []Image
	// Model overrides the session's for this run.
	Model string
	// Expand says that a person typed the text, so that a /command at its start runs and
	// each @file is read. Leave it off for text that may come from a stranger.
	Expand bool
}

// An Image is a PNG, JPEG, GIF or WebP file.
type Image struct {
	// MediaType is filled in from Data.
	MediaType string `json:"mediaType"`
	Data      []byte `json:"data"`
}

// A Message is an earlier part of a conversation.
type Message struct {
	Role Role   `json:"role"`
	Text string `json:"text"`
	// Images are those that the user sent with it.
	Images []Image `json:"images,omitempty"`
	// Tool is set for [RoleTool], and Text is then the call's output.
	Tool *ToolCall `json:"tool,omitempty"`
}

// A ToolCall is an earlier use of a tool.
type ToolCall struct {
	ID    string          `json:"id"`
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input,omitempty"`
	Error bool            `json:"error,omitempty"`
}

// A Role says where a message came from.
type Role string

// The roles.
const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleReasoning Role = "reasoning"
	RoleTool      Role = "tool"
	RoleSystem    Role = "system"
)
