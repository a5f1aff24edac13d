package runtimes

import "sync"

// A Warm holds at most one agent's process between the runs of a conversation, so that
// the next run need not start one. Give it to each [Session] of that conversation as
// [Options.Warm]. Its zero value is ready to use, and it is safe for concurrent use.
type Warm struct {
	mu    sync.Mutex
	agent interface{ Close() }
}

// Holds reports whether a process is waiting for the next run.
func (w *Warm) Holds() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.agent != nil
}

// Close ends the waiting process, and returns when it is gone. The Warm can be used again.
func (w *Warm) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.agent != nil {
		w.agent.Close()
		w.agent = nil
	}
}
