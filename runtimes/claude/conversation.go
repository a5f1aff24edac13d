package claude

import (
	"context"
	"encoding/json"
	"os"
	"sync"
	"time"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// A conversation is one turn's use of a process of Claude Code.
type conversation struct {
	turn  *runtimes.Turn
	conn  *agentcli.Conn
	abort context.CancelFunc
	// settings is the stamp of what the process was started with.
	settings string
	// scratch holds the transcript that a fork starts from.
	scratch string

	// These belong to the goroutine that reads.
	*process
	steps      []agentcli.Object
	parts      map[string]*agentcli.Parts // By parent id.
	meter      meter
	gauge      gauge
	retries    agentcli.Retries
	messageID  string
	lastText   string
	cutOff     bool // The model ran out of tokens, so Claude Code has it go on in a new message.
	calls      map[string]call
	forks      []string // The subagents that a command has started, with no tool call.
	changed    []string
	apiError   apiError
	stoppedBy  string // What a hook said when it ended the turn.
	turns      int
	lastResult json.RawMessage
	failure    *runtimes.Error
	aborted    bool
	promptRead bool
	quotaSent  bool
	requests   agentcli.Requests

	mu     sync.Mutex
	unread []sentMessage
	denied map[string]bool
	over   bool
}

// converse carries out the turn in the process that the last one kept, or in a new one.
func converse(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	c := &conversation{
		turn: turn, abort: abort, meter: meter{emit: turn.Emit},
		parts: map[string]*agentcli.Parts{}, calls: map[string]call{}, denied: map[string]bool{},
	}
	err := c.connect(ctx)
	defer os.RemoveAll(c.scratch)
	if err != nil {
		turn.InputUnread()
		return runtimes.Outcome{}, err
	}
	if kept := c.read(ctx); kept {
		abort()
		c.requests.Wait()
		c.markRead(everyMessage)
		return c.outcome(runtimes.Outcome{}), nil
	}
	ending := c.conn.Wait()
	if ending.Stale && ctx.Err() == nil {
		return converse(ctx, turn)
	}
	return c.conclude(ctx, ending)
}

func (c *conversation) connect(ctx context.Context) error {
	c.settings = settingsStamp(ctx, c.turn)
	c.conn, c.process = agentcli.Reuse[*process](ctx, c.turn, c.settings)
	if c.conn == nil {
		start, err := startOf(c.turn.Request)
		c.scratch = start.scratch
		if err != nil {
			return err
		}
		c.conn, err = agent.Start(ctx, c.turn.Setup, launch(c.turn.Request, start), c.turn.Emit)
		if err != nil {
			return err
		}
		c.process = &process{}
		c.steps = handshake(c.turn.Request)
	}
	c.requests.Guard = c.conn.Guard
	return nil
}

// answerPatience is how long a finished turn waits for the answer to a control request.
const answerPatience = 2 * time.Second

// read handles Claude Code's output until it exits, or is kept for the next turn.
func (c *conversation) read(ctx context.Context) (kept bool) {
	stop := context.AfterFunc(ctx, func() { c.conn.Guard(c.interrupt) })
	defer stop()
	defer c.meter.flush()
	c.advance()
	c.readUntil(ctx, func() bool { return c.over })
	if c.gauge.asking > 0 {
		giveUp := time.AfterFunc(answerPatience, c.conn.Finish)
		c.readUntil(ctx, func() bool { return c.gauge.asking == 0 })
		giveUp.Stop()
	}
	if c.over && c.failure == nil && c.keep() {
		return true
	}
	c.conn.Finish()
	c.readUntil(ctx, func() bool { return false })
	return false
}

func (c *conversation) readUntil(ctx context.Context, done func() bool) {
	for data := range c.conn.Lines() {
		c.conn.Guard(func() { c.handle(ctx, data) })
		if done() {
			return
		}
	}
}

// conclude reports on a turn whose process has exited.
func (c *conversation) conclude(ctx context.Context, ending agentcli.Ending) (runtimes.Outcome, error) {
	var err error
	switch {
	case c.failure != nil:
		err = c.failure
	case c.lastResult == nil || !c.over:
		err = agentcli.ErrGone
	}
	cutShort := ctx.Err() != nil || err != nil
	err = ending.Verdict(err)
	if err != nil && c.sessionID == "" {
		err = agent.BlameVersion(ctx, c.turn.Setup, err)
	}
	c.abort()
	c.requests.Wait()

	outcome := c.outcome(ending.Outcome())
	if cutShort {
		saved := transcriptOf(c.turn.Setup, c.sessionID)
		c.settleInput(saved)
		outcome.Unresumable = saved == "" || !c.promptRead
	} else {
		c.markRead(everyMessage) // A command may end with no model call.
	}
	if !c.promptRead {
		c.turn.InputUnread()
	}
	return outcome, err
}

func (c *conversation) outcome(outcome runtimes.Outcome) runtimes.Outcome {
	outcome.FilesChanged = c.changed
	outcome.Structured = map[string]any{"num_turns": c.turns, "payload": c.lastResult}
	return outcome
}

func (c *conversation) interrupt() {
	sendControl(c.conn, "interrupt", agentcli.Object{"subtype": "interrupt", "cancel_queued": true})
	c.conn.CloseInput()
}

// fail ends the turn for a reason that Claude Code would not end it for.
func (c *conversation) fail(failure *runtimes.Error) {
	if !c.aborted {
		c.failure = failure
		c.aborted = true
		c.abort()
	}
}
