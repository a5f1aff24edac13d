package wire

import (
	"io"
	"sync"
	"time"
)

// An outbox writes a connection's messages in order. Nobody waits for a peer that does not read.
type outbox struct {
	stream io.WriteCloser
	ready  chan struct{}
	closed chan struct{}
	close  func()

	mu      sync.Mutex
	waiting []any
}

// newOutbox also sends what beat returns, at intervals and whenever it is woken with nothing to send.
func newOutbox(stream io.WriteCloser, beat func() any) *outbox {
	o := &outbox{stream: stream, ready: make(chan struct{}, 1), closed: make(chan struct{})}
	o.close = sync.OnceFunc(func() {
		close(o.closed)
		_ = stream.Close()
	})
	go o.write(beat)
	return o
}

func (o *outbox) send(message any) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.waiting = append(o.waiting, message)
	o.wake()
}

func (o *outbox) wake() {
	select {
	case o.ready <- struct{}{}:
	default:
	}
}

func (o *outbox) write(beat func() any) {
	ticker := time.NewTicker(beatEvery)
	defer ticker.Stop()
	for {
		select {
		case <-o.closed:
			return
		case <-o.ready:
		case <-ticker.C:
		}
		o.mu.Lock()
		messages := o.waiting
		o.waiting = nil
		o.mu.Unlock()
		if len(messages) == 0 {
			messages = append(messages, beat())
		}
		for _, message := range messages {
			if WriteLine(o.stream, message) != nil {
				return // The reader finds the connection broken.
			}
		}
	}
}
