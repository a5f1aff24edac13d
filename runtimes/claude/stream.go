package claude

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

const compacted = "Claude Code summarised the conversation to make room."

// handle turns one line into events, and skips what it doesn't know.
func (c *conversation) handle(ctx context.Context, data []byte) {
	l, err := transcript.Decode[line](data)
	if err != nil {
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
		c.onSystem(l.Subtype, data)
	case "result":
		c.onResult(data)
	case "rate_limit_event":
		c.limit = agentcli.As[rateLimitLine](data).Info
		c.emitQuota()
	case "conversation_reset":
		c.gauge.emptied = true
	case "control_request":
		c.onControlRequest(ctx, agentcli.As[controlLine](data))
	case "control_cancel_request":
		c.requests.Withdraw(agentcli.As[controlLine](data).RequestID)
	case "control_response":
		c.onControlResponse(agentcli.As[controlLine](data).Response)
	case "command_lifecycle":
		c.onLifecycle(agentcli.As[controlLine](data))
	}
}

func (c *conversation) onStreamEvent(event streamEvent) {
	switch event.Type {
	case "message_start":
		c.onModelCall()
		if c.cutOff {
			c.partsOf("").Continue(c.lastText)
		}
		c.cutOff = false
		c.messageID = event.Message.ID
		c.retries = agentcli.Retries{}
		c.meter.begin(event.Message.Model, event.Message.Usage)
		c.findContextSize()
	case "content_block_delta":
		parts := c.partsOf("")
		parts.Stream(agentcli.Text, c.messageID, event.Delta.Text)
		parts.Stream(agentcli.Reasoning, c.messageID, event.Delta.Thinking)
	case "message_delta":
		c.cutOff = event.Delta.StopReason == "max_tokens"
		c.meter.update(event.Usage)
		c.setContextUsed(c.meter.requestTokens())
	}
}

func (c *conversation) onSystem(subtype string, data []byte) {
	l := agentcli.As[systemLine](data)
	switch subtype {
	case "init":
		c.onInit(l)
	case "session_state_changed":
		if l.State == "idle" && c.lastResult != nil {
			c.onIdle()
		}
	case "status":
		c.altered = c.altered || l.PermissionMode != ""
		if l.Status == "requesting" {
			c.onModelCall()
		}
	case "api_retry":
		c.onRetry(l)
	case "permission_denied":
		c.reportDenial(l.denial, l.Message)
	case "compact_boundary":
		c.gauge.emptied = true
		c.turn.Emit(runtimes.Notice{Code: runtimes.NoticeCompacted, Message: compacted})
	case "model_refusal_fallback":
		c.warn(l.Content)
	case "informational":
		c.onInformation(l)
	case "hook_started":
		c.onHookStarted(agentcli.As[hookLine](data))
	case "hook_response":
		c.onHookResponse(agentcli.As[hookLine](data))
	case "task_started":
		c.onTaskStarted(agentcli.As[taskLine](data))
	case "background_tasks_changed":
		c.backgroundTasks = len(l.Tasks)
	}
}

func (c *conversation) warn(message string) {
	c.turn.Emit(runtimes.Notice{Code: runtimes.NoticeWarning, Message: message})
}

func (c *conversation) onInit(l systemLine) {
	fresh := c.sessionID == ""
	c.sessionID = l.SessionID
	c.version = l.Version
	c.turn.Emit(runtimes.SessionStarted{NativeID: l.SessionID, Model: l.Model})
	if c.meter.model != "" {
		return // Each turn of the process repeats the line.
	}
	c.meter.model = l.Model
	c.turn.AcceptInput(c.accept)
	if failure := agent.Outdated(l.Version); failure != nil {
		c.fail(failure)
	}
	if fresh {
		rememberPrompts(c.turn.Setup, l.Commands)
		c.overridingKey = overridingKey(c.turn.Setup, l.KeySource)
	}
	if c.overridingKey != "" {
		c.turn.Emit(agent.Overridden(c.overridingKey))
	}
	for tool := range strings.SplitSeq(strings.Join(c.turn.OnlyTools, ","), ",") {
		if tool != "" && !slices.Contains(l.Tools, tool) && !isMCPTool(tool) {
			c.warn(fmt.Sprintf("Claude Code has no tool named %q.", tool))
		}
	}
}
