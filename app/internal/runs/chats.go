package runs

import (
	"cmp"
	"context"
	"maps"
	"sync"

	"github.com/google/uuid"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// Chats holds the conversations of a face that stays open. All of their state is
// here, so the face may come and go: it takes a snapshot, and then applies the
// updates whose Seq is higher.
type Chats struct {
	launcher Launcher
	notify   func(Update)
	ctx      context.Context
	cancel   context.CancelFunc
	running  sync.WaitGroup
	// beginning holds, as its keys, the new chats whose id no caller has yet.
	beginning sync.Map

	mu    sync.Mutex
	chats map[string]*chat
}

// Settings are what the pickers choose. Empty means the default.
type Settings struct {
	Runtime        string                  `json:"runtime"`
	Agent          string                  `json:"agent,omitempty"` // A saved agent of that runtime.
	Dir            string                  `json:"dir"`
	Model          string                  `json:"model,omitempty"`
	Effort         string                  `json:"effort,omitempty"`
	PermissionMode runtimes.PermissionMode `json:"permissionMode,omitempty"`
	APIs           []string                `json:"apis,omitempty"`
}

// Target returns what to give [Launcher.Prepare].
func (s Settings) Target() string { return cmp.Or(s.Agent, s.Runtime) }

// A State is what a chat is doing now.
type State struct {
	Running bool                         `json:"running"`
	Pending []runtimes.PermissionRequest `json:"pending"`
	// Mode is the permission mode of the run that is going on.
	Mode runtimes.PermissionMode `json:"mode,omitempty"`
	// Queue holds the messages that the agent has not read.
	Queue []QueuedInput `json:"queue"`
	// Problem is why the queue could not go on.
	Problem string `json:"problem,omitempty"`
}

// A Update has an event or a new state.
type Update struct {
	SessionID string          `json:"sessionId"`
	Seq       int             `json:"seq"`
	Event     *runtimes.Event `json:"event,omitempty"`
	State     *State          `json:"state,omitempty"`
}

// A Snapshot is a chat as of the update Seq.
type Snapshot struct {
	Session  history.Session  `json:"session"`
	Settings Settings         `json:"settings"`
	Events   []runtimes.Event `json:"events"`
	State    State            `json:"state"`
	Seq      int              `json:"seq"`
}

// NewChats calls notify with each update, in order for any one chat. Notify must
// not block or call back.
func NewChats(launcher Launcher, notify func(Update)) *Chats {
	c := &Chats{launcher: launcher, notify: notify, chats: map[string]*chat{}}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

func (c *Chats) get(id string) *chat {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.chats[id] == nil {
		c.chats[id] = newChat(c, id)
	}
	return c.chats[id]
}

func (c *Chats) all() map[string]*chat {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.chats)
}

// Snapshot returns a stored session, with what is happening in it here.
func (c *Chats) Snapshot(ctx context.Context, id string) (Snapshot, error) {
	return c.get(id).snapshot(ctx)
}

// States returns the current state of each chat that has been opened.
func (c *Chats) States() []Update {
	updates := []Update{}
	for id, chat := range c.all() {
		chat.mu.Lock()
		updates = append(updates, Update{SessionID: id, Seq: chat.seq, State: new(chat.state())})
		chat.mu.Unlock()
	}
	return updates
}

// Send starts a run, adds to the one that is going on, or queues the input. With
// no id it starts a new chat, and so it does, as a fork, while a terminal has the
// session open. It returns the chat's id.
func (c *Chats) Send(ctx context.Context, id string, settings Settings, input runtimes.UserInput) (string, error) {
	if id == "" {
		return c.begin(uuid.NewString(), Origin{}, "", settings, input)
	}
	session, err := c.launcher.store.Session(ctx, id)
	if err != nil {
		return id, err
	}
	var opts runtimes.Options
	origin, err := c.launcher.goOn(ctx, session, &opts)
	if err != nil {
		return id, err
	} else if opts.Fork {
		return c.begin(opts.ID, origin, opts.NativeID, settings, input)
	}
	return id, c.get(id).send(settings, input)
}

// SendHeld is Send for a message that is held.
func (c *Chats) SendHeld(ctx context.Context, id, inputID string, settings Settings) (string, error) {
	chat := c.get(id)
	input, err := chat.held(inputID)
	if err != nil {
		return id, err
	}
	sentTo, err := c.Send(ctx, id, settings, input)
	if err == nil && sentTo != id {
		err = chat.discard(inputID)
	}
	return sentTo, err
}

// Configure gives the messages in the queue the settings that the user has now chosen.
func (c *Chats) Configure(id string, settings Settings) { c.get(id).configure(settings) }

// HandOver starts a new chat with a session's digest, and returns its id.
func (c *Chats) HandOver(_ context.Context, fromID string, settings Settings, digest string) (string, error) {
	return c.begin(uuid.NewString(), Origin{fromID, store.Handoff}, "", settings, runtimes.UserInput{Text: digest})
}

func (c *Chats) begin(id string, origin Origin, nativeID string, settings Settings, input runtimes.UserInput) (string, error) {
	chat := c.get(id)
	chat.mu.Lock()
	chat.origin, chat.nativeID = origin, nativeID
	chat.mu.Unlock()
	c.beginning.Store(chat, nil)
	defer c.beginning.Delete(chat)
	return id, chat.send(settings, input)
}

// Stop cancels the chat's run, also if another Paddock has it. With no id, it
// stops the new chats that are still starting.
func (c *Chats) Stop(ctx context.Context, id string) error {
	if id == "" {
		for starting := range c.beginning.Range {
			starting.(*chat).stop()
		}
		return nil
	}
	if c.get(id).stop() {
		return nil
	}
	runs, err := c.launcher.store.Runs(ctx, id)
	if err != nil || len(runs) == 0 || runs[len(runs)-1].Status != store.StatusRunning {
		return err
	}
	return NewLive(c.launcher.store).Stop(ctx, runs[len(runs)-1].ID)
}

// Answer decides a pending request.
func (c *Chats) Answer(id, requestID string, decision runtimes.Decision) error {
	if run := c.get(id).currentRun(); run != nil {
		return run.Answer(requestID, decision)
	}
	return runtimes.ErrTooLate
}

// Unqueue takes input out of the queue.
func (c *Chats) Unqueue(id, inputID string) error { return c.get(id).discard(inputID) }

// Close cancels every run, and ends the processes that the chats have kept.
func (c *Chats) Close() {
	c.cancel()
	c.running.Wait() // The end of each run holds what its agent did not read.
	var closing sync.WaitGroup
	for _, chat := range c.all() {
		closing.Go(chat.close)
	}
	closing.Wait()
}
