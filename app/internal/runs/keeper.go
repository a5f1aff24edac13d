package runs

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/paddock-app/paddock/app/internal/runs/socket"
	"github.com/paddock-app/paddock/app/internal/runs/spool"
	"github.com/paddock-app/paddock/runtimes"
)

// A keeper owns the runs of one session: their processes, requests and queue. All that
// happens goes into its log, which its watchers read at their own pace.
type keeper struct {
	launcher Launcher
	// foreground is set for a keeper inside a command, which starts no run from its queue.
	foreground bool
	// starter is the id of the process that started this one, which is always obeyed.
	starter int
	// announce tells the user of news that no client is watching. It may be nil.
	announce func(sessionID, news string, stays bool)

	log  *spool.Spool
	warm runtimes.Warm
	// ctx ends the runs, and then the keeper.
	ctx    context.Context
	cancel context.CancelFunc
	work   sync.WaitGroup
	// closed is closed when the keeper's processes are gone, and done when its clients are too.
	closed, done chan struct{}

	// mu is never held while something slow goes on, so that a stop is always heard.
	mu       sync.Mutex
	id       string
	listener *socket.Listener
	callers  map[*caller]bool
	// spec is that of the next turn.
	spec Spec
	// turn is nil while the session is idle.
	turn *turn
	// Each run opens a session, with the settings and keys of that moment. Earlier ones
	// stay open while they keep processes.
	sessions []*runtimes.Session
	pending  []runtimes.PermissionRequest
	queue    []QueuedInput
	problem  string
	ended    runtimes.Status
	limit    *Limit
	// unreadPrompt is that of the latest run, if its agent never read it.
	unreadPrompt runtimes.Input
	// stopWaiting is set while the session waits for a reset.
	stopWaiting context.CancelFunc
	// idleSince is zero until the first turn has ended.
	idleSince time.Time
	closing   bool
	// status is the latest that was published, and changed is closed at the next.
	status  status
	changed chan struct{}
}

func newKeeper(ctx context.Context, launcher Launcher, sessionID string) *keeper {
	k := &keeper{
		launcher: launcher, id: sessionID,
		log: spool.New(string(launcher.sockets())), callers: map[*caller]bool{},
		closed: make(chan struct{}), done: make(chan struct{}), changed: make(chan struct{}),
		status: status{SessionID: sessionID, State: idleState()},
	}
	k.ctx, k.cancel = context.WithCancel(ctx)
	return k
}

// statusAfter waits for a status whose revision is higher than after.
func (k *keeper) statusAfter(ctx context.Context, after int) (status, error) {
	for {
		k.mu.Lock()
		current, changed := k.status, k.changed
		current.End = k.log.End()
		k.mu.Unlock()
		if current.Revision > after || current.Closed {
			return current, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return status{}, ctx.Err()
		}
	}
}

func (k *keeper) answer(requestID string, decision runtimes.Decision) error {
	k.mu.Lock()
	var run *runtimes.Run
	if k.turn != nil {
		run = k.turn.run
	}
	k.mu.Unlock()
	if run == nil {
		return runtimes.ErrTooLate
	}
	return run.Answer(requestID, decision)
}

// stop cancels the run, or the wait for a reset.
func (k *keeper) stop() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.turn != nil {
		k.turn.cancel()
	}
	if k.stopWaiting != nil {
		k.endWait()
		k.ended = runtimes.StatusCancelled
		k.holdAll()
		k.publishStatus()
	}
}

// configure changes the settings of the messages that are queued.
func (k *keeper) configure(settings Settings) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.spec = k.spec.With(settings)
	k.publishStatus()
}

// The methods below are called with mu held.

func (k *keeper) busy() bool { return k.turn != nil || k.stopWaiting != nil }

func (k *keeper) publish(e entry) {
	line, err := json.Marshal(e)
	if err != nil { // Only an adapter's broken JSON can cause that.
		return
	}
	k.log.Append(append(line, '\n'))
}

func (k *keeper) publishStatus() {
	state := State{
		Running: k.turn != nil, Foreground: k.foreground, Problem: k.problem, Ended: k.ended,
		Pending: append([]runtimes.PermissionRequest{}, k.pending...), Queue: append([]QueuedInput{}, k.queue...),
	}
	if k.turn != nil {
		state.Mode = k.turn.mode
	}
	if k.limit != nil {
		state.Limit = &Limit{ResetsAt: k.limit.ResetsAt, Waiting: k.stopWaiting != nil}
	}
	news := News(k.status.State, state)
	k.status.Revision++
	k.status.SessionID = k.id
	k.status.State = state
	k.status.Settings = k.spec.Settings()
	k.publish(entry{Status: &k.status})
	k.wake()

	if news != "" && k.announce != nil && !k.hasCaller(func(c *caller) bool { return c.watches }) {
		id, stays := k.id, k.busy()
		k.work.Go(func() { k.announce(id, news, stays) })
	}
}

// wake has everything that waits for a change look again.
func (k *keeper) wake() {
	close(k.changed)
	k.changed = make(chan struct{})
}

func (k *keeper) hasCaller(matches func(*caller) bool) bool {
	for c := range k.callers {
		if matches(c) {
			return true
		}
	}
	return false
}

func (k *keeper) keepsJobs() bool {
	k.sessions = slices.DeleteFunc(k.sessions, func(s *runtimes.Session) bool { return !s.KeepsProcesses() })
	return len(k.sessions) > 0
}
