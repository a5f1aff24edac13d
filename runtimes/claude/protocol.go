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
		Text     string `json:"text"`
		Thinking string `json:"thinking"`
	} `json:"delta"`
	Usage json.RawMessage `json:"usage"`
}

type messageLine struct {
	Message message `json:"message"`
	// Error is set on a message that Claude Code made up to report a failure.
	Error string `json:"error"`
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
	// Usage is the turn's alone, with its subagents. The line's other figures are
	// cumulative, even across a resume, or are zero after an interrupt.
	Usage map[string]modelUsage `json:"model_usage_since_last_result"`
}

type controlLine struct {
	RequestID string `json:"request_id"`
	Request   struct {
		Subtype string `json:"subtype"`
		denial
		Input      json.RawMessage `json:"input"`
		Server     string          `json:"mcp_server_name"`
		Message    string          `json:"message"`
		ReasonType string          `json:"decision_reason_type"`
	} `json:"request"`
	Response struct {
		Subtype   string `json:"subtype"`
		RequestID string `json:"request_id"`
		Error     string `json:"error"`
		Response  struct {
			Agents []struct {
				Name string `json:"name"`
			} `json:"agents"`
			Models []struct {
				ID      string   `json:"value"`
				Name    string   `json:"displayName"`
				Efforts []string `json:"supportedEffortLevels"`
			} `json:"models"`
			Errors map[string]string `json:"errors"`
		} `json:"response"`
	} `json:"response"`
	CommandID string `json:"command_uuid"`
	State     string `json:"state"`
}
