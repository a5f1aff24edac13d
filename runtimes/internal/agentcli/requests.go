package agentcli

import (
	"context"
	"sync"
)

// Requests answers an agent's requests, each in a goroutine of its own, since an
// answer may wait for a person. It belongs to the goroutine that reads the agent.
type Requests struct {
	// Guard is the agent's [Conn.Guard].
	Guard func(func())

	answering sync.WaitGroup
	withdraw  map[string]context.CancelFunc
}

// Answer calls answer with a context that also ends if the request is withdrawn.
func (r *Requests) Answer(ctx context.Context, id string, answer func(context.Context)) {
	ctx, withdraw := context.WithCancel(ctx)
	if r.withdraw == nil {
		r.withdraw = map[string]context.CancelFunc{}
	}
	r.withdraw[id] = withdraw
	r.answering.Go(func() {
		defer withdraw()
		r.Guard(func() { answer(ctx) })
	})
}

// Withdraw gives up a request that the agent no longer waits for.
func (r *Requests) Withdraw(id string) {
	if withdraw := r.withdraw[id]; withdraw != nil {
		withdraw()
	}
}

// Wait returns when every answer has.
func (r *Requests) Wait() { r.answering.Wait() }
