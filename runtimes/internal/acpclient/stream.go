package acpclient

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// Notification turns the session's updates into events, and skips what it doesn't know.
func (c *client) Notification(method string, params json.RawMessage) {
	if method != "session/update" {
		return
	}
	n := agentcli.As[notification](c.conceal(params))
	u := n.Update
	ours := false
	c.locked(func() {
		ours = c.live && n.SessionID == c.session.NativeID
		if ours || !c.live {
			c.noteState(u)
		}
	})
	if !ours {
		return
	}
	if u.Meta.Usage.TotalTokens > 0 {
		c.onRequestUsage(u.Meta.Usage)
	}
	if u.Type != "agent_message_chunk" && u.Type != "session_info_update" {
		c.remark(c.swapHeld(""))
	}
	if c.HookAtEnd {
		c.followHook(u)
	}
	switch u.Type {
	case "agent_message_chunk":
		c.onText(agentcli.Text, u)
	case "agent_thought_chunk":
		c.onText(agentcli.Reasoning, u)
	case "tool_call", "tool_call_update":
		c.onTool(u, false)
	case "plan":
		c.turn.Emit(PlanOf(u.Entries))
	case "usage_update":
		c.filled(u.Used)
	}
}

// followHook takes the hook to run from the end of each answer until the agent says more.
func (c *client) followHook(u update) {
	const id = "at the end"
	c.turn.HookFinished(id)
	if u.Type == "usage_update" {
		c.turn.HookStarted(id)
	}
}

// noteState takes what an update says of the session as a whole. The caller holds mu.
func (c *client) noteState(u update) {
	switch u.Type {
	case "usage_update":
		c.window = cmp.Or(u.Size, c.window)
		if u.Cost.Currency == "USD" {
			c.cost = new(u.Cost.Amount)
		}
	case "available_commands_update":
		c.noteCommands(u)
	case "current_mode_update":
		c.switchedMode = c.switchedMode || c.live
	case "config_option_update":
		mode := sessionState{Options: u.ConfigOptions}.setting(categoryMode).current
		c.switchedMode = c.switchedMode || c.live && mode != "" && mode != c.agentMode
	}
}

func (c *client) filled(tokens int64) {
	fill := runtimes.Context{UsedTokens: tokens}
	c.locked(func() { fill.MaxTokens = c.window })
	if tokens > 0 {
		c.started()
		c.turn.Emit(fill)
	}
}

func (c *client) conceal(params json.RawMessage) json.RawMessage {
	if c.Secret == "" {
		return params
	}
	return bytes.ReplaceAll(params, []byte(c.Secret), []byte(redact.Mark))
}

func (c *client) onText(kind agentcli.Kind, u update) {
	text := agentcli.As[agentcli.Content](u.Content).String()
	if text == "" {
		return
	}
	if notice, aside := c.aside(text, u); aside {
		repeated := false
		if notice.Code == runtimes.NoticeRetrying {
			c.locked(func() {
				c.answered = false
				repeated = notice.Message == c.lastRetry
				c.lastRetry = notice.Message
			})
		}
		if notice.Message != "" && !repeated {
			c.turn.Emit(notice)
		}
		return
	}
	if parent := c.parentOf(u); parent != "" {
		c.subagentText(parent, kind, text, u)
		return
	}
	if c.Remarks && kind == agentcli.Text {
		text = c.sortRemark(text)
	}
	if text != "" {
		c.write(kind, text, u)
	}
}

func (c *client) subagentText(parent string, kind agentcli.Kind, text string, u update) {
	if kind == agentcli.Reasoning {
		c.turn.EmitUnder(parent, runtimes.ReasoningDelta{PartID: cmp.Or(u.MessageID, "reasoning"), Text: text})
	} else {
		c.turn.EmitUnder(parent, runtimes.TextDelta{PartID: cmp.Or(u.MessageID, "text"), Text: text})
	}
}

// write emits the model's text.
func (c *client) write(kind agentcli.Kind, text string, u update) {
	c.started()
	c.markRead(1)
	c.locked(func() {
		c.spoke = true
		c.lastRetry = ""
		c.answered = c.answered || kind == agentcli.Text && strings.TrimSpace(text) != ""
		if !c.retryAt.IsZero() && !time.Now().Before(c.retryAt) {
			u.Meta.Reset = true
			c.retryAt = time.Time{}
		}
	})
	c.writing.Lock()
	defer c.writing.Unlock()
	if u.MessageID != c.message[kind] {
		c.endText()
	} else if u.Meta.Reset {
		c.attempt++ // To Parts, an unfinished block under a new name is a retry.
	}
	c.message[kind] = u.MessageID
	c.parts.Stream(kind, strconv.Itoa(c.attempt), text)
}

func (c *client) retry(at time.Time) { c.locked(func() { c.retryAt = at }) }

// endText makes later text a new part. The caller holds writing.
func (c *client) endText() {
	c.parts.Complete(agentcli.Text, "", "")
	c.parts.Complete(agentcli.Reasoning, "", "")
	c.parts.Break()
}
