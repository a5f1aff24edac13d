package runtimes

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"os"
	"sync"
	"sync/atomic"

	"github.com/paddock-app/paddock/internal/cache"
	"github.com/paddock-app/paddock/internal/proc"
)

// A Warm holds at most one agent's process between the runs of a conversation, so that
// the next run need not start one. Give it to each [Session] of that conversation as
// [Options.Warm], and close it when the conversation rests: closing a session does not.
//
// A run gets the process only if it would start the same one, and nothing else has added
// to the conversation. A process is kept only after a run that completed and left no
// background job, so ending it never ends a job.
//
// The zero value is ready to use. A Warm is safe for concurrent use.
type Warm struct {
	// changing is held until a process that is let go has ended, so that the next one
	// finds its transcript complete.
	changing sync.Mutex
	held     atomic.Pointer[warmEntry]
}

// A WarmAgent is a runtime's process between two runs.
type WarmAgent interface {
	// Gone is closed if the process ends while it waits.
	Gone() <-chan struct{}
	// Close ends the process, and returns when it is gone.
	Close()
}

// A warmEntry is a kept process, and what it was started with.
type warmEntry struct {
	agent WarmAgent
	tools *toolEndpoint
	// released is closed when the entry leaves its Warm.
	released chan struct{}

	digest [sha256.Size]byte
	dir    os.FileInfo
	// askedModel is the request's, and usedModel the one that the agent made of it.
	askedModel, usedModel string
	sessionID, nativeID   string
	runs                  int
}

// Holds reports whether a process is waiting for the next run.
func (w *Warm) Holds() bool { return w.held.Load() != nil }

// Close ends the waiting process, and returns when it is gone. The Warm can be used again.
func (w *Warm) Close() { w.swap(nil, func(*warmEntry) bool { return false }) }

// swap puts next, which may be nil, in place of the entry. It returns the old entry if
// that is wanted, and else ends it.
func (w *Warm) swap(next *warmEntry, wanted func(*warmEntry) bool) *warmEntry {
	w.changing.Lock()
	defer w.changing.Unlock()
	old := w.held.Swap(next)
	if old == nil {
		return nil
	}
	close(old.released)
	if wanted(old) {
		return old
	}
	old.close()
	return nil
}

func (w *Warm) hold(entry *warmEntry) {
	w.swap(entry, func(*warmEntry) bool { return false })
	gone := entry.agent.Gone()
	go func() {
		select {
		case <-entry.released:
		case <-gone:
			w.changing.Lock()
			defer w.changing.Unlock()
			if w.held.CompareAndSwap(entry, nil) {
				entry.close()
			}
		}
	}()
}

func (e *warmEntry) close() {
	if e.agent != nil {
		e.agent.Close()
	}
	if e.tools != nil {
		e.tools.close()
	}
}

// fits reports whether the kept process is the one that a run would start.
func (e *warmEntry) fits(next *warmEntry) bool {
	sameModel := next.askedModel == e.askedModel || e.askedModel == "" && next.askedModel == e.usedModel
	// A journal in memory counts each session's runs from 1.
	missedRun := next.sessionID == e.sessionID && next.runs > 1 && next.runs != e.runs+1
	return next.digest == e.digest && next.nativeID == e.nativeID && os.SameFile(next.dir, e.dir) &&
		sameModel && !missedRun
}

// claimWarm returns the run's own entry, with the process of the run before if that fits.
func (r *Run) claimWarm(request Request) *warmEntry {
	entry := &warmEntry{released: make(chan struct{})}
	warm := r.session.options.Warm
	if warm == nil {
		return entry
	}
	entry.digest = r.session.digest(request)
	entry.dir, _ = os.Stat(request.Dir) // A folder may be replaced under its name.
	entry.askedModel = request.Model
	entry.sessionID, entry.nativeID = request.SessionID, request.NativeID
	entry.runs = r.number
	fits := func(old *warmEntry) bool { return !request.Fork && old.fits(entry) }
	if old := warm.swap(nil, fits); old != nil {
		entry.agent, entry.tools = old.agent, old.tools
		entry.askedModel, entry.usedModel = old.askedModel, old.usedModel
	}
	return entry
}

// digest sums up all of a request that is the same from turn to turn.
func (s *Session) digest(request Request) [sha256.Size]byte {
	request.Environ = cache.Stable(request.Environ)
	doc, err := json.Marshal([]any{
		s.runtime.ID, s.tools, request.Setup, request.Secrets, request.ExtraDirs, request.Trusted,
		request.Effort, request.Agent, request.Profile, request.SystemPrompt, string(request.Schema),
		request.MCPServers, request.PermissionMode, request.AllowedTools, request.OnlyTools,
		request.BudgetUSD, request.MaxTurns, request.Context,
	})
	if err != nil {
		doc = []byte(rand.Text()) // It then equals no other.
	}
	return sha256.Sum256(doc)
}

// settleWarm keeps the process that the turn has offered, or ends what the run holds.
func (r *Run) settleWarm(status Status) {
	entry := r.warm
	if entry == nil {
		return
	}
	r.mu.Lock()
	entry.nativeID = r.state.NativeID
	entry.usedModel = cmp.Or(entry.usedModel, r.stream.start.Model)
	// Accepting a plan has changed the process's mode.
	keep := r.offeredWarm && status == StatusCompleted && entry.nativeID != "" && r.planMode == ""
	r.mu.Unlock()
	if keep {
		r.session.options.Warm.hold(entry)
	} else {
		entry.close()
	}
}

// WantsWarm reports whether the run has a [Warm] in which to keep a process.
func (t *Turn) WantsWarm() bool { return t.run.session.options.Warm != nil }

// TakeWarm returns the process that the conversation's last run kept, or nil. The run has
// checked that the request is the same but for its input. The runtime must check its own
// settings and transcript, and close the process if they have changed. Call it and
// KeepWarm only from the goroutine of [Runtime.Turn].
func (t *Turn) TakeWarm() WarmAgent {
	agent := t.run.warm.agent
	t.run.warm.agent = nil
	return agent
}

// KeepWarm offers a process for the next run, and reports whether it was taken. park is
// given a context that outlives the run, and returns nil if the process can't be kept.
func (t *Turn) KeepWarm(park func(idle context.Context) WarmAgent) bool {
	r := t.run
	if !t.WantsWarm() || r.ctx.Err() != nil {
		return false
	}
	if untaken := t.TakeWarm(); untaken != nil {
		untaken.Close()
	}
	scope := &proc.Scope{}
	listIn(r.session.host.Ledger, scope, r.id, true)
	r.warm.agent = park(scope.Context(context.Background()))
	r.offeredWarm = r.warm.agent != nil
	return r.offeredWarm
}

// listIn keeps a ledger, which may be nil, up to date with the trees that enter and leave a scope.
func listIn(ledger Ledger, scope *proc.Scope, runID string, warm bool) {
	if ledger == nil {
		return
	}
	scope.Removed = func(tree proc.Tree) { ledger.RemoveTree(string(tree)) }
	if mover, ok := ledger.(WarmLedger); ok {
		scope.Moved = func(tree proc.Tree) { mover.MoveTree(runID, string(tree), warm) }
	}
}
