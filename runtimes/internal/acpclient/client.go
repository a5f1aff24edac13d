// Package acpclient carries out a turn over the Agent Client Protocol. It knows
// the protocol alone; what is particular to an agent comes in a [Dialect].
package acpclient

import (
	"context"
	"encoding/json"
	"errors"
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
}

// A client is one agent process. One goroutine makes the calls, while another
// reads what the agent sends.
type client struct {
	Dialect
	turn *runtimes.Turn
	rpc  *agentcli.RPC
	wake chan struct{}

	// These belong to the goroutine that reads.
	parts   agentcli.Parts
	attempt int
	message [2]string
	calls   map[string]*Call

	mu       sync.Mutex
	session  runtimes.SessionStarted
	live     bool // Until the prompt is sent, updates replay earlier turns.
	announce sync.Once
	inputs   []runtimes.Input
	over     bool
	stopping bool
	usedTool bool
	retryAt  time.Time
	changed  []string
	// The session's running cost, before the prompt and now.
	costBefore, cost *float64

	prompts    int
	lastAnswer json.RawMessage
}

// Run carries out the turn.
func Run(ctx context.Context, turn *runtimes.Turn, dialect Dialect) (runtimes.Outcome, error) {
	conn, err := dialect.Agent.Start(ctx, turn.Setup, dialect.Launch, turn.Emit)
	if err != nil {
		return runtimes.Outcome{}, err
	}
	c := &client{Dialect: dialect, turn: turn, wake: make(chan struct{}, 1), parts: agentcli.Parts{Emit: turn.Emit}, calls: map[string]*Call{}}
	c.rpc = agentcli.NewRPC(ctx, conn, c, "$/cancel_request")
	err = c.drive(ctx)
	ending := c.rpc.Close()

	outcome := ending.Outcome()
	outcome.FilesChanged = c.changed
	outcome.Unresumable = c.SavesLate && turn.NativeID == "" && err != nil && ctx.Err() == nil && !c.usedTool
	outcome.Structured = map[string]any{"num_turns": c.prompts, "payload": c.lastAnswer}
	if errors.Is(err, agentcli.ErrGone) {
		err = ending.Premature()
	}
	return outcome, err
}

func (c *client) locked(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func (c *client) drive(ctx context.Context) error {
	if err := c.open(); err != nil || ctx.Err() != nil {
		return err
	}
	finish := func(err error) error { return err }
	if c.Watch != nil {
		var err error
		if finish, err = c.Watch(ctx, Session{ID: c.session.NativeID, Permit: c.permit, Retry: c.retry}); err != nil {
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
	result json.RawMessage
	err    error
}

// converse sends the prompt and any later input, and waits for each one's answer.
func (c *client) converse(ctx context.Context) (failure error) {
	answers, waiting := make(chan answer), 0
	send := func(input runtimes.Input) {
		wait := c.rpc.Begin("session/prompt", agentcli.Object{"sessionId": c.session.NativeID, "prompt": contentOf(input)})
		c.prompts, waiting = c.prompts+1, waiting+1
		go func() {
			var a answer
			a.err = wait(&a.result)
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
			if err := c.conclude(a); failure == nil {
				failure = err
			}
		case <-cancelled:
			c.cancel()
			cancelled = nil
		}
		var inputs []runtimes.Input
		c.locked(func() {
			if failure == nil && ctx.Err() == nil {
				inputs = c.inputs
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
		if c.stopping = true; !c.SavesLate || c.turn.NativeID != "" || c.usedTool {
			c.rpc.Notify("session/cancel", agentcli.Object{"sessionId": c.session.NativeID})
		}
	})
}

func (c *client) accept(input runtimes.Input) (accepted bool) {
	c.locked(func() {
		if accepted = !c.over; accepted {
			c.inputs = append(c.inputs, input)
		}
	})
	select {
	case c.wake <- struct{}{}:
	default:
	}
	return accepted
}
