package codex

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/cost"
)

// A conversation is one run on an app-server process. One goroutine makes the calls,
// while another reads what Codex sends.
type conversation struct {
	turn   *runtimes.Turn
	server *server
	rpc    *agentcli.RPC
	abort  context.CancelFunc
	wake   chan struct{} // Something that mu guards has changed.

	// These belong to the goroutine that makes the calls.
	// acceptedMode is the mode in which the user has let a plan be carried out.
	acceptedMode runtimes.PermissionMode
	rateLimits   int

	// These belong to the goroutine that reads.
	items     items
	retries   agentcli.Retries
	meter     cost.Meter
	ownTurn   map[string]bool      // Turns of this run; a resume replays an older one's usage.
	subagents map[string]*subagent // By thread.
	context   runtimes.Context
	quota     []runtimes.QuotaWindow
	steps     steps

	mu         sync.Mutex
	threadID   string
	sandbox    sandbox
	tails      map[string]*rolloutTail // By thread.
	models     map[string]string       // By thread. Subagents have their own, on the same pipe.
	active     map[string]string       // The turn that each thread is in.
	finished   int                     // Turns that the main thread has ended.
	lastTurn   json.RawMessage
	inputs     []runtimes.Input // What has yet to be sent.
	unread     []sentMessage
	promptRead bool
	proposal   *item // The plan that the last turn proposed.
	limited    bool  // The last turn failed at a short rate limit.
	over       bool
	failure    *runtimes.Error
}

func converse(runCtx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	ctx, abort := context.WithCancel(runCtx)
	defer abort()
	server, err := openServer(ctx, turn)
	if err != nil {
		turn.InputUnread()
		return runtimes.Outcome{}, err
	}
	c := &conversation{
		turn: turn, server: server, abort: abort, wake: make(chan struct{}, 1),
		items: newItems(turn), meter: cost.Meter{Turn: turn, Provider: prices.OpenAI},
		ownTurn: map[string]bool{}, subagents: map[string]*subagent{},
		tails: map[string]*rolloutTail{}, models: map[string]string{}, active: map[string]string{},
	}
	c.rpc = agentcli.NewRPC(ctx, server.conn, c, withdrawal)
	err = c.drive(ctx)
	reusable := false
	c.locked(func() {
		c.over = true
		// A subagent's thread would stay locked, and an accepted plan has widened the sandbox.
		reusable = c.failure == nil && len(c.tails) == 1 && c.acceptedMode == ""
	})
	if err == nil && ctx.Err() == nil && reusable && server.keep(c.rpc, turn) {
		return c.conclude(runtimes.Outcome{}, false), nil
	}

	ending := c.rpc.Close()
	server.removeFiles()
	if ending.Stale && err != nil && ctx.Err() == nil {
		return converse(runCtx, turn)
	}
	if c.failure != nil {
		err = c.failure
	}
	outcome := c.conclude(ending.Outcome(), err != nil || ctx.Err() != nil)
	if errors.Is(err, agentcli.ErrGone) && !server.greeted {
		return outcome, agent.BlameVersion(runCtx, turn.Setup, ending.Verdict(err))
	}
	return outcome, ending.Verdict(err)
}

// conclude reports what only the rollouts tell, once nothing reads from Codex any more.
func (c *conversation) conclude(outcome runtimes.Outcome, cutShort bool) runtimes.Outcome {
	for thread, tail := range c.tails {
		c.items.reportRefusals(tail, c.subagents[thread].callID())
	}
	if c.turn.Command == reviewCommand {
		c.accountReview()
	}
	outcome.FilesChanged = c.items.changed
	outcome.Structured = map[string]any{"num_turns": c.items.requests, "payload": c.lastTurn}
	outcome.Unresumable = cutShort && (!c.promptRead || rolloutPath(c.turn.Setup, c.threadID) == "")
	if cutShort && !c.promptRead {
		c.turn.InputUnread()
	}
	return outcome
}

