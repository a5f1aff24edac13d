package runs

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// A chat is one session, as Chats sees it through its keepers and the store.
type chat struct {
	*Chats
	id string
	// relinking is held while a link is added, or changes what it follows.
	relinking sync.Mutex
	// launching is held while a keeper is chosen for a message.
	launching sync.Mutex

	mu sync.Mutex
	// seq is that of the chat's latest update.
	seq int64
	// open is set while the face gets the events.
	open bool
	// links lead to its keepers. At most one of them has a run; another may keep jobs.
	links []*link
	// idle is the state while none is busy.
	idle State
	// settings are nil until the user or a keeper has given some.
	settings *Settings
	// foreignBypass is set while they have a bypass that another face chose for its run.
	foreignBypass bool
	// live holds the events of the run that is going on. The store has all earlier ones.
	live []runtimes.Event
	// shown has the runs of the latest snapshot. A keeper may still be telling of one.
	shown map[string]bool
	// partial is set if one of those had not ended.
	partial bool
}

func (c *chat) snapshot(ctx context.Context) (Snapshot, error) {
	session, err := c.launcher.history.Find(ctx, c.id)
	if err != nil {
		return Snapshot{}, err
	}
	unreachable := c.connect(c.id)
	c.setOpen(true)

	c.mu.Lock()
	defer c.mu.Unlock()
	t, err := c.launcher.forChat(ctx, c.id)
	if err != nil {
		return Snapshot{}, err
	}
	c.noteShown(t.runs)
	isOwn := func(runID string) bool { return sessionOfRun(runID) == c.id }
	events, err := c.launcher.replay(ctx, t, func(runID string) bool { return isOwn(runID) && !c.shown[runID] })
	if err != nil {
		return Snapshot{}, err
	}
	c.loadQueue()
	c.idle.Limit = limitOf(events)
	if unreachable != nil && c.partial {
		c.idle.Problem = unreachable.Error()
	}
	settings, err := c.chosenSettings(ctx, session.Runtime, session.Account, session.Dir)
	if err != nil {
		return Snapshot{}, err
	}
	c.seq = c.Chats.seq.Add(1)
	return Snapshot{
		Session: session, Settings: settings, Events: append(events, c.live...), State: c.state(), Seq: c.seq,
	}, nil
}

// limitOf finds the usage limit at which the last turn ended, if it did.
func limitOf(events []runtimes.Event) *Limit {
	for _, event := range slices.Backward(events) {
		if event.RunID != events[len(events)-1].RunID {
			break
		}
		if failure, ok := event.Body.(runtimes.Failure); ok && failure.Error.QuotaSpent {
			return &Limit{ResetsAt: failure.Error.ResetsAt}
		}
	}
	return nil
}

func (c *chat) isOpen() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.open
}

// setOpen has the links follow the events, or only the states.
func (c *chat) setOpen(open bool) {
	c.relinking.Lock()
	defer c.relinking.Unlock()
	if c.isOpen() == open {
		return
	}
	c.mu.Lock()
	links := slices.Clone(c.links)
	c.mu.Unlock()
	for _, l := range links {
		l.pause()
	}
	c.mu.Lock()
	c.open = open
	c.live, c.shown = nil, nil
	c.mu.Unlock()
	for _, l := range links {
		l.resume()
	}
}

// deliver gives an instruction to the keeper that is busy, else to this face's own, else
// to a new one. A keeper that is just ending has done nothing with it.
func (c *chat) deliver(instruct func(*link) error) error {
	_ = c.connect(c.id) // If one that does not answer has a run, the store says so.
	c.setOpen(true)
	for {
		l, isNew, err := c.choose()
		if err != nil {
			return err
		}
		err = instruct(l)
		if !errors.Is(err, errClosing) || isNew {
			l.refresh()
			return err
		}
		c.mu.Lock()
		l.closing = true
		c.mu.Unlock()
	}
}

func (c *chat) choose() (l *link, isNew bool, err error) {
	c.launching.Lock()
	defer c.launching.Unlock()
	l = c.busyLink()
	c.mu.Lock()
	if own := slices.IndexFunc(c.links, func(l *link) bool { return l.holds && !l.closing }); l == nil && own >= 0 {
		l = c.links[own]
	}
	c.mu.Unlock()
	if l == nil {
		isNew = true
		if l, err = c.launch(c.id); err != nil {
			return nil, false, err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	l.holds = true
	l.usedAt = time.Now()
	return l, isNew, nil
}

func (c *chat) busyLink() *link {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.links, func(l *link) bool { return l.busy && !l.closing }); i >= 0 {
		return c.links[i]
	}
	return nil
}

// held returns a message that waits for the user.
func (c *chat) held(inputID string) (runtimes.UserInput, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.loadQueue()
	for _, q := range c.state().Queue {
		if q.ID == inputID && q.Status == Held {
			return q.UserInput, nil
		}
	}
	return runtimes.UserInput{}, errSentAlready
}

// The methods below are called with mu held.

// noteShown leaves out a run whose events come from its keeper. A run that has ended is
// shown from the store even if its link is still in the middle of it, as later ones are.
func (c *chat) noteShown(runs []store.Run) {
	c.shown, c.partial = map[string]bool{}, false
	for _, run := range runs {
		running := run.Status == store.StatusRunning
		isLive := len(c.live) > 0 && c.live[0].RunID == run.ID
		if running && (isLive || len(c.links) > 0) {
			continue
		}
		c.shown[run.ID] = true
		c.partial = c.partial || running
		if isLive {
			c.live = nil
		}
	}
}

// loadQueue reads the queue of an idle session.
func (c *chat) loadQueue() {
	stored, err := c.launcher.heldQueue(c.ctx, c.id)
	if err == nil {
		c.idle.Queue = withKnownTexts(stored, c.idle.Queue)
	}
}

func (c *chat) state() State {
	for _, l := range c.links {
		if l.status.State.Busy() {
			return l.status.State
		}
	}
	return c.idle
}

func (c *chat) publish(update Update) {
	c.seq = c.Chats.seq.Add(1)
	update.SessionID, update.Seq = c.id, c.seq
	c.notify(update)
}

func (c *chat) publishState() { c.publish(Update{State: new(c.state())}) }

func (c *chat) publishEvent(event runtimes.Event) {
	if c.shown[event.RunID] {
		return
	}
	c.publish(Update{Event: &event})
	c.live = appendJoined(c.live, event)
	if _, ended := event.Body.(runtimes.Done); ended {
		c.live = nil
	}
}

// appendJoined joins tokens into pieces of a few kilobytes, to keep snapshots small.
func appendJoined(events []runtimes.Event, event runtimes.Event) []runtimes.Event {
	const piece = 4 << 10
	next, isText := event.Body.(runtimes.TextDelta)
	if !isText || next.Replace || len(events) == 0 {
		return append(events, event)
	}
	last, wasText := events[len(events)-1].Body.(runtimes.TextDelta)
	if !wasText || last.PartID != next.PartID || len(last.Text) >= piece {
		return append(events, event)
	}
	last.Text += next.Text
	events[len(events)-1].Body = last
	return events
}
