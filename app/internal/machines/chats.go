package machines

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/paddock-app/paddock/app/internal/machines/wire"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/runtimes"
)

const (
	// mostLive bounds the states that are kept of one machine's sessions.
	mostLive = 1000
	// quitTimeout bounds how long quitting waits for a machine.
	quitTimeout = 3 * time.Second
)

// Chats is [runs.Chats] on another machine. A machine has at most one.
type Chats struct {
	machine   *Machine
	notify    func(runs.Update)
	ctx       context.Context
	cancel    context.CancelFunc
	following sync.WaitGroup

	mu   sync.Mutex
	base runs.Spec
	need saved.Need
	// open has the settings of the sessions whose events the face gets.
	open map[string]runs.Settings
	// states has the latest of each session that is busy or open.
	states map[string]runs.Update
	seq    int64
}

var _ runs.Conversations = (*Chats)(nil)

// Chats is [runs.NewChats]. Updates come only after Follow or FollowQuietly.
func (m *Machine) Chats(notify func(runs.Update)) *Chats {
	c := &Chats{machine: m, notify: notify, open: map[string]runs.Settings{}, states: map[string]runs.Update{}}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

// Use is [runs.Chats.Use]. Need has what the command line names on this machine.
func (c *Chats) Use(base runs.Spec, need saved.Need) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.base, c.need = base, need
}

// DropOrigin is [runs.Chats.DropOrigin].
func (c *Chats) DropOrigin() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.base = c.base.WithoutOrigin()
}

// Follow is [runs.Chats.Follow]. It connects in the background.
func (c *Chats) Follow() { c.follow(true) }

// FollowQuietly is [runs.Chats.FollowQuietly].
func (c *Chats) FollowQuietly() { c.follow(false) }

func (c *Chats) follow(watches bool) {
	c.following.Go(func() {
		Follow(c.ctx, c.machine, "chats.updates", func(updates []runs.Update, missed bool) {
			if missed {
				c.catchUp()
			}
			for _, update := range c.fromFar(updates) {
				c.pass(update)
			}
		}, watches)
	})
}

// catchUp follows a gap in the updates, in which any run may have ended.
func (c *Chats) catchUp() {
	var current []runs.Update
	_ = c.machine.Await(c.ctx, "chats.states", &current) // A failure means another gap, and so another try.
	c.mu.Lock()
	known, open, seq := maps.Clone(c.states), maps.Clone(c.open), c.seq
	c.mu.Unlock()
	for _, update := range c.fromFar(current) {
		delete(known, update.SessionID)
		c.pass(update)
	}
	for id := range open {
		delete(known, id)
		c.pass(runs.Update{SessionID: id, Seq: seq + 1, Reset: true})
	}
	idle := runs.State{Pending: []runtimes.PermissionRequest{}, Queue: []runs.QueuedInput{}}
	for id := range known {
		c.pass(runs.Update{SessionID: id, Seq: seq + 1, State: &idle})
	}
}

// fromFar gives updates the ids and the machine that they have here.
func (c *Chats) fromFar(updates []runs.Update) (accepted []runs.Update) {
	for _, update := range updates {
		var err error
		update.SessionID, err = c.machine.NoteSession(c.ctx, update.SessionID)
		if err == nil && update.HandedTo != "" {
			update.HandedTo, err = c.machine.NoteSession(c.ctx, update.HandedTo)
		}
		if update.Settings != nil {
			update.Settings.Machine = c.machine.Name
		}
		if err == nil {
			accepted = append(accepted, update)
		}
	}
	return accepted
}

func (c *Chats) pass(update runs.Update) {
	c.mu.Lock()
	id := update.SessionID
	_, isOpen := c.open[id]
	_, isKnown := c.states[id]
	c.seq = max(c.seq, update.Seq)
	if isOpen && update.Settings != nil {
		c.open[id] = *update.Settings
	}
	switch {
	case update.State == nil:
	case !isOpen && !update.State.Busy():
		delete(c.states, id)
	case isKnown || len(c.states) < mostLive:
		c.states[id] = runs.Update{SessionID: id, Seq: update.Seq, State: update.State}
	}
	c.mu.Unlock()
	c.notify(update)
}

// Snapshot is [runs.Chats.Snapshot].
func (c *Chats) Snapshot(ctx context.Context, id string) (runs.Snapshot, error) {
	snapshot, err := Ask[runs.Snapshot](ctx, c.machine, "chats.snapshot", c.machine.FarID(id))
	if err != nil {
		return runs.Snapshot{}, err
	}
	snapshot.Session.ID, snapshot.Session.Machine = id, c.machine.Name
	snapshot.Settings.Machine = c.machine.Name
	c.mu.Lock()
	defer c.mu.Unlock()
	c.open[id] = snapshot.Settings
	c.states[id] = runs.Update{SessionID: id, Seq: snapshot.Seq, State: new(snapshot.State)}
	c.seq = max(c.seq, snapshot.Seq)
	return snapshot, nil
}

// Forget is [runs.Chats.Forget].
func (c *Chats) Forget(id string) {
	c.mu.Lock()
	delete(c.open, id)
	if latest, ok := c.states[id]; ok && !latest.State.Busy() {
		delete(c.states, id)
	}
	c.mu.Unlock()
	_ = c.machine.Call(c.ctx, "chats.forget", nil, c.machine.FarID(id)) // At worst its events still come.
}

// States returns the states that have been heard of, and does not wait.
func (c *Chats) States() []runs.Update {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.AppendSeq([]runs.Update{}, maps.Values(c.states))
}

// Busy is [runs.Chats.Busy]. It is 0 while the machine is out of reach.
func (c *Chats) Busy() (count int) {
	c.callIfConnected("chats.busy", &count)
	return count
}

// Leave stops following. The keepers there are let go when the machine is closed.
func (c *Chats) Leave() {
	c.cancel()
	c.following.Wait()
}

// Close is Leave, but first stops the runs that this face holds, if the machine can be reached.
func (c *Chats) Close() {
	c.callIfConnected("chats.close", nil)
	c.Leave()
}

func (c *Chats) callIfConnected(method string, result any) {
	ctx, cancel := context.WithTimeout(c.ctx, quitTimeout)
	defer cancel()
	if c.machine.Info().State == wire.Connected {
		_ = c.machine.Call(ctx, method, result)
	}
}
