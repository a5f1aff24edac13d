package claude

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

const compacted = "Claude Code summarised the conversation to make room."

// handle turns one line into events, and skips what it doesn't know.
func (c *conversation) handle(ctx context.Context, data []byte) {
	var l line
	if !agentcli.Decode(data, &l) {
		return
	}
	switch l.Type {
	case "stream_event":
		if l.Parent == "" {
			c.onStreamEvent(l.Event)
		}
	case "assistant", "user":
		c.onMessage(l, agentcli.As[messageLine](data))
	case "system":
		c.onSystem(l.Subtype, agentcli.As[systemLine](data))
	case "result":
		c.onResult(data)
	case "control_request":
		c.onControlRequest(ctx, agentcli.As[controlLine](data))
	case "control_cancel_request":
		c.requests.Withdraw(agentcli.As[controlLine](data).RequestID)
	case "control_response":
		c.onControlResponse(agentcli.As[controlLine](data))
	case "command_lifecycle":
		c.onLifecycle(agentcli.As[controlLine](data))
	}
}

func (c *conversation) onStreamEvent(event streamEvent) {
	switch event.Type {
	case "message_start":
		c.onModelCall()
		c.messageID, c.retries = event.Message.ID, agentcli.Retries{}
		c.meter.begin(event.Message.Model, event.Message.Usage)
	case "content_block_delta":
		c.parts.Stream(agentcli.Text, c.messageID, event.Delta.Text)
		c.parts.Stream(agentcli.Reasoning, c.messageID, event.Delta.Thinking)
	case "message_delta":
		c.meter.update(event.Usage)
	}
}

func (c *conversation) onMessage(l line, m messageLine) {
	if m.Error != "" {
		if l.Parent == "" {
			c.errorKind = m.Error
		}
		return
	}
	// A subagent's tools are shown, since they may ask. Its words are not the answer.
	speaks := l.Type == "assistant" && l.Parent == ""
	for _, b := range m.Message.Content {
		switch {
		case b.Type == "text" && speaks:
			c.parts.Complete(agentcli.Text, m.Message.ID, b.Text)
		case b.Type == "thinking" && speaks:
			c.parts.Complete(agentcli.Reasoning, m.Message.ID, b.Thinking)
		case strings.HasSuffix(b.Type, "tool_use"): // With a prefix, the API runs it.
			c.parts.Break()
			input := agentcli.As[toolInput](b.Input)
			if file := input.editedFile(b.Name); file != "" {
				c.edits[b.ID] = file
			}
			preview := input.preview(b.Name, c.turn.Dir)
			c.turn.Emit(runtimes.ToolStarted{ID: b.ID, Name: b.Name, Input: b.Input, Preview: preview})
		case strings.HasSuffix(b.Type, "tool_result"):
			if file := c.edits[b.ToolUseID]; file != "" && !b.IsError {
				c.changed = append(c.changed, file)
			}
			c.turn.Emit(b.result())
		}
	}
}

func (c *conversation) onSystem(subtype string, l systemLine) {
	switch subtype {
	case "init":
		c.onInit(l)
	case "session_state_changed":
		c.reportsIdle = true
		if l.State == "idle" && c.lastResult != nil {
			c.onIdle()
		}
	case "status":
		if l.Status == "requesting" {
			c.onModelCall()
		}
	case "api_retry":
		c.onRetry(l)
	case "permission_denied":
		c.reportDenial(l.denial, l.Message)
	case "compact_boundary":
		c.turn.Emit(runtimes.Notice{Code: runtimes.NoticeCompacted, Message: compacted})
	case "model_refusal_fallback":
		c.warn(l.Content)
	case "informational":
		if l.Stops {
			c.stoppedBy = l.Content
		}
		if l.Stops || l.Level == "warning" {
			c.warn(l.Content)
		}
	}
}

func (c *conversation) warn(message string) {
	c.turn.Emit(runtimes.Notice{Code: runtimes.NoticeWarning, Message: message})
}

func (c *conversation) onInit(l systemLine) {
	c.sessionID = l.SessionID
	c.turn.Emit(runtimes.SessionStarted{NativeID: l.SessionID, Model: l.Model})
	if c.meter.model != "" {
		return // Each turn of the process repeats the line.
	}
	c.meter.model = l.Model
	c.turn.AcceptInput(c.accept)
	if variable := overridingKey(c.turn.Setup, l.KeySource); variable != "" {
		c.turn.Emit(agent.Overridden(variable))
	}
	for tool := range strings.SplitSeq(strings.Join(c.turn.OnlyTools, ","), ",") {
		if tool != "" && !slices.Contains(l.Tools, tool) && !isMCPTool(tool) {
			c.warn(fmt.Sprintf("Claude Code has no tool named %q.", tool))
		}
	}
}

func (c *conversation) onRetry(l systemLine) {
	status, delay := statusOf(l.Error, l.ErrorStatus), time.Duration(l.DelayMS)*time.Millisecond
	if c.retries.Hopeless(status) || status == http.StatusUnauthorized && delay > 3*time.Second {
		c.fail(agent.APIFailure(status, "The API rejected Claude Code's key or login."))
		return
	}
	cause := "The connection to the API failed"
	if l.ErrorStatus != 0 {
		cause = fmt.Sprintf("The API answered with status %d", l.ErrorStatus)
	}
	c.turn.Emit(runtimes.Notice{
		Code:    runtimes.NoticeRetrying,
		Message: fmt.Sprintf("%s. Retry %d of %d follows in %s.", cause, l.Attempt, l.MaxRetries, delay.Round(100*time.Millisecond)),
	})
}

// statusOf gives a status also to failures that never reached the API.
func statusOf(errorKind string, status int) int {
	switch errorKind {
	case "authentication_failed", "oauth_org_not_allowed":
		return http.StatusUnauthorized
	case "rate_limit":
		return http.StatusTooManyRequests
	default:
		return status
	}
}
