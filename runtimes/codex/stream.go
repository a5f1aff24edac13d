package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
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
	parent := func() string {
		if main {
			return ""
		}
		return c.parentOf(n.ThreadID, cmp.Or(n.TurnID, agentcli.As[turnInfo](n.Turn).ID))
	}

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
	case "item/started":
		c.items.reportRefusals(tail, parent())
		c.onItemStarted(n.Item, parent())
	case "item/completed":
		c.items.reportRefusals(tail, parent())
		c.onItemCompleted(n, parent())
	case "turn/started":
		turn := agentcli.As[turnInfo](n.Turn)
		c.ownTurn[turn.ID] = true
		c.locked(func() { c.active[n.ThreadID] = turn.ID })
	case "turn/completed":
		if tail == nil && !main {
			tail = &rolloutTail{path: rolloutPath(c.turn.Setup, n.ThreadID)}
			c.locked(func() { c.tails[n.ThreadID] = tail })
		}
		c.items.reportRefusals(tail, parent())
		c.onTurnCompleted(n, main)
	case "turn/plan/updated":
		c.turn.EmitUnder(parent(), todos(n.Plan))
	case "thread/tokenUsage/updated":
		c.onUsage(n, main, model)
	case "account/rateLimits/updated":
		c.onRateLimits(n.Limits)
	case "hook/started":
		c.onHookStarted(n.Hook)
	case "hook/completed":
		c.onHook(n.Hook, main)
	default:
		c.onTrouble(method, n, params)
	}
}

func (c *conversation) onTrouble(method string, n notification, params json.RawMessage) {
	switch method {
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

func (c *conversation) onItemStarted(it item, parent string) {
	c.noteSubagents(it, parent)
	if it.Kind == "started" {
		c.parentOf(it.AgentThreadID, "")
	}
	_, isCall := it.call(c.turn.Dir)
	if parent == "" && (isCall || it.Type == "agentMessage" || it.Type == "reasoning") {
		c.checkMaxTurns() // Where a script called no tool that has an item, only this shows the next call.
		// A search runs within the model's call.
		c.steps.calledTool = c.steps.calledTool || isCall && it.Type != "webSearch" && it.Type != "imageGeneration"
	}
	c.items.start(it, parent)
}

func (c *conversation) onItemCompleted(n notification, parent string) {
	it := n.Item
	c.noteSubagents(it, parent)
	switch {
	case parent != "" && it.Type == "agentMessage":
		c.subagent(n.ThreadID).answer = it.Text
	case parent == "" && it.Type == "userMessage":
		c.onUserMessage(it.ClientID)
	case parent == "" && it.Type == "plan" && c.turn.PermissionMode == runtimes.ModePlan:
		c.locked(func() { c.proposal = &it })
	}
	c.items.complete(it, parent)
}

func (c *conversation) onTurnCompleted(n notification, main bool) {
	turn := agentcli.As[turnInfo](n.Turn)
	if !main {
		c.endSubagentTurn(n.ThreadID, turn)
	}
	c.locked(func() {
		delete(c.active, n.ThreadID)
		if !main {
			return
		}
		c.finished++
		c.lastTurn = n.Turn
		if turn.Status != "completed" && c.failure == nil {
			c.failure = turn.Error.failure(c.quota)
			c.limited = turn.Error.status() == http.StatusTooManyRequests && !c.failure.QuotaSpent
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

var attemptCount = lazyregexp.New(`^Reconnecting\.\.\. (\d+)/(\d+)`)

// noteRetry tells the user of a retry, or returns why it is futile.
func noteRetry(turn *runtimes.Turn, retries *agentcli.Retries, e turnError) *runtimes.Error {
	if retries.Hopeless(e.status()) {
		return agent.APIFailure(e.status(), "The API rejected Codex's key or login.")
	}
	retry := agentcli.Retry{Status: e.status(), Cause: e.String()}
	if found := attemptCount().FindStringSubmatch(e.Message); found != nil {
		retry.Attempt, _ = strconv.Atoi(found[1])
		retry.Attempts, _ = strconv.Atoi(found[2])
	}
	turn.Emit(agent.Retry(retry))
	return nil
}