func (c *conversation) locked(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// drive starts turns until there is no more input, and all threads are idle.
func (c *conversation) drive(ctx context.Context) error {
	if err := c.server.openThread(ctx, c.rpc, c.turn.Request); err != nil || ctx.Err() != nil {
		return err
	}
	thread := c.server.thread
	if failure := cost.CheckBudget(c.turn.Request, prices.OpenAI, thread.Model); failure != nil {
		return failure
	}
	c.locked(func() {
		c.threadID = thread.Thread.ID
		c.models[c.threadID] = thread.Model
		c.tails[c.threadID] = tailFromEnd(thread.Thread.Path)
		confined := thread.Sandbox.Type == "readOnly" || thread.Sandbox.Type == "workspaceWrite"
		c.sandbox = sandbox{confined: confined, offline: !thread.Sandbox.Network}
	})
	c.turn.Emit(runtimes.SessionStarted{NativeID: thread.Thread.ID, Model: thread.Model})
	c.turn.AcceptInput(c.accept)

	turnID, err := c.startFirstTurn()
	for nth := 1; err == nil; nth++ {
		var late []runtimes.Input
		late, err = c.follow(ctx, turnID, nth)
		if err != nil {
			break
		}
		inputs, more := c.next(ctx, late)
		if !more {
			return nil
		}
		turnID, err = c.startTurn(inputs)
	}
	// An interrupt leaves commands running. Killed from outside, they would leave their
	// sandbox's mount points in the user's folder.
	_ = c.rpc.Call("thread/backgroundTerminals/clean", agentcli.Object{"threadId": c.threadID}, nil)
	return err
}

// startTurn returns the turn's id. With no inputs, Codex calls the model again.
func (c *conversation) startTurn(inputs []runtimes.Input) (string, error) {
	params := turnParams(c.turn.Request, c.server.thread)
	if c.acceptedMode != "" {
		leavePlanMode(params, c.acceptedMode, c.turn.Request, c.server)
	}
	var answer struct{ Turn turnInfo }
	err := c.send("turn/start", params, inputs, &answer)
	return answer.Turn.ID, err
}

// follow steers the nth turn until it ends. It returns the input that came too
// late for it.
func (c *conversation) follow(ctx context.Context, turnID string, nth int) (late []runtimes.Input, _ error) {
	for {
		c.mu.Lock()
		inputs := c.inputs
		c.inputs = nil
		ended := c.finished >= nth && len(c.active) == 0
		if turnID == "" { // A compaction tells its id only as it starts.
			turnID = c.active[c.threadID]
		}
		c.mu.Unlock()

		if ended {
			return append(late, inputs...), nil
		}
		steer := agentcli.Object{"threadId": c.threadID, "expectedTurnId": turnID}
		if len(inputs) > 0 && (len(late) > 0 || c.send("turn/steer", steer, inputs, nil) != nil) {
			late = append(late, inputs...)
		}
		select {
		case <-c.wake:
		case <-c.rpc.Gone():
			if len(c.wake) == 0 {
				return nil, agentcli.ErrGone
			}
		case <-ctx.Done():
			_ = c.rpc.Call("turn/interrupt", agentcli.Object{"threadId": c.threadID, "turnId": turnID}, nil)
			return nil, ctx.Err()
		}
	}
}

// next decides whether another turn follows the one that has ended, and with what input.
func (c *conversation) next(ctx context.Context, late []runtimes.Input) (inputs []runtimes.Input, more bool) {
	retrying := c.waitOutRateLimit(ctx)
	var proposal *item
	c.locked(func() {
		if c.failure == nil && !retrying && len(late) == 0 {
			proposal = c.proposal
		}
		c.proposal = nil
	})
	if proposal != nil {
		late = c.propose(ctx, *proposal)
	}
	c.locked(func() {
		inputs = slices.Concat(late, c.inputs)
		c.inputs = nil
		more = c.failure == nil && ctx.Err() == nil && (retrying || len(inputs) > 0)
		c.over = !more
	})
	return inputs, more
}
