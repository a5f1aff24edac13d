package codex

import (
	"cmp"
	"encoding/json"
	"path"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// A subagent is another thread on the same pipe. Codex starts one with a tool call, or
// only tells of its activity. Each of its turns is then shown as a call.
type subagent struct {
	// call is the id of the call that its events go under. It is empty between turns.
	call string
	// ownCall is set where that call stands for its turn, and so ends with it.
	ownCall bool
	// activity is the latest item that gave it work, and caller is that item's parent.
	activity item
	caller   string
	answer   string
}

// callID returns "" for the main thread, which is no subagent.
func (s *subagent) callID() string {
	if s == nil {
		return ""
	}
	return s.call
}

func (c *conversation) subagent(thread string) *subagent {
	if c.subagents[thread] == nil {
		c.subagents[thread] = &subagent{}
	}
	return c.subagents[thread]
}

// noteSubagents takes an item that may start subagents, or give them more work.
func (c *conversation) noteSubagents(it item, parent string) {
	threads := it.Receivers
	if it.AgentThreadID != "" {
		threads = []string{it.AgentThreadID}
	}
	for _, thread := range threads {
		if it.Model != "" { // Only the item that starts a subagent names its model.
			c.locked(func() { c.models[thread] = it.Model })
		}
		switch sub := c.subagent(thread); {
		case it.Kind == "started" || it.Kind == "interacted":
			sub.activity, sub.caller = it, parent
		case sub.call == "" && (it.Tool == "spawnAgent" || it.Tool == "sendInput"):
			sub.call = it.ID
		}
	}
}

// parentOf returns the call that a subagent's events go under, and starts one if needed.
func (c *conversation) parentOf(thread, turnID string) string {
	sub := c.subagent(thread)
	if sub.call != "" {
		return sub.call
	}
	sub.call = cmp.Or(sub.activity.ID, "agent-"+turnID)
	sub.ownCall = true
	call := runtimes.ToolStarted{ID: sub.call, Name: agentTool}
	if name := sub.activity.AgentPath; name != "" {
		call.Summary = path.Base(name)
		call.Input, _ = json.Marshal(agentcli.Object{"agent": name})
	}
	c.turn.EmitUnder(sub.caller, call)
	return sub.call
}

// endSubagentTurn finishes the call that stands for the turn.
func (c *conversation) endSubagentTurn(thread string, turn turnInfo) {
	sub := c.subagent(thread)
	if sub.ownCall {
		output := cmp.Or(turn.Error.Message, sub.answer)
		c.turn.Emit(runtimes.ToolFinished{ID: sub.call, Output: output, Error: turn.Status != "completed"})
	}
	*sub = subagent{}
}
