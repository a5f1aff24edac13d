package runs

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/paddock-app/paddock/runtimes"
)

// releaseTimeout bounds how long quitting waits for a keeper to end its processes.
const releaseTimeout = 10 * time.Second

// A link is a chat's connection to one of its keepers.
type link struct {
	chat *chat
	// name is the socket's. It is empty for a keeper in this process.
	name   string
	client *client
	// pause stops the following, and returns once it has. The chat's relinking guards it.
	pause func()

	// The chat's mu guards the rest.

	// status is in step with the events that the face has been given.
	status status
	// busy may be ahead of that, as of the revision asked.
	busy  bool
	asked int
	// holds is set if the keeper stays between turns for this face.
	holds   bool
	usedAt  time.Time
	closing bool
}

func (c *Chats) attach(name string, client *client, holds bool) (*link, error) {
	s, err := client.statusNow(c.ctx)
	if err != nil {
		client.close()
		return nil, err
	}
	chat := c.get(s.SessionID)
	l := &link{chat: chat, name: name, client: client, holds: holds && !s.State.Foreground, usedAt: time.Now()}
	chat.relinking.Lock()
	defer chat.relinking.Unlock()
	chat.mu.Lock()
	chat.links = append(chat.links, l)
	chat.mu.Unlock()
	missed := l.resume()

	chat.mu.Lock()
	defer chat.mu.Unlock()
	if chat.open && (missed || chat.partial) {
		chat.publish(Update{Reset: true})
	}
	return l, nil
}

// resume catches up with the keeper, and follows it from there. It reports whether the
// keeper has had runs whose events the face will not get.
func (l *link) resume() (missed bool) {
	ctx, cancel := context.WithCancel(l.chat.ctx)
	paused := make(chan struct{})
	l.pause = func() {
		cancel()
		<-paused
	}
	open := l.chat.isOpen()
	s, err := l.catchUp(ctx, open)
	follow := func() {
		defer close(paused)
		defer cancel()
		switch {
		case err != nil:
		case open:
			err = l.followLog(ctx, s.End)
		default:
			err = l.followStatus(ctx, s.Revision)
		}
		if ctx.Err() == nil {
			l.end(err)
		}
	}
	if !l.chat.inBackground(follow) {
		close(paused)
		l.client.close()
	}
	return s.Start > 0 || s.RunID != "" && !s.State.Running
}

// errUnlinked means that the keeper has ended in order, or has gone on to another session.
var errUnlinked = errors.New("the keeper no longer serves the session")

func (l *link) catchUp(ctx context.Context, open bool) (status, error) {
	s, err := l.client.statusNow(ctx)
	if err != nil {
		return s, err
	}
	var events []runtimes.Event
	for place := s.Start; open && s.State.Running && place < s.End; {
		lines, err := l.client.read(ctx, place)
		if err != nil {
			return s, err
		}
		lines = lines[:min(int64(len(lines)), s.End-place)]
		place += int64(len(lines))
		for e := range entriesOf(lines) {
			if event := cmp.Or(e.Event, e.Prompt); event != nil {
				events = appendJoined(events, *event)
			}
		}
	}
	c := l.chat
	c.mu.Lock()
	defer c.mu.Unlock()
	if s.SessionID == c.id {
		for _, event := range events {
			c.publishEvent(event)
		}
	}
	return s, l.take(s)
}

func (l *link) followStatus(ctx context.Context, revision int) error {
	for {
		s, err := l.client.status(ctx, revision)
		if err != nil {
			return err
		}
		revision = s.Revision
		l.chat.mu.Lock()
		err = l.take(s)
		l.chat.mu.Unlock()
		if err != nil {
			return err
		}
	}
}

func (l *link) followLog(ctx context.Context, place int64) error {
	for {
		lines, err := l.client.read(ctx, place)
		if err != nil {
			return err
		}
		place += int64(len(lines))
		for e := range entriesOf(lines) {
			if err := l.apply(e); err != nil {
				return err
			}
		}
	}
}

func (l *link) apply(e entry) error {
	l.chat.mu.Lock()
	defer l.chat.mu.Unlock()
	if e.Status != nil {
		return l.take(*e.Status)
	}
	if event := cmp.Or(e.Event, e.Prompt); event != nil {
		l.chat.publishEvent(*event)
	}
	return nil
}

// take makes a status the link's. The caller holds the chat's mu.
func (l *link) take(s status) error {
	c, before := l.chat, l.status
	if s.SessionID != c.id {
		l.status.State, l.closing = idleState(), true
		c.setIdle(idleState())
		c.loadQueue()
		c.publishState()
		c.publish(Update{HandedTo: s.SessionID})
		return errUnlinked
	}
	l.status = s
	if s.Revision >= l.asked {
		l.busy = s.State.Busy()
	}
	isNews := s.State.Busy() || before.State.Busy() || s.State.Problem != before.State.Problem
	if isNews && !s.State.Busy() {
		c.setIdle(s.State)
	}
	if isNews {
		c.publishState()
	}
	changed := s.Settings.Runtime != "" && !s.Settings.equal(before.Settings)
	if s.State.Busy() && changed {
		c.followSettings(s.Settings)
	}
	if s.Closed {
		l.closing = true
		return errUnlinked
	}
	return nil
}

// refresh asks whether the keeper is busy, so that a stop which follows a message at once
// finds the run.
func (l *link) refresh() {
	s, err := l.client.statusNow(l.chat.ctx)
	l.chat.mu.Lock()
	defer l.chat.mu.Unlock()
	if err == nil && s.Revision > max(l.asked, l.status.Revision) {
		l.busy, l.asked = s.State.Busy(), s.Revision
	}
}

// end removes a link. If its keeper was killed, the store says what became of the run.
func (l *link) end(cause error) {
	c := l.chat
	if errors.Is(cause, errUnlinked) {
		l.client.retire()
	} else {
		l.client.close()
	}
	c.forgetSocket(l.name)
	c.mu.Lock()
	i := slices.Index(c.links, l)
	if i >= 0 {
		c.links = slices.Delete(c.links, i, i+1)
	}
	lost := i >= 0 && !errors.Is(cause, errUnlinked) && (l.busy || l.status.State.Busy())
	c.mu.Unlock()
	if !lost {
		return
	}
	status := runtimes.StatusFailed
	ctx, cancel := context.WithTimeout(c.ctx, time.Second) // Its socket closes just before it is seen to be dead.
	defer cancel()
	if run, err := (Live{Launcher: c.launcher}).awaitLastRun(ctx, c.id); err == nil && endings[run.Status] != "" {
		status = run.Status
	}
	c.mu.Lock()
	c.live = nil
	c.setIdle(idleState())
	c.idle.Ended = status
	c.loadQueue()
	c.publishState()
	if c.open {
		c.publish(Update{Reset: true})
	}
	c.mu.Unlock()
	c.inBackground(func() { _ = c.connect(c.id) }) // Only the connection may have broken.
}

// busyChat reports whether the link holds a keeper that has work going on.
func (l *link) busyChat() bool {
	l.chat.mu.Lock()
	defer l.chat.mu.Unlock()
	return l.holds && l.busy && !l.status.State.Foreground
}

func (l *link) release(stop bool) {
	ctx, cancel := context.WithTimeout(context.Background(), releaseTimeout)
	defer cancel()
	l.chat.mu.Lock()
	held := l.holds && !l.status.State.Foreground
	l.chat.mu.Unlock()
	if held {
		_ = l.client.call(ctx, methodRelease, release{Stop: stop}, nil) // A keeper that is gone needs no release.
	}
}
