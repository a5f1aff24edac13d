package runs

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// mostWarm bounds the idle agents that one face keeps. Each holds some hundred megabytes.
const mostWarm = 4

// A sending is a message on its way, which the user can stop.
type sending struct {
	// sessionID is empty for a new chat, whose id the face does not have yet.
	sessionID string
	stop      context.CancelFunc
}

// specFor returns the spec of a chat's message, which names no session yet.
func (c *Chats) specFor(settings Settings, first bool) Spec {
	c.mu.Lock()
	spec := c.base.With(settings)
	c.mu.Unlock()
	spec.Chat, spec.Expand = true, true
	spec.Options.Interactive = true
	spec.OnPermission = cmp.Or(spec.OnPermission, Ask)
	if first {
		return spec
	}
	return spec.WithoutOrigin()
}

// specOf returns the spec of a session's next message.
func (c *Chats) specOf(ctx context.Context, id string, settings Settings) (Spec, error) {
	spec := c.specFor(settings, false)
	session, err := c.launcher.store.Session(ctx, id)
	if err != nil {
		return spec, err
	}
	if c.get(session.ID).findBusyLink() != nil { // The agent may not have saved its transcript yet.
		spec.Options.ID = session.ID
		return spec, nil
	}
	return spec, c.launcher.pointAt(ctx, session, &spec)
}

// Send starts a run, adds to the one that is going on, or queues the input. With
// no id it starts a new chat, and so it does, as a fork, while the agent has the
// session open in a terminal. It returns the chat's id.
func (c *Chats) Send(ctx context.Context, id string, settings Settings, input runtimes.UserInput) (string, error) {
	input.ID = ""
	if id == "" {
		return c.send(ctx, "", c.specFor(settings, true), input)
	}
	spec, err := c.specOf(ctx, id, settings)
	if err != nil {
		return id, err
	}
	return c.send(ctx, id, spec, input)
}

// SendHeld is Send for a message that is held.
func (c *Chats) SendHeld(ctx context.Context, id, inputID string, settings Settings) (string, error) {
	input, err := c.get(id).held(inputID)
	if err != nil {
		return id, err
	}
	spec, err := c.specOf(ctx, id, settings)
	if err != nil {
		return id, err
	}
	spec.Expand = mayExpand(inputID)
	if spec.Options.ID != id {
		input.ID = ""
	}
	sentTo, err := c.send(ctx, id, spec, input)
	if err == nil && sentTo != id {
		err = c.Unqueue(id, inputID)
	}
	return sentTo, err
}

// Fork starts a new chat that has all of a session before one of its turns, and then the
// input. The turn is an event's RunID; with none, the chat has all of the session.
func (c *Chats) Fork(
	ctx context.Context, id, turnID string, settings Settings, input runtimes.UserInput,
) (string, error) {
	spec := c.specFor(settings, false)
	if err := c.launcher.forkAt(ctx, id, turnID, &spec); err != nil {
		return id, err
	}
	input.ID = ""
	return c.send(ctx, id, spec, input)
}

// send can be stopped through knownID, the id that the face has.
func (c *Chats) send(ctx context.Context, knownID string, spec Spec, input runtimes.UserInput) (string, error) {
	stopped, stop := context.WithCancel(context.Background())
	defer stop()
	defer c.noteSending(&sending{sessionID: knownID, stop: stop})()
	spec, err := c.launcher.Identify(ctx, spec)
	if err != nil {
		return knownID, err
	}
	if spec, err = c.enterWorktree(ctx, stopped, spec); err != nil {
		return knownID, err
	}
	chat := c.get(spec.Options.ID)
	chat.mu.Lock()
	chat.setChosen(spec.Settings())
	chat.mu.Unlock()
	err = chat.deliver(func(l *link) error {
		_, err := l.client.sendUnlessStopped(ctx, stopped.Done(), message{Spec: &spec, Input: input})
		return err
	})
	c.capWarm()
	return chat.id, err
}

func (c *Chats) noteSending(s *sending) (done func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sendings[s] = true
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.sendings, s)
	}
}

