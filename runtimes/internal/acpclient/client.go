package acpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/cost"
)

// withdrawal is the notification that a request needs no answer any more.
const withdrawal = "$/cancel_request"

// A client is one run on a process. One goroutine makes the calls, while another
// reads what the agent sends.
type client struct {
	Quirks
	*process
	agent agentcli.Agent
	turn  *runtimes.Turn
	rpc   *agentcli.RPC
	abort context.CancelFunc
	wake  chan struct{}
	// quirksOf is the runtime's.
	quirksOf func(name string) Quirks
	// runsCommand is set where the first prompt is one of the agent's commands.
	runsCommand bool

	// billing guards the meter.
	billing sync.Mutex
	meter   cost.Meter

	// writing guards the model's text.
	writing sync.Mutex
	parts   agentcli.Parts
	attempt int
	message [2]string

	// These belong to the goroutine that reads.
	calls map[string]*Call
	// children has the call that started each subagent, by the subagent's session.
	children    map[string]string
	strayWrites int
	warned      bool // The user has been told that the agent acts without asking.

	mu        sync.Mutex
	live      bool // Until the prompt is sent, updates replay earlier turns.
	announce  sync.Once
	inputs    []runtimes.Input // What has yet to be sent.
	followUps []string
	sent      []string // The input ID of each prompt.
	read      int      // How many of those the agent has.
	answered  bool     // The model has written text since its last tool call or retry.
	over      bool
	stopping  bool
	stoppedBy *runtimes.Error
	usedTool  bool
	retryAt   time.Time
	changed   []string
	// spoke is set once the run has any text or tool call, and denied once a request was denied.
	spoke, denied bool
	// allowed has the file that the user let each edit write, by the call's id.
	allowed map[string]string
	// lastRetry is the latest notice of a retry since the model wrote.
	lastRetry string
	// held is a chunk that may be a remark.
	held string
	// perRequest is set once the agent has told the usage of a single request.
	perRequest bool
	// mode is the run's permission mode, until the user accepts a plan.
	mode runtimes.PermissionMode
	// switchedMode is set once the agent may have left the mode that it was started in.
	switchedMode bool
	// costBefore is the session's cost before the prompt.
	costBefore *float64

	lastAnswer json.RawMessage
}

// Turn implements [runtimes.Runtime].
func (r Runtime) Turn(runCtx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	ctx, abort := context.WithCancel(runCtx)
	defer abort()
	started := turn.Starting()
	defer started()
	p, err := r.open(ctx, turn)
	if err != nil {
		turn.InputUnread()
		return runtimes.Outcome{}, err
	}
	c := &client{
		Quirks: r.Quirks, process: p, agent: r.Agent, abort: abort, wake: make(chan struct{}, 1),
		turn:  new(*turn), // A change of folder alters the request.
		meter: cost.Meter{Turn: turn},
		parts: agentcli.Parts{Emit: turn.Emit}, calls: map[string]*Call{}, mode: turn.PermissionMode,
		children: map[string]string{}, allowed: map[string]string{}, quirksOf: r.QuirksOf,
	}
	isNew := p.session.NativeID == ""
	c.rpc = agentcli.NewRPC(ctx, p.conn, c, withdrawal)
	err = c.drive(ctx, isNew, started)

	reusable := false
	var commands []runtimes.Command
	c.locked(func() {
		reusable = err == nil && ctx.Err() == nil && !c.switchedMode && !c.leftNoSession()
		commands = c.commands
	})
	if isNew && commands != nil {
		r.remember(turn.Request, commands)
	}
	if reusable && p.keep(c.rpc, turn, c.session.NativeID) {
		return c.complete(runtimes.Outcome{}), nil
	}
	ending := c.rpc.Close()
	p.cleanUp()
	if ending.Stale && err != nil && ctx.Err() == nil {
		return r.Turn(runCtx, turn)
	}
	outcome := c.complete(ending.Outcome())
	if c.SavesLate && c.turn.NativeID == "" && err != nil && ctx.Err() == nil && !c.usedTool {
		outcome.Unresumable = true
	}
	if c.stoppedBy != nil {
		err = c.stoppedBy
	}
	if errors.Is(err, agentcli.ErrGone) && c.session.NativeID == "" {
		return outcome, r.Agent.BlameVersion(runCtx, turn.Setup, ending.Verdict(err))
	}
	return outcome, ending.Verdict(err)
}

