package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/cost"
)

// A conversation is one app-server process. One goroutine makes the calls, while
// another reads what Codex sends.
type conversation struct {
	turn  *runtimes.Turn
	rpc   *agentcli.RPC
	abort context.CancelFunc
	wake  chan struct{} // Something that mu guards has changed.
	// rulesDir holds an untrusted folder's restricting rules, if it has any.
	rulesDir string

	// These belong to the goroutine that reads.
	items         items
	retries       agentcli.Retries
	meter         cost.Meter
	ownTurn       map[string]bool   // Turns of this run; a resume replays an older one's usage.
	totals        map[string]tokens // By thread.
	promptRead    bool
	namesMessages bool

	mu       sync.Mutex
	threadID string
	sandbox  sandbox
	tails    map[string]*rolloutTail // By thread.
	models   map[string]string       // By thread. Subagents have their own, on the same pipe.
	active   map[string]string       // The turn that each thread is in.
	finished int                     // Turns that the main thread has ended.
	lastTurn json.RawMessage
	inputs   []runtimes.Input // What has yet to be sent.
	unread   []sentMessage
	over     bool
	failure  *runtimes.Error
}

// progress is how far a process of Codex came.
type progress struct {
	// greeted is set if it spoke the protocol at all.
	greeted    bool
	promptRead bool
}

func converse(ctx context.Context, turn *runtimes.Turn, rulesDir string) (runtimes.Outcome, progress, error) {
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	setup := turn.Setup
	setup.Dir = cmp.Or(rulesDir, turn.Dir)
	conn, err := agent.Start(ctx, setup, serverLaunch(turn.Request, rulesDir), turn.Emit)
	if err != nil {
		return runtimes.Outcome{}, progress{}, err
	}
	c := &conversation{
		turn: turn, abort: abort, wake: make(chan struct{}, 1), rulesDir: rulesDir,
		items: newItems(turn), meter: cost.Meter{Turn: turn, Provider: prices.OpenAI},
		ownTurn: map[string]bool{}, totals: map[string]tokens{},
		models: map[string]string{}, active: map[string]string{},
		tails: map[string]*rolloutTail{},
	}
	c.rpc = agentcli.NewRPC(ctx, conn, c, withdrawal)
	err = greet(c.rpc, turn.Setup)
	greeted := !errors.Is(err, agentcli.ErrGone)
	if err == nil {
		err = c.drive(ctx)
	}
	c.locked(func() { c.over = true })
	ending := c.rpc.Close()
	for _, tail := range c.tails {
		c.items.reportRefusals(tail)
	}

	outcome := ending.Outcome()
	outcome.FilesChanged = c.items.changed
	outcome.Structured = map[string]any{"num_turns": c.items.requests, "payload": c.lastTurn}
	if c.failure != nil {
		err = c.failure
	}
	cutShort := err != nil || ctx.Err() != nil
	outcome.Unresumable = cutShort && (!c.promptRead || rolloutPath(turn.Setup, c.threadID) == "")
	return outcome, progress{greeted: greeted, promptRead: c.promptRead || !cutShort}, ending.Verdict(err)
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

func (c *conversation) openThread() (thread threadInfo, err error) {
	var read struct {
		Config settings `json:"config"`
	}
	if err := c.rpc.Call("config/read", agentcli.Object{"cwd": c.turn.Dir}, &read); err != nil {
		return thread, err
	}
	params, err := threadParams(c.turn.Request, read.Config, c.rulesDir)
	if err != nil {
		return thread, err
	}
	method := "thread/start"
	if c.turn.Fork {
		method = "thread/fork"
	} else if c.turn.NativeID != "" {
		method = "thread/resume"
	}
	return thread, c.rpc.Call(method, params, &thread)
}

// drive starts turns until there is no more input, and all threads are idle.
func (c *conversation) drive(ctx context.Context) error {
	thread, err := c.openThread()
	if err != nil || ctx.Err() != nil {
		return err
	}
	if failure := cost.CheckBudget(c.turn.Request, prices.OpenAI, thread.Model); failure != nil {
		return failure
	}
	c.locked(func() {
		c.threadID, c.models[thread.Thread.ID] = thread.Thread.ID, thread.Model
		c.tails[c.threadID] = tailFromEnd(thread.Thread.Path)
		confined := thread.Sandbox.Type == "readOnly" || thread.Sandbox.Type == "workspaceWrite"
		c.sandbox = sandbox{confined: confined, offline: !thread.Sandbox.Network}
	})
	c.turn.Emit(runtimes.SessionStarted{NativeID: thread.Thread.ID, Model: thread.Model})
	c.turn.AcceptInput(c.accept)
	defer c.cleanUp()

	inputs := []runtimes.Input{{Text: c.turn.Prompt(), Images: c.turn.Input.Images}}
	for started := 1; len(inputs) > 0; started++ {
		var answer struct {
			Turn turnInfo `json:"turn"`
		}
		if err := c.send("turn/start", turnParams(c.turn.Request, thread), inputs, &answer); err != nil {
			return err
		}
		if inputs, err = c.follow(ctx, answer.Turn.ID, started); err != nil {
			return err
		}
	}
	return nil
}

// follow steers the nth turn until it ends. It returns the input that came too
// late for it.
func (c *conversation) follow(ctx context.Context, turnID string, nth int) (late []runtimes.Input, err error) {
	for {
		c.mu.Lock()
		inputs := c.inputs
		ended := c.finished >= nth && len(c.active) == 0
		c.inputs, c.over = nil, ended && (len(inputs)+len(late) == 0 || c.failure != nil)
		over := c.over
		c.mu.Unlock()

		if over {
			return nil, nil
		} else if ended {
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

// cleanUp has Codex end the commands that an interrupt leaves running. Killed
// from outside, they would leave their sandbox's mount points in the user's folder.
func (c *conversation) cleanUp() {
	if !c.over {
		_ = c.rpc.Call("thread/backgroundTerminals/clean", agentcli.Object{"threadId": c.threadID}, nil)
	}
}
