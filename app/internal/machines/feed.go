package machines

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/paddock-app/paddock/app/internal/machines/wire"
	"github.com/paddock-app/paddock/internal/wait"
)

const (
	// feedBytes bounds what a feed keeps for a reader that is away, and batchBytes one reply.
	feedBytes  = 32 << 20
	batchBytes = 1 << 20
)

// A Feed holds the far side's news for one reader, which gets it with [Follow]. The zero
// value is ready to use.
type Feed[T any] struct {
	mu sync.Mutex
	// first is the place of items[0].
	first Cursor
	items []json.RawMessage
	size  int
	grown chan struct{}
}

// A Cursor is a place in a feed. The zero value is the start of any.
type Cursor struct {
	Feed  string `json:"feed"`
	Place int    `json:"place"`
}

// A Batch is some of a feed's items.
type Batch[T any] struct {
	Items []T    `json:"items"`
	Next  Cursor `json:"next"`
	// Missed is set if items before these were dropped, or the far side has started anew.
	Missed bool `json:"missed,omitempty"`
}

// Put never waits.
func (f *Feed[T]) Put(item T) {
	doc, err := json.Marshal(item)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.items = append(f.items, doc)
	f.size += len(doc)
	if err != nil || f.size > feedBytes {
		f.drop(len(f.items))
	}
	if f.grown != nil {
		close(f.grown)
		f.grown = nil
	}
}

func (f *Feed[T]) drop(count int) {
	for _, doc := range f.items[:count] {
		f.size -= len(doc)
	}
	clear(f.items[:count])
	f.items = f.items[count:]
	f.first.Place += count
}

// Read is the method to serve. It forgets what is before the cursor, and waits for what is after.
func (f *Feed[T]) Read(ctx context.Context, from Cursor) (Batch[json.RawMessage], error) {
	for {
		batch, grown := f.readNow(from)
		if batch.Missed || len(batch.Items) > 0 || from.Feed == "" {
			return batch, nil
		}
		select {
		case <-grown:
		case <-ctx.Done():
			return batch, ctx.Err()
		}
	}
}

func (f *Feed[T]) readNow(from Cursor) (batch Batch[json.RawMessage], grown <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.first.Feed == "" {
		f.first.Feed = rand.Text()
	}
	batch.Missed = from.Feed != "" && from.Feed != f.first.Feed || from.Place < f.first.Place
	if !batch.Missed {
		f.drop(min(from.Place-f.first.Place, len(f.items)))
	}
	for size := 0; size < batchBytes && len(batch.Items) < len(f.items); {
		doc := f.items[len(batch.Items)]
		batch.Items = append(batch.Items, doc)
		size += len(doc)
	}
	batch.Next = Cursor{Feed: f.first.Feed, Place: f.first.Place + len(batch.Items)}
	if f.grown == nil {
		f.grown = make(chan struct{})
	}
	return batch, f.grown
}

// Follow reads a feed's method until ctx ends or the machine is closed, whatever becomes
// of the connection. The method gets a cursor, and then args.
func Follow[T any](ctx context.Context, m *Machine, method string, take func(items []T, missed bool), args ...any) {
	var cursor Cursor
	for {
		var batch Batch[T]
		err := m.Await(ctx, method, &batch, append([]any{cursor}, args...)...)
		switch {
		case err == nil:
			cursor = batch.Next
			take(batch.Items, batch.Missed)
		case errors.Is(err, wire.ErrClosed):
			return
		case errors.Is(err, wire.ErrRestarted): // The new far side will say that items were missed.
		default:
			if m.client.WhenConnected(ctx) != nil {
				return
			}
			if !wait.Sleep(ctx, time.Second) { // The call may fail again at once.
				return
			}
		}
	}
}
