package runs

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/runtimes"
)

// Chats follows every live session for a face that stays open, whoever started it, and
// starts keepers for that face's own. The face may come and go: it takes a snapshot, and
// then applies the updates whose Seq is higher.
type Chats struct {
	launcher Launcher
	notify   func(Update)
	// watches is set if the face tells the user of news in any session.
	watches bool
	ctx     context.Context
	cancel  context.CancelFunc
	// following counts the goroutines that end with ctx.
	following sync.WaitGroup
	seq       atomic.Int64

	mu    sync.Mutex
	base  Spec
	chats map[string]*chat
	// dials has an entry for each socket that is connected, or being connected to.
	dials map[string]*dialing
	// sendings has the messages that are on their way to a keeper.
	sendings map[*sending]bool
	// local has the keepers in this process.
	local map[*keeper]bool
}

// An Update has an event, or says that something else has changed. Events come only for
// a session that has been sent to or opened with Snapshot.
type Update struct {
	SessionID string          `json:"sessionId"`
	Seq       int64           `json:"seq"`
	Event     *runtimes.Event `json:"event,omitempty"`
	State     *State          `json:"state,omitempty"`
	Settings  *Settings       `json:"settings,omitempty"`
	// Reset asks for a new snapshot, since something has happened that no update tells of.
	Reset bool `json:"reset,omitempty"`
	// HandedTo is the session that goes on with the work after a usage limit.
	HandedTo string `json:"handedTo,omitempty"`
}

// A Snapshot is a chat as of the update Seq.
type Snapshot struct {
	Session  history.Session  `json:"session"`
	Settings Settings         `json:"settings"`
	Events   []runtimes.Event `json:"events"`
	State    State            `json:"state"`
	Seq      int64            `json:"seq"`
}

// NewChats calls notify with each update, in order for any one chat. Notify must
// not block or call back.
func NewChats(launcher Launcher, notify func(Update)) *Chats {
	c := &Chats{
		launcher: launcher, notify: notify,
		chats: map[string]*chat{}, dials: map[string]*dialing{},
		sendings: map[*sending]bool{}, local: map[*keeper]bool{},
	}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

// Use puts a spec beneath the settings of later messages, for a face that has flags. What
// it says of resuming, forking, a handoff or a name applies to a message with no session.
func (c *Chats) Use(base Spec) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.base = base
}

// CountFrom makes the updates' Seq start above a number. Call it before any other method.
func (c *Chats) CountFrom(seq int64) { c.seq.Store(seq) }

func (c *Chats) get(id string) *chat {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.chats[id] == nil {
		c.chats[id] = &chat{Chats: c, id: id, idle: idleState()}
	}
	return c.chats[id]
}

func (c *Chats) all() []*chat {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Values(c.chats))
}

// Snapshot returns a session as it is now, and has its events sent from then on.
func (c *Chats) Snapshot(ctx context.Context, id string) (Snapshot, error) {
	return c.get(id).snapshot(ctx)
}

// Forget stops a session's events. Its states still come.
func (c *Chats) Forget(id string) { c.get(id).setOpen(false) }

// States returns the state of each session that has a keeper, or is open.
func (c *Chats) States() []Update {
	updates := []Update{}
	for _, chat := range c.all() {
		chat.mu.Lock()
		if chat.open || len(chat.links) > 0 {
			updates = append(updates, Update{SessionID: chat.id, Seq: chat.seq, State: new(chat.state())})
		}
		chat.mu.Unlock()
	}
	return updates
}

// Busy counts the sessions that would go on after Leave, and that Close would stop.
func (c *Chats) Busy() (count int) {
	for _, l := range c.links() {
		if l.busyChat() {
			count++
		}
	}
	return count
}

// Leave lets go of the keepers. Their runs go on, and idle ones end their processes.
func (c *Chats) Leave() { c.end(false) }

// Close is Leave, but first stops the runs of the sessions that this face holds.
func (c *Chats) Close() { c.end(true) }

func (c *Chats) end(stop bool) {
	var ending sync.WaitGroup
	for _, l := range c.links() {
		ending.Go(func() { l.release(stop) })
	}
	ending.Wait()
	c.mu.Lock()
	c.cancel()
	local := slices.Collect(maps.Keys(c.local))
	c.mu.Unlock()
	for _, l := range c.links() {
		l.client.close()
	}
	for _, k := range local {
		<-k.closed
	}
	c.following.Wait()
}

func (c *Chats) links() (links []*link) {
	for _, chat := range c.all() {
		chat.mu.Lock()
		links = append(links, chat.links...)
		chat.mu.Unlock()
	}
	return links
}

// inBackground does nothing once the chats have been left.
func (c *Chats) inBackground(work func()) (started bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() != nil {
		return false
	}
	c.following.Go(work)
	return true
}
