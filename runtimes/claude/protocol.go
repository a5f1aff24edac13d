package claude

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// line is any line of Claude Code's output, as far as every line needs reading.
// The rarer kinds are decoded again as their own types.
type line struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	// Parent is set on a subagent's lines.
	Parent string      `json:"parent_tool_use_id"`
	Event  streamEvent `json:"event"`
}

// streamEvent is an event of the Messages API.
type streamEvent struct {
	Type    string  `json:"type"`
	Message message `json:"message"`
	Delta   struct {
		Text       string `json:"text"`
		Thinking   string `json:"thinking"`
		StopReason string `json:"stop_reason"`
	} `json:"delta"`
	Usage json.RawMessage `json:"usage"`
}

type messageLine struct {
	Message message `json:"message"`
	apiError
	// AgentID is set on a subagent's lines.
	AgentID string `json:"agent_id"`
	// HookFeedback is set on what a hook says to the model in the user's name.
	HookFeedback *struct{} `json:"hook_feedback"`
}

// apiError is set on a message that Claude Code made up to report a failure.
type apiError struct {
	Kind   string `json:"error"`
	Detail string `json:"api_error"`
}

// synthetic is the model of a message that Claude Code wrote itself.
const synthetic = "<synthetic>"

type rateLimitLine struct {
	Info rateLimit `json:"rate_limit_info"`
}

type taskLine struct {
	ID          string `json:"task_id"`
	Type        string `json:"task_type"`
	ToolUseID   string `json:"tool_use_id"`
	Description string `json:"description"`
}

type message struct {
	ID      string          `json:"id"`
	Model   string          `json:"model"`
	Content []block         `json:"content"`
	Usage   json.RawMessage `json:"usage"`
}

type block struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Thinking string `json:"thinking"`

	ID    string          `json:"id"`
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`

	ToolUseID string          `json:"tool_use_id"`
	Content   json.RawMessage `json:"content"`
	IsError   bool            `json:"is_error"`
}

// result reads a tool's result. Its content is a string or a list of blocks or,
// from a tool that the API runs itself, one block that may be an error.
func (b block) result() runtimes.ToolFinished {
	one := agentcli.As[agentcli.Content](b.Content)
	list := agentcli.As[[]agentcli.Content](b.Content)
	return runtimes.ToolFinished{
		ID: b.ToolUseID, Error: b.IsError || strings.HasSuffix(one.Type, "_error"),
		Output: cmp.Or(agentcli.As[string](b.Content), agentcli.TextOf(list), one.String()),
	}
}

type systemLine struct {
	SessionID string   `json:"session_id"`
	Model     string   `json:"model"`
	Tools     []string `json:"tools"`
	State     string   `json:"state"`
	Status    string   `json:"status"`
	KeySource string   `json:"apiKeySource"`
	Version   string   `json:"claude_code_version"`
	Commands  []string `json:"slash_commands"`

	PermissionMode string     `json:"permissionMode"`
	Tasks          []struct{} `json:"tasks"`

	Attempt     int     `json:"attempt"`
	MaxRetries  int     `json:"max_retries"`
	DelayMS     float64 `json:"retry_delay_ms"`
	ErrorStatus int     `json:"error_status"`
	Error       string  `json:"error"`

	denial
	Message string `json:"message"`

	Content string `json:"content"`
	Level   string `json:"level"`
	Stops   bool   `json:"prevent_continuation"`
}

type denial struct {
	ToolName  string `json:"tool_name"`
	ToolUseID string `json:"tool_use_id"`
}

type resultLine struct {
	Subtype    string          `json:"subtype"`
	IsError    bool            `json:"is_error"`
	Result     string          `json:"result"`
	Errors     []string        `json:"errors"`
	Status     int             `json:"api_error_status"`
	Turns      int             `json:"num_turns"`
	Structured json.RawMessage `json:"structured_output"`
	Denials    []denial        `json:"permission_denials"`
	// LocalCommand names a command that Claude Code ran itself.
	LocalCommand string `json:"local_command"`
	// Usage is the turn's alone, with its subagents. The line's other figures are
	// cumulative, even across a resume, or are zero after an interrupt.
	Usage map[string]modelUsage `json:"model_usage_since_last_result"`
}

type controlLine struct {
	RequestID string `json:"request_id"`
	Request   struct {
		Subtype string `json:"subtype"`
		denial
		Input   json.RawMessage `json:"input"`
		Server  string          `json:"mcp_server_name"`
		Message string          `json:"message"`
		askReason
	} `json:"request"`
	Response  controlResponse `json:"response"`
	CommandID string          `json:"command_uuid"`
	State     string          `json:"state"`
}

// askReason says why Claude Code asks for permission.
type askReason struct {
	ReasonType string    `json:"decision_reason_type"`
	Reason     string    `json:"decision_reason"`
	AskRule    *struct{} `json:"matched_ask_rule"`
	// Approvable is false for a safety check that only a person may overrule.
	Approvable  *bool `json:"classifier_approvable"`
	NeedsPerson bool  `json:"requires_user_interaction"`
	Unchecked   bool  `json:"auto_mode_unchecked"`
}

type controlResponse struct {
	Subtype   string `json:"subtype"`
	RequestID string `json:"request_id"`
	Error     string `json:"error"`
	Answer    answer `json:"response"`
}

// answer holds what any of the control requests returns.
type answer struct {
	// From initialize.
	Agents []struct {
		Name string `json:"name"`
	} `json:"agents"`
	Models []struct {
		ID       string   `json:"value"`
		Resolved string   `json:"resolvedModel"`
		Name     string   `json:"displayName"`
		Efforts  []string `json:"supportedEffortLevels"`
	} `json:"models"`
	Commands []listedCommand `json:"commands"`

	// From get_settings.
	Applied struct {
		Model  string `json:"model"`
		Effort string `json:"effort"`
	} `json:"applied"`

	// From mcp_set_servers.
	Errors map[string]string `json:"errors"`

	// From get_context_usage.
	TotalTokens int64 `json:"totalTokens"`
	MaxTokens   int64 `json:"maxTokens"`
}