// leftNoSession reports whether a command has begun a session that the next run can't
// use: the agent has not saved it, or it lacks the earlier messages.
func (c *client) leftNoSession() bool {
	return c.runsCommand && c.turn.NativeID == "" && (c.SavesLate || len(c.turn.History) > 0 && c.Seed == nil)
}

// complete adds what the run has to report, once nothing reads from the agent any more.
func (c *client) complete(outcome runtimes.Outcome) runtimes.Outcome {
	outcome.FilesChanged = c.changed
	outcome.Structured = map[string]any{"num_turns": len(c.sent), "payload": c.lastAnswer}
	outcome.Unresumable = c.leftNoSession()
	if c.read == 0 {
		c.turn.InputUnread()
		outcome.Unresumable = true // A new session would lack the earlier messages too.
	}
	return outcome
}

func (c *client) locked(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func (c *client) drive(ctx context.Context, isNew bool, started func()) error {
	if isNew {
		if err := c.openSession(ctx); err != nil || ctx.Err() != nil {
			return err
		}
		if c.DetachesServer {
			c.conn.NoteHelpers()
		}
	}
	prompt, err := c.firstPrompt(ctx)
	if err != nil {
		return err
	}
	finish := func(err error) error { return err }
	if c.Watch != nil {
		finish, err = c.Watch(ctx, Session{
			ID: c.session.NativeID, Turn: c.turn, Permit: c.permit, SubagentCall: c.subagentCall,
			Retry: c.retry, Stored: c.stored, Filled: c.filled, Fail: c.fail, Guard: c.conn.Guard,
			Bill: func(usage runtimes.Usage) { c.bill(usage, false) },
		})
		if err != nil {
			return err
		}
	}
	if !c.SavesLate || c.turn.NativeID != "" {
		c.started()
	}
	started()
	var costSoFar *float64
	if c.CostSoFar != nil && c.turn.NativeID != "" {
		costSoFar = c.CostSoFar(ctx, c.session.NativeID)
	}
	c.locked(func() {
		c.live = true
		c.costBefore = cmp.Or(c.cost, costSoFar)
	})
	err = c.converse(ctx, prompt)
	if c.HasHooks { // The observer then also credits an edit tool with files that it did not name.
		c.turn.HookStarted("unreported")
	}
	return finish(err)
}

func (c *client) started() {
	c.announce.Do(func() {
		session := c.session
		if c.leftNoSession() {
			session.NativeID = ""
		}
		c.turn.Emit(session)
	})
}

func (c *client) fail(failure *runtimes.Error) {
	c.locked(func() { c.stoppedBy = cmp.Or(c.stoppedBy, failure) })
	c.abort()
}

type answer struct {
	// nth counts the prompts from 1.
	nth    int
	result json.RawMessage
	err    error
}

// converse sends the prompt and any later input, and waits for each one's answer.
func (c *client) converse(ctx context.Context, prompt runtimes.Input) (failure error) {
	answers := make(chan answer)
	waiting := 0
	send := func(input runtimes.Input) {
		a := answer{err: agentcli.ErrGone}
		c.locked(func() {
			c.sent = append(c.sent, input.ID)
			a.nth = len(c.sent)
		})
		if a.nth > 1 || !c.runsCommand {
			input.Text = agentcli.Literal(input.Text, "/$")
		}
		params := agentcli.Object{"sessionId": c.session.NativeID, "prompt": contentOf(input)}
		wait := c.rpc.Begin("session/prompt", params)
		waiting++
		go func() {
			c.conn.Guard(func() { a.err = wait(&a.result) })
			answers <- a
		}()
	}
	send(prompt)
	if c.Steers {
		c.turn.AcceptInput(c.accept)
	}
	for cancelled := ctx.Done(); waiting > 0; {
		select {
		case <-c.wake:
		case a := <-answers:
			waiting--
			failure = cmp.Or(failure, c.conclude(ctx, a))
		case <-cancelled:
			c.cancel()
			cancelled = nil
		}
		var inputs []runtimes.Input
		c.locked(func() {
			if failure == nil && ctx.Err() == nil {
				inputs = c.inputs
				if waiting == 0 && len(inputs) == 0 && len(c.followUps) > 0 {
					inputs = []runtimes.Input{{Text: strings.Join(c.followUps, "\n\n")}}
					c.followUps = nil
				}
			}
			c.inputs = nil
			c.over = failure != nil || waiting == 0 && len(inputs) == 0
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
