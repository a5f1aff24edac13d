package runtimes

import (
	"context"
	"sync"
)

// backlog is how many unread events make an adapter wait.
const backlog = 1024

// A queue carries events to their reader. Unlike a channel it can always take
// one more, so a run can end in full while nobody reads.
type queue struct {
	mu        sync.Mutex
	changed   sync.Cond
	events    []Event
	closed    bool
	discarded bool
}

func newQueue() *queue {
	q := &queue{}
	q.changed.L = &q.mu
	return q
}

func (q *queue) update(change func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	change()
	q.changed.Broadcast()
}

func (q *queue) push(event Event) {
	q.update(func() {
		if !q.discarded {
			q.events = append(q.events, event)
		}
	})
}

// close lets the reader finish with what is queued.
func (q *queue) close() { q.update(func() { q.closed = true }) }

// discard ends the reading now, and drops whatever comes later.
func (q *queue) discard() {
	q.update(func() {
		q.closed = true
		q.discarded = true
		q.events = nil
	})
}

func (q *queue) pop() (Event, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.events) == 0 {
		if q.closed {
			return Event{}, false
		}
		q.changed.Wait()
	}
	event := q.events[0]
	q.events[0] = Event{}
	q.events = q.events[1:]
	if len(q.events) == backlog/2 {
		q.changed.Broadcast()
	}
	return event, true
}

func (q *queue) full() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.events) > backlog/2
}

// waitForRoom blocks while the backlog is full, unless ctx has ended.
func (q *queue) waitForRoom(ctx context.Context) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.events) < backlog {
		return
	}
	defer context.AfterFunc(ctx, func() { q.update(func() {}) })()
	for len(q.events) > backlog/2 && ctx.Err() == nil {
		q.changed.Wait()
	}
}
