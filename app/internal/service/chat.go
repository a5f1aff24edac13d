package service

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"github.com/google/uuid"

	"github.com/paddock-app/paddock/internal/store"
	"github.com/paddock-app/paddock/runtimes"
)

// A chat is one conversation of Chats.
type chat struct {
	*Chats
	id string
	// origin and nativeID are set before the first run, if it goes on from another session.
	origin   Origin
	nativeID string

	mu       sync.Mutex
	seq      int
	settings ChatSettings
	// Each run opens a session, with the settings and keys of that moment. The last
	// is the current run's, and earlier ones stay open while they keep processes.
	sessions []*runtimes.Session
	run      *runtimes.Run
	// live holds the current run's events. The store has all earlier ones.
	live    []runtimes.Event
	pending []runtimes.PermissionRequest
	queue   []QueuedInput
	problem string
}

func newChat(chats *Chats, id string) *chat {
	c := &chat{Chats: chats, id: id}
	if kept, _ := c.services.Memory.Recall(c.ctx, c.queueName()); kept[""] != nil {
		_ = json.Unmarshal(kept[""], &c.queue)
	}
	return c
}

// queueOfSession starts the name under which a queue is remembered.
const queueOfSession = "queue."

func (c *chat) queueName() string { return queueOfSession + c.id }

func (c *chat) currentRun() *runtimes.Run {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.run
}

func (c *chat) snapshot(ctx context.Context) (ChatSnapshot, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	history, liveRun := c.services.History, ""
	if c.run != nil {
		liveRun = c.run.ID()
	}
	t, err := history.Show(ctx, c.id, store.Page{})
	if err != nil {
		return ChatSnapshot{}, err
	}
	agent, _ := c.services.store.Settings(ctx, agentOfSession+c.id)
	settings := ChatSettings{Runtime: t.Runtime, Agent: agent[""], Dir: t.Dir}
	for _, run := range t.Runs {
		settings.Model, settings.Effort, settings.PermissionMode = run.Model, run.Effort, run.PermissionMode
	}
	t.Messages = withoutOldImports(t.Messages)
	events, err := history.replay(ctx, t, liveRun)
	return ChatSnapshot{t.Session, settings, append(events, c.live...), c.state(), c.seq}, err
}

func (c *chat) send(ctx context.Context, settings ChatSettings, input runtimes.UserInput) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.settings = settings
	if run := c.run; run != nil && len(c.queue) == 0 && c.sessions[len(c.sessions)-1].Capabilities().MidRunInput {
		c.mu.Unlock() // Send waits for the agent to start, and its events need the lock.
		err := run.Send(ctx, runtimes.Input{Text: input.Text, Images: input.Images})
		c.mu.Lock()
		if !errors.Is(err, runtimes.ErrTooLate) {
			return err
		}
	}
	if c.run == nil {
		return c.start(input)
	}
	return c.setQueue(append(c.queue, QueuedInput{uuid.NewString(), input}))
}

func (c *chat) unqueue(inputID string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.queue, func(q QueuedInput) bool { return q.ID == inputID })
	if i < 0 {
		return errors.New("that message has been sent already")
	}
	return c.setQueue(slices.Delete(c.queue, i, i+1))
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
		if done, ok := event.Body.(runtimes.Done); ok {
			c.run, c.live = nil, nil
			c.sessions = slices.DeleteFunc(c.sessions, func(s *runtimes.Session) bool { return !s.KeepsProcesses() })
			c.goOn(done.Status)
		}
		c.mu.Unlock()
	}
}

func (c *chat) close() {
	c.mu.Lock()
	sessions := slices.Clone(c.sessions)
	c.mu.Unlock()
	for _, session := range sessions {
		session.Close()
	}
}

// The methods below are called with mu held.

func (c *chat) start(input runtimes.UserInput) error {
	session, err := c.session()
	if err != nil {
		return err
	}
	run, err := session.Run(c.ctx, runtimes.Input{Text: input.Text, Images: input.Images})
	if err != nil {
		return err
	}
	c.sessions, c.run, c.problem = append(c.sessions, session), run, ""
	input.Text = session.Redact(input.Text)
	c.publish(runtimes.Event{RunID: run.ID(), Body: input})
	c.publishState()
	c.running.Go(func() { c.follow(run) })
	return nil
}

func (c *chat) session() (*runtimes.Session, error) {
	launcher, s := c.services.Launcher, c.settings
	plan, err := launcher.Prepare(c.ctx, s.Target(), "", runtimes.Options{
		ID: c.id, Dir: s.Dir, Model: s.Model, Effort: s.Effort, PermissionMode: s.PermissionMode, KeepProcesses: true,
		NativeID: c.nativeID, Fork: c.nativeID != "",
	}, s.APIs...)
	if plan.Origin = c.origin; err != nil {
		return nil, err
	}
	plan.Options.OnPermission = c.await
	return launcher.Open(c.ctx, plan)
}

// goOn follows the end of a run with the next input in the queue.
func (c *chat) goOn(status runtimes.Status) {
	if status == runtimes.StatusCompleted && len(c.queue) > 0 {
		err := c.start(c.queue[0].UserInput)
		if err == nil {
			err = c.setQueue(c.queue[1:])
		}
		if err != nil {
			c.problem = Advise(err).Error()
		}
	}
	c.publishState()
}

func (c *chat) setQueue(queue []QueuedInput) error {
	if c.queue = queue; len(queue) == 0 {
		c.queue, c.problem = nil, ""
	}
	c.publishState()
	return c.services.Memory.Keep(c.ctx, c.queueName(), c.queue)
}

func (c *chat) state() ChatState {
	return ChatState{c.run != nil, append([]runtimes.PermissionRequest{}, c.pending...), append([]QueuedInput{}, c.queue...), c.problem}
}

func (c *chat) publishState() {
	c.seq++
	c.notify(ChatUpdate{SessionID: c.id, Seq: c.seq, State: new(c.state())})
}

func (c *chat) publish(event runtimes.Event) {
	c.seq++
	c.notify(ChatUpdate{SessionID: c.id, Seq: c.seq, Event: &event})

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
