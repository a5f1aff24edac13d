package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// A conversation is one process of Claude Code, from the handshake to its exit.
type conversation struct {
	turn  *runtimes.Turn
	conn  *agentcli.Conn
	abort context.CancelFunc

	// These belong to the goroutine that reads.
	steps       []agentcli.Object
	parts       agentcli.Parts
	meter       meter
	retries     agentcli.Retries
	sessionID   string
	messageID   string
	edits       map[string]string // Files by the id of the call that edits them.
	changed     []string
	reportsIdle bool
	errorKind   string
	stoppedBy   string // What a hook said when it ended the turn.
	turns       int
	lastResult  json.RawMessage
	failure     *runtimes.Error
	aborted     bool
	promptRead  bool
	requests    agentcli.Requests

	mu     sync.Mutex
	unread []sentMessage
	denied map[string]bool
	over   bool
}

// converse also reports whether the prompt became part of the conversation.
func converse(ctx context.Context, turn *runtimes.Turn, flags ...string) (_ runtimes.Outcome, read bool, _ error) {
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	conn, err := agent.Start(ctx, turn.Setup, launch(turn.Request, flags), turn.Emit)
	if err != nil {
		return runtimes.Outcome{}, false, err
	}
	c := &conversation{
		turn: turn, conn: conn, abort: abort, steps: handshake(turn.Request),
		parts: agentcli.Parts{Emit: turn.Emit}, meter: meter{emit: turn.Emit},
		edits: map[string]string{}, denied: map[string]bool{}, requests: agentcli.Requests{Guard: conn.Guard},
	}
	stop := context.AfterFunc(ctx, func() { conn.Guard(c.interrupt) })
	c.advance()
	for data := range conn.Lines() {
		conn.Guard(func() { c.handle(ctx, data) })
	}
	stop()
	c.meter.flush()
	ending := conn.Wait()
	switch {
	case c.failure != nil:
		err = c.failure
	case c.lastResult == nil || !c.over:
		err = agentcli.ErrGone
	}
	cutShort := ctx.Err() != nil || err != nil
	abort()
	c.requests.Wait()

	outcome := ending.Outcome()
	outcome.FilesChanged = c.changed
	outcome.Structured = map[string]any{"num_turns": c.turns, "payload": c.lastResult}
	if cutShort {
		saved := agentcli.SavedFile(configDir(turn.Setup), "projects/*/"+c.sessionID+".jsonl")
		c.settleInput(saved)
		outcome.Unresumable = saved == "" || !c.promptRead
	} else {
		c.markRead(func(sentMessage) bool { return true }) // Older versions say nothing of their queue.
	}
	return outcome, c.promptRead, ending.Verdict(err)
}

func (c *conversation) control(id string, request agentcli.Object) {
	c.conn.Send(agentcli.Object{"type": "control_request", "request_id": id, "request": request})
}

func (c *conversation) interrupt() {
	c.control("interrupt", agentcli.Object{"subtype": "interrupt", "cancel_queued": true})
	c.conn.CloseInput()
}

// fail ends the turn for a reason that Claude Code would not end it for.
func (c *conversation) fail(failure *runtimes.Error) {
	if !c.aborted {
		c.failure, c.aborted = failure, true
		c.abort()
	}
}

// advance sends the handshake's next step, and after the last one the prompt.
func (c *conversation) advance() {
	if len(c.steps) > 0 {
		c.control("handshake", c.steps[0])
		return
	}
	c.sendPrompt()
}

func (c *conversation) onControlResponse(l controlLine) {
	if l.Response.RequestID != "handshake" || len(c.steps) == 0 {
		return
	}
	step, answer := c.steps[0]["subtype"], l.Response.Response
	if l.Response.Subtype == "error" {
		message := fmt.Sprintf("Claude Code refused %s: %s", step, l.Response.Error)
		c.fail(&runtimes.Error{Code: runtimes.CodeTurnFailed, Message: message})
		return
	}
	if c.turn.Agent != "" && len(answer.Agents) > 0 {
		var known []string
		for _, a := range answer.Agents {
			known = append(known, a.Name)
		}
		// Claude Code would ignore the name and answer as itself.
		if err := suggest.Check("agent", c.turn.Agent, known); err != nil {
			c.fail(&runtimes.Error{Code: runtimes.CodeTurnFailed, Message: err.Error()})
			return
		}
	}
	for _, server := range slices.Sorted(maps.Keys(answer.Errors)) {
		c.warn(fmt.Sprintf("The MCP server %s did not start: %s", server, answer.Errors[server]))
	}
	c.steps = c.steps[1:]
	c.advance()
}

func (c *conversation) onResult(data []byte) {
	l := agentcli.As[resultLine](data)
	c.lastResult, c.turns = slices.Clone(data), c.turns+l.Turns
	c.meter.settle(l.Usage)
	for _, d := range l.Denials {
		c.reportDenial(d, "Claude Code's own rules denied it.")
	}
	if len(l.Structured) > 0 && string(l.Structured) != "null" {
		c.parts.Complete(agentcli.Text, "structured output", answerSchema(c.turn.Schema).Restore(string(l.Structured)))
	}
	if !c.aborted {
		c.failure = c.failureOf(l)
	}
	c.errorKind = ""
	// Subagents work in the background, so a result need not be the last.
	if !c.reportsIdle {
		c.onIdle()
	}
}

func (c *conversation) failureOf(l resultLine) *runtimes.Error {
	// Where there are errors, the result is the model's answer.
	message := cmp.Or(strings.Join(l.Errors, " "), l.Result, "Claude Code reported "+l.Subtype+".")
	switch {
	case c.stoppedBy != "" && c.turns == 0: // The result calls a blocked prompt a success.
		return &runtimes.Error{Code: runtimes.CodeTurnFailed, Message: c.stoppedBy}
	case !l.IsError:
		return nil
	case l.Subtype == "error_max_budget_usd":
		return &runtimes.Error{Code: runtimes.CodeBudget, Message: message, Fix: "Give it a larger budget."}
	default:
		return agent.APIFailure(statusOf(c.errorKind, l.Status), message)
	}
}
