package runs

import (
	"context"
	"slices"
	"sync"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// A chat is one conversation of Chats.
type chat struct {
	*Chats
	id string
	// origin and nativeID are set before the first run, if it goes on from another session.
	origin   Origin
	nativeID string

	// mu is never held while something slow goes on, so that Stop is always heard.
	mu  sync.Mutex
	seq int
	// settings are those of the next turn.
	settings Settings
	// turn is nil while the chat is idle.
	turn *turn
	// Each run opens a session, with the settings and keys of that moment. Earlier
	// ones stay open while they keep processes.
	sessions []*runtimes.Session
	// live holds the current run's events. The store has all earlier ones.
	live    []runtimes.Event
	pending []runtimes.PermissionRequest
	queue   []QueuedInput
	problem string
}

// A turn is a run, and the time before it in which keys are read and the prompt is transformed.
type turn struct {
	settings Settings
	ctx      context.Context
	cancel   context.CancelFunc
	// These are set once the run has started.
	run    *runtimes.Run
	mode   runtimes.PermissionMode
	steers bool
}

func newChat(chats *Chats, id string) *chat {
	c := &chat{Chats: chats, id: id}
	c.loadQueue()
	return c
}

func (c *chat) currentRun() *runtimes.Run {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.turn == nil {
		return nil
	}
	return c.turn.run
}

// stop reports false if there was nothing to stop.
func (c *chat) stop() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.turn != nil {
		c.turn.cancel()
	}
	return c.turn != nil
}

func (c *chat) snapshot(ctx context.Context) (Snapshot, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t, err := c.launcher.forChat(ctx, c.id)
	if err != nil {
		return Snapshot{}, err
	}
	settings, liveRun := c.storedSettings(ctx, t), ""
	if c.turn != nil {
		settings = c.settings
		if c.turn.run != nil {
			liveRun = c.turn.run.ID()
		} else if last := len(t.Runs) - 1; last >= 0 && t.Runs[last].Status == store.StatusRunning {
			liveRun = t.Runs[last].ID // It is stored a moment before its events are published.
		}
	}
	events, err := c.launcher.replay(ctx, t, liveRun)
	snapshot := Snapshot{
		Session: t.Session, Settings: settings, Events: append(events, c.live...), State: c.state(), Seq: c.seq,
	}
	return snapshot, err
}

// storedSettings returns those of the last run, but for a bypass, which must be chosen each time.
func (c *chat) storedSettings(ctx context.Context, t storedChat) Settings {
	settings := Settings{Runtime: t.Runtime, Agent: t.Agent, Dir: t.Dir}
	for _, run := range t.Runs {
		settings.Model, settings.Effort, settings.PermissionMode = run.Model, run.Effort, run.PermissionMode
	}
	if settings.PermissionMode == runtimes.ModeBypass {
		settings.PermissionMode = ""
	}
	return settings
}

// beginTurn makes the chat busy. The caller holds mu, and then calls start without it.
func (c *chat) beginTurn() *turn {
	c.running.Add(1)
	c.turn = &turn{settings: c.settings}
	c.turn.ctx, c.turn.cancel = context.WithCancel(c.ctx)
	c.problem = ""
	c.publishState()
	return c.turn
}

// start starts the turn's run. If that fails, the turn is over.
func (c *chat) start(t *turn, input runtimes.UserInput) error {
	plan, session, err := c.open(t)
	var run *runtimes.Run
	if err == nil {
		run, err = session.Run(t.ctx, asInput(input))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		if t.ctx.Err() != nil {
			err = ErrStopped
		}
		c.endTurn(false)
		return err
	}
	t.run, t.mode, t.steers = run, plan.Mode, session.Capabilities().MidRunInput
	c.sessions = append(c.sessions, session)
	input.Text = session.Redact(input.Text)
	c.publish(runtimes.Event{RunID: run.ID(), Body: input})
	c.dequeue(input.ID)
	c.publishState()
	c.running.Go(func() { c.follow(run) })
	return nil
}

