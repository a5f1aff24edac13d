package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// Notification turns what app-server says into events, and skips what it doesn't know.
func (c *conversation) Notification(method string, params json.RawMessage) {
	n := agentcli.As[notification](params)
	c.mu.Lock()
	main := n.ThreadID == c.threadID
	model := cmp.Or(c.models[n.ThreadID], c.models[c.threadID])
	tail := c.tails[n.ThreadID]
	c.items.sandbox = c.sandbox
	c.mu.Unlock()

	switch method {
	case "item/agentMessage/delta", "item/plan/delta":
		if main {
			c.items.streamText(strings.Split(method, "/")[1], n.ItemID, n.Delta)
		}
	case "item/reasoning/summaryTextDelta", "item/reasoning/textDelta":
		if main {
			c.items.parts.Stream(agentcli.Reasoning, n.ItemID, n.Delta)
		}
	case "item/reasoning/summaryPartAdded":
		if main && n.Summary > 0 {
			c.items.parts.Stream(agentcli.Reasoning, n.ItemID, "\n\n")
		}
	case "item/started", "item/completed":
		c.items.reportRefusals(tail)
		c.onItem(n.Item, main, method == "item/completed")
	case "turn/started", "turn/completed":
		if tail == nil && !main && method == "turn/completed" {
			tail = &rolloutTail{path: rolloutPath(c.turn.Setup, n.ThreadID)}
			c.locked(func() { c.tails[n.ThreadID] = tail })
		}
		c.items.reportRefusals(tail)
		c.onTurn(n, main, method == "turn/completed")
	case "thread/tokenUsage/updated":
		if c.ownTurn[n.TurnID] && n.Usage.Total != c.totals[n.ThreadID] {
			c.items.requests++
			c.retries = agentcli.Retries{}
			c.stopFor(c.meter.Emit(n.Usage.Last.usage(model)))
		}
		c.totals[n.ThreadID] = n.Usage.Total
	case "error":
		if n.WillRetry {
			c.stopFor(noteRetry(c.turn, &c.retries, agentcli.As[turnError](n.Error)))
		}
	case "model/rerouted":
		c.locked(func() { c.models[n.ThreadID] = n.ToModel })
		c.warn("Codex switched to the model " + n.ToModel + ".")
	case "mcpServer/startupStatus/updated":
		if n.Status == "failed" {
			c.warn(fmt.Sprintf("The MCP server %s did not start: %s", n.Name, agentcli.As[string](n.Error)))
		}
	case "warning", "guardianWarning":
		c.warn(n.Message)
	case "configWarning":
		// Details mean a file that did not load. The rest is advice, as on trusting the folder.
		if w := agentcli.As[struct{ Summary, Details string }](params); w.Details != "" {
			c.warn(w.Summary + " " + w.Details)
		}
	}
}

func (c *conversation) warn(message string) {
	c.turn.Emit(runtimes.Notice{Code: runtimes.NoticeWarning, Message: message})
}

func (c *conversation) onItem(it *item, main, completed bool) {
	if it == nil {
		return
	}
	if it.Model != "" { // Only the item that starts a subagent names its model.
		c.locked(func() {
			for _, thread := range append(it.Receivers, it.AgentThreadID) {
				c.models[thread] = it.Model
			}
		})
	}
	if completed && main && it.Type == "userMessage" {
		c.onUserMessage(it.ClientID)
	}
	if completed {
		c.items.complete(*it, main)
	} else {
		c.items.start(*it)
	}
}

func (c *conversation) onTurn(n notification, main, completed bool) {
	turn := agentcli.As[turnInfo](n.Turn)
	c.ownTurn[turn.ID] = true
	c.locked(func() {
		c.active[n.ThreadID] = turn.ID
		if !completed {
			return
		}
		delete(c.active, n.ThreadID)
		if main {
			c.finished, c.lastTurn = c.finished+1, n.Turn
		}
		if main && turn.Status != "completed" && c.failure == nil {
			c.failure = turn.Error.failure()
		}
	})
}

// stopFor ends the run if there is a failure.
func (c *conversation) stopFor(failure *runtimes.Error) {
	if failure != nil {
		c.locked(func() { c.failure = failure })
		c.abort()
	}
}

// noteRetry tells the user of a retry, or returns why it is futile.
func noteRetry(turn *runtimes.Turn, retries *agentcli.Retries, e turnError) *runtimes.Error {
	if retries.Hopeless(e.status()) {
		return agent.APIFailure(e.status(), "The API rejected Codex's key or login.")
	}
	turn.Emit(agent.Retrying(e.String()))
	return nil
}