// capWarm ends the idle agents that were used longest ago.
func (c *Chats) capWarm() {
	type use struct {
		link *link
		at   time.Time
	}
	var uses []use
	for _, l := range c.links() {
		l.chat.mu.Lock()
		if l.holds && !l.status.State.Busy() {
			uses = append(uses, use{link: l, at: l.usedAt})
		}
		l.chat.mu.Unlock()
	}
	slices.SortFunc(uses, func(a, b use) int { return b.at.Compare(a.at) })
	for _, u := range uses[min(mostWarm, len(uses)):] {
		c.inBackground(func() { _ = u.link.client.call(c.ctx, methodRest, nil, nil) })
	}
}

// WaitForReset has a session that ended at a usage limit go on by itself after the reset.
// Stop ends the wait.
func (c *Chats) WaitForReset(ctx context.Context, id string) error {
	snapshot, err := c.Snapshot(ctx, id)
	if err != nil {
		return err
	}
	if snapshot.State.Limit == nil {
		return errors.New("the session's last run did not end at a usage limit")
	}
	spec, err := c.specOf(ctx, id, snapshot.Settings)
	if err == nil {
		spec, err = c.launcher.Identify(ctx, spec)
	}
	if err != nil {
		return err
	}
	spec.OnLimit = LimitWait
	return c.get(spec.Options.ID).deliver(func(l *link) error {
		return l.client.call(ctx, methodWait, wait{Spec: spec, ResetsAt: snapshot.State.Limit.ResetsAt}, nil)
	})
}

// Configure keeps the settings that the user has chosen, also for the messages in the queue.
func (c *Chats) Configure(ctx context.Context, id string, settings Settings) error {
	chat := c.get(id)
	chat.mu.Lock()
	chat.setChosen(settings)
	chat.mu.Unlock()
	if l := chat.findBusyLink(); l != nil {
		if err := l.client.call(ctx, methodConfigure, settings, nil); unlessGone(err) != nil {
			return err
		}
	}
	return c.launcher.store.SetPicks(ctx, id, settings.picks())
}

// Stop cancels the session's run, whoever owns it. With no id, it stops the new chats
// that are still starting.
func (c *Chats) Stop(ctx context.Context, id string) error {
	c.mu.Lock()
	for s := range c.sendings {
		if s.sessionID == id {
			s.stop()
		}
	}
	c.mu.Unlock()
	if id == "" {
		return nil
	}
	if l := c.get(id).findBusyLink(); l != nil {
		return unlessGone(l.client.call(ctx, methodStop, nil, nil))
	}
	runs, err := c.launcher.store.Runs(ctx, id)
	if err != nil || len(runs) == 0 || runs[len(runs)-1].Status != store.StatusRunning {
		return err
	}
	return Live{Launcher: c.launcher}.Stop(ctx, runs[len(runs)-1].ID)
}

// Answer decides a pending request. The first answer wins, from any face.
func (c *Chats) Answer(id, requestID string, decision runtimes.Decision) error {
	l := c.get(id).findBusyLink()
	if l == nil {
		return runtimes.ErrTooLate
	}
	return l.client.call(c.ctx, methodAnswer, answer{RequestID: requestID, Decision: decision}, nil)
}

// Unqueue takes input out of the queue.
func (c *Chats) Unqueue(id, inputID string) error {
	chat := c.get(id)
	if l := chat.findBusyLink(); l != nil {
		return l.client.call(c.ctx, methodUnqueue, unqueueing{InputID: inputID}, nil)
	}
	wasThere, err := c.launcher.store.Dequeue(c.ctx, id, inputID)
	chat.mu.Lock()
	defer chat.mu.Unlock()
	chat.idle.Problem = ""
	chat.loadQueue()
	chat.publishState()
	if err == nil && !wasThere {
		return errSentAlready
	}
	return err
}

// findBusyLink is busyLink that also looks for a keeper which has no link yet, as when a far
// side has just been started anew.
func (c *chat) findBusyLink() *link {
	if l := c.busyLink(); l != nil {
		return l
	}
	_ = c.connect(c.id) // One that does not answer can't be told anything.
	return c.busyLink()
}
