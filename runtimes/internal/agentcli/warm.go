package agentcli

import (
	"context"
	"sync"

	"github.com/paddock-app/paddock/runtimes"
)

// Idle is what an adapter leaves with a process that waits for the next turn.
type Idle struct {
	// Settings is the [Agent.Stamp] that was taken before the process started.
	Settings string
	// State is the adapter's own, for [Reuse].
	State any
	// Transcript, if set, returns a stamp that changes when someone else adds to the session.
	Transcript func() string
	// Busy, if set, reports whether a line shows that the agent has gone to work by itself,
	// or asks something. It is then killed, since no run would record or bound that.
	Busy func(line []byte) bool
	// Cleanup, if set, is called when the process has ended without being reused.
	Cleanup func()
}

// A parked is a process between turns.
type parked struct {
	Idle
	conn       *Conn
	transcript string
	// wake ends the watch, after which watched is closed. gone is closed before that, if
	// the process was no longer idle.
	wake          func()
	watched, gone chan struct{}
}

// NoteHelpers is for an agent whose own server would count as a background job, and so
// keep it from staying warm. Call it before the first prompt.
func (c *Conn) NoteHelpers() { c.process.NoteHelpers() }

// Keep leaves the agent running for the conversation's next turn, and reports whether it
// did. If so, the Conn is no longer the caller's; if not, end it as usual. Call it after a
// turn that succeeded, from the turn's goroutine, while no loop over Lines is running.
func (c *Conn) Keep(turn *runtimes.Turn, idle Idle) bool {
	if !turn.WantsWarm() || !c.usable() || c.process.HasJobs() {
		return false
	}
	return turn.KeepWarm(func(ctx context.Context) runtimes.WarmAgent {
		if !c.process.Move(ctx) {
			return nil
		}
		woken := make(chan struct{})
		p := &parked{
			Idle: idle, conn: c, wake: sync.OnceFunc(func() { close(woken) }),
			watched: make(chan struct{}), gone: make(chan struct{}),
		}
		if idle.Transcript != nil {
			p.transcript = idle.Transcript()
		}
		c.notify = func(runtimes.Body) {}
		go p.watch(woken)
		return p
	})
}

// Reuse returns the process that the last turn kept and the State that it left, or nil if
// there is none that is still good. Settings is this turn's [Agent.Stamp].
func Reuse[State any](ctx context.Context, turn *runtimes.Turn, settings string) (_ *Conn, state State) {
	p, ok := turn.TakeWarm().(*parked)
	if !ok {
		return nil, state
	}
	if !p.stillIdle() || p.Settings != settings || p.outdated() || !p.conn.process.Move(ctx) {
		p.Close()
		return nil, state
	}
	p.conn.notify = turn.Emit
	p.conn.unheard.Store(true)
	state, _ = p.State.(State)
	return p.conn, state
}

// watch drops what the agent says, so that it never blocks on its output.
func (p *parked) watch(woken <-chan struct{}) {
	defer close(p.watched)
	busy := false
	exited := p.conn.readLines(woken, func(line []byte) bool {
		p.conn.Guard(func() { busy = p.Busy != nil && p.Busy(line) })
		return !busy
	})
	if busy {
		p.conn.process.Kill()
	}
	if busy || exited {
		close(p.gone)
	}
}

// stillIdle ends the watch.
func (p *parked) stillIdle() bool {
	p.wake()
	<-p.watched
	select {
	case <-p.gone:
		return false
	default:
		return p.conn.usable()
	}
}

func (p *parked) outdated() bool { return p.Transcript != nil && p.Transcript() != p.transcript }

func (p *parked) Gone() <-chan struct{} { return p.gone }

func (p *parked) Close() {
	// An agent notes where its conversation ends when it exits, and this one no longer knows.
	if p.stillIdle() && p.outdated() {
		p.conn.process.Kill()
	}
	p.conn.Wait()
	if p.Cleanup != nil {
		p.Cleanup()
	}
}