func asInput(input runtimes.UserInput) runtimes.Input {
	return runtimes.Input{ID: input.ID, Text: input.Text, Images: input.Images}
}

func (c *chat) open(t *turn) (Plan, *runtimes.Session, error) {
	launcher, s := c.launcher, t.settings
	plan, err := launcher.Prepare(t.ctx, s.Target(), "", runtimes.Options{
		ID: c.id, Dir: s.Dir, Model: s.Model, Effort: s.Effort, PermissionMode: s.PermissionMode, KeepProcesses: true,
		NativeID: c.nativeID, Fork: c.nativeID != "",
	}, s.APIs...)
	if err != nil {
		return plan, nil, err
	}
	plan.Origin = c.origin
	plan.Options.OnPermission = c.await
	session, err := launcher.Open(t.ctx, plan)
	return plan, session, err
}

// await lists a request as pending for as long as it is open.
func (c *chat) await(ctx context.Context, request runtimes.PermissionRequest) runtimes.Decision {
	change := func(edit func()) {
		c.mu.Lock()
		defer c.mu.Unlock()
		edit()
		c.publishState()
	}
	change(func() { c.pending = append(c.pending, request) })
	defer change(func() {
		c.pending = slices.DeleteFunc(c.pending, func(r runtimes.PermissionRequest) bool { return r.ID == request.ID })
	})
	return runtimes.AwaitAnswer(ctx, request)
}

func (c *chat) follow(run *runtimes.Run) {
	for event := range run.Events() {
		c.mu.Lock()
		c.publish(event)
		switch body := event.Body.(type) {
		case runtimes.UserInput:
			c.dequeue(body.ID)
			c.publishState()
		case runtimes.Done:
			c.holdUnread(run.Wait().Unread)
			c.endTurn(body.Status == runtimes.StatusCompleted)
		}
		c.mu.Unlock()
	}
}

// close is called when no run is left.
func (c *chat) close() {
	c.mu.Lock()
	sessions := slices.Clone(c.sessions)
	c.mu.Unlock()
	for _, session := range sessions {
		session.Close()
	}
}

// The methods below are called with mu held.

// endTurn starts the next message in the queue, or else holds them all.
func (c *chat) endTurn(completed bool) {
	defer c.running.Done()
	stopped := c.turn.ctx.Err() != nil
	c.turn.cancel()
	c.turn, c.live = nil, nil
	c.sessions = slices.DeleteFunc(c.sessions, func(s *runtimes.Session) bool { return !s.KeepsProcesses() })
	if completed && !stopped {
		c.startQueued()
	} else {
		c.holdAll()
	}
	c.publishState()
}

func (c *chat) state() State {
	state := State{
		Running: c.turn != nil, Problem: c.problem,
		Pending: append([]runtimes.PermissionRequest{}, c.pending...), Queue: append([]QueuedInput{}, c.queue...),
	}
	if c.turn != nil {
		state.Mode = c.turn.mode
	}
	return state
}

func (c *chat) publishState() {
	c.seq++
	c.notify(Update{SessionID: c.id, Seq: c.seq, State: new(c.state())})
}

func (c *chat) publish(event runtimes.Event) {
	c.seq++
	c.notify(Update{SessionID: c.id, Seq: c.seq, Event: &event})

	// Tokens are joined into pieces of a few kilobytes, to keep snapshots small.
	if next, ok := event.Body.(runtimes.TextDelta); ok && !next.Replace && len(c.live) > 0 {
		if last, ok := c.live[len(c.live)-1].Body.(runtimes.TextDelta); ok && last.PartID == next.PartID && len(last.Text) < 4<<10 {
			last.Text += next.Text
			c.live[len(c.live)-1].Body = last
			return
		}
	}
	c.live = append(c.live, event)
}
