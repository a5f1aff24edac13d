// Package acpclient carries out a turn over the Agent Client Protocol. It knows
// the protocol alone; what is particular to an agent comes in a [Dialect].
package acpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"sync"
	"time"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/cost"
)

// A Dialect is how one agent speaks ACP in one run. Only Agent is required.
type Dialect struct {
	Agent  agentcli.Agent
	Launch agentcli.Launch
	// ModelGiven and DirsGiven are set where Launch already carries the model or
	// the extra folders.
	ModelGiven, DirsGiven bool
	// Mode picks the agent's mode, given the current one. "" leaves it.
	Mode func(current string) string
	// Steers is set where a second prompt joins the turn and doesn't cancel it.
	Steers bool
	// SavesLate is set where a session whose first request fails or is cancelled
	// is deleted. Its id is then told only once the model answers.
	SavesLate bool
	// SessionDir is for an agent that resumes a session only in the folder where it
	// began. It returns that folder, or "" if it can't tell.
	SessionDir func(ctx context.Context, id string) string
	// MustAnswer is set where a turn that the provider blocked looks like one that
	// completed without text.
	MustAnswer bool
	// Guarded names the files and folders whose edits ask even in accept-edits,
	// because the agent runs what they say.
	Guarded []string
	// Secret is a value of Launch that the agent's tools could print.
	Secret string

	// Meter, if set, estimates the cost for an agent that reports only tokens.
	Meter *cost.Meter

	// Tool adds to a call what the agent tells in its own way.
	Tool func(*Call)
	// Aside recognises text that is the agent's and not the model's. Its notice is
	// emitted in place of the text, unless it is empty.
	Aside func(text string) (runtimes.Notice, bool)
	// Watch is called before the first prompt. The function that it returns is
	// called after the last, while the agent lives: it emits the turn's usage in
	// place of the protocol's, and may put the turn's error more exactly.
	Watch func(ctx context.Context, session Session) (finish func(error) error, err error)
}

// A Session is an open conversation, as [Dialect.Watch] sees it.
type Session struct {
	ID string
	// Permit decides a request that did not come through the protocol.
	Permit func(context.Context, Call) bool
	// Retry says that the model's unfinished text starts again at that time.
	Retry func(at time.Time)
	// Stored says that the agent has saved one more of the prompts.
	Stored func()
	// Guard is for each goroutine of the dialect. See [agentcli.Conn.Guard].
	Guard func(func())
}

// A client is one agent process. One goroutine makes the calls, while another
// reads what the agent sends.
type client struct {
	Dialect
	turn *runtimes.Turn
	conn *agentcli.Conn
	rpc  *agentcli.RPC
	wake chan struct{}

	// These belong to the goroutine that reads.
	parts   agentcli.Parts
	attempt int
	message [2]string
	calls   map[string]*Call

	mu        sync.Mutex
	session   runtimes.SessionStarted
	live      bool // Until the prompt is sent, updates replay earlier turns.
	announce  sync.Once
	inputs    []runtimes.Input // What has yet to be sent.
	followUps []string
	sent      []string // The input ID of each prompt.
	read      int      // How many of those the agent has.
	answered  bool     // The model has written text since its last tool call or retry.
	over      bool
	stopping  bool
	usedTool  bool
	retryAt   time.Time
	changed   []string
	// The session's running cost, before the prompt and now.
	costBefore, cost *float64

	lastAnswer json.RawMessage
}

// Run carries out the turn.
func Run(ctx context.Context, turn *runtimes.Turn, dialect Dialect) (runtimes.Outcome, error) {
	conn, err := dialect.Agent.Start(ctx, turn.Setup, dialect.Launch, turn.Emit)
	if err != nil {
		turn.InputUnread()
		return runtimes.Outcome{}, err
	}
	c := &client{
		Dialect: dialect, conn: conn, wake: make(chan struct{}, 1),
		turn:  new(*turn), // A change of folder alters the request.
		parts: agentcli.Parts{Emit: turn.Emit}, calls: map[string]*Call{},
	}
	c.rpc = agentcli.NewRPC(ctx, conn, c, "$/cancel_request")
	err = c.drive(ctx)
	ending := c.rpc.Close()

	outcome := ending.Outcome()
	outcome.FilesChanged = c.changed
	outcome.Unresumable = c.SavesLate && c.turn.NativeID == "" && err != nil && ctx.Err() == nil && !c.usedTool
	outcome.Structured = map[string]any{"num_turns": len(c.sent), "payload": c.lastAnswer}
	if c.read == 0 {
		turn.InputUnread()
		outcome.Unresumable = true // A new session would lack the earlier messages too.
	}
	return outcome, ending.Verdict(err)
}

func (c *client) locked(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func (c *client) drive(ctx context.Context) error {
	if err := c.open(ctx); err != nil || ctx.Err() != nil {
		return err
	}
	finish := func(err error) error { return err }
	if c.Watch != nil {
		var err error
		finish, err = c.Watch(ctx, Session{
			ID: c.session.NativeID, Permit: c.permit, Retry: c.retry, Stored: c.stored, Guard: c.conn.Guard,
		})
		if err != nil {
			return err
		}
	}
	if !c.SavesLate || c.turn.NativeID != "" {
		c.started()
	}
	c.locked(func() { c.live, c.costBefore = true, c.cost })
	return finish(c.converse(ctx))
}

func (c *client) started() { c.announce.Do(func() { c.turn.Emit(c.session) }) }

type answer struct {
	// nth counts the prompts from 1.
	nth    int
	result json.RawMessage
	err    error
}

// converse sends the prompt and any later input, and waits for each one's answer.
func (c *client) converse(ctx context.Context) (failure error) {
	answers, waiting := make(chan answer), 0
	send := func(input runtimes.Input) {
		a := answer{err: agentcli.ErrGone}
		c.locked(func() {
			c.sent = append(c.sent, input.ID)
			a.nth = len(c.sent)
		})
		params := agentcli.Object{"sessionId": c.session.NativeID, "prompt": contentOf(input)}
		wait := c.rpc.Begin("session/prompt", params)
		waiting++
		go func() {
			c.conn.Guard(func() { a.err = wait(&a.result) })
			answers <- a
		}()
	}
	send(runtimes.Input{Text: c.turn.Prompt(), Images: c.turn.Input.Images})
	if c.Steers {
		c.turn.AcceptInput(c.accept)
	}
	for cancelled := ctx.Done(); waiting > 0; {
		select {
		case <-c.wake:
		case a := <-answers:
			waiting--
			failure = cmp.Or(failure, c.conclude(a))
		case <-cancelled:
			c.cancel()
			cancelled = nil
		}
		var inputs []runtimes.Input
		c.locked(func() {
			if failure == nil && ctx.Err() == nil {
				inputs = c.inputs
				if waiting+len(inputs) == 0 && len(c.followUps) > 0 {
					inputs, c.followUps = []runtimes.Input{{Text: strings.Join(c.followUps, "\n\n")}}, nil
				}
			}
			c.inputs, c.over = nil, failure != nil || waiting+len(inputs) == 0
		})
		for _, input := range inputs {
			send(input)
		}
	}
	return failure
}

// cancel asks the agent to stop, unless it would then delete the session. An agent
// that is not asked is ended from outside, and keeps the prompt.
func (c *client) cancel() {
	c.locked(func() {
		c.stopping = true
		if !c.SavesLate || c.turn.NativeID != "" || c.usedTool {
			c.rpc.Notify("session/cancel", agentcli.Object{"sessionId": c.session.NativeID})
		}
	})
}
