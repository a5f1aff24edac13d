package desktop

import (
	"sync"
	"time"
)

// frame is how long updates gather: about two frames, so the page renders once
// for many tokens.
const frame = 30 * time.Millisecond

// A batcher sends items in order and in batches. It has no timer while it is idle.
type batcher[T any] struct {
	send func([]T)

	sending sync.Mutex
	mu      sync.Mutex
	items   []T
}

func (b *batcher[T]) add(item T) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.items = append(b.items, item)
	if len(b.items) == 1 {
		time.AfterFunc(frame, b.flush)
	}
}

func (b *batcher[T]) flush() {
	b.sending.Lock()
	defer b.sending.Unlock()
	b.mu.Lock()
	items := b.items
	b.items = nil
	b.mu.Unlock()
	b.send(items)
}
