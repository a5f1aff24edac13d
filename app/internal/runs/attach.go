package runs

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/runs/spool"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// Attach watches a session's live run, whoever owns it, or else its last one.
func (l Live) Attach(ctx context.Context, ref string) (*Watch, error) {
	sessionID, err := l.sessionID(ctx, ref)
	if err != nil {
		return nil, err
	}
	busy, err := l.busyKeeper(ctx, sessionID, greeting{Watches: true})
	if err != nil {
		return nil, err
	}
	if busy != nil {
		return l.watchKeeper(ctx, busy), nil
	}
	run, err := l.lastRun(ctx, sessionID)
	if err != nil {
		return nil, err
	}
	return &Watch{
		Receipt: Receipt{SessionID: sessionID, RunID: run.ID},
		steps:   func(ctx context.Context, yield func(Step) bool) { l.storedSteps(ctx, sessionID, true, yield) },
		close:   func() {},
	}, nil
}

// watchKeeper copies the keeper's log as fast as it comes, since a command does not wait
// for a slow reader before it exits.
func (l Live) watchKeeper(ctx context.Context, found *reached) *Watch {
	remote := &remoteKeeper{launcher: l.Launcher, name: found.name, client: found.client}
	log := spool.New(string(l.sockets()))
	copyCtx, stopCopying := context.WithCancel(ctx)
	var copying sync.WaitGroup
	copying.Go(func() { remote.copyLog(copyCtx, found.status.Start, log) })
	sessionID := found.status.SessionID
	return &Watch{
		Receipt: Receipt{SessionID: sessionID, RunID: found.status.RunID}, control: remote,
		steps: func(ctx context.Context, yield func(Step) bool) {
			brokeOff := readSteps(ctx, log, func(step Step) bool {
				if step.Event != nil {
					sessionID = sessionOfRun(step.Event.RunID)
				}
				return yield(step)
			})
			if brokeOff && ctx.Err() == nil {
				l.storedSteps(ctx, sessionID, false, yield)
			}
		},
		close: func() {
			stopCopying()
			copying.Wait()
			remote.current().close()
			log.Close()
		},
	}
}

// A remoteKeeper is a keeper in another process. Its connection is replaced if it breaks.
type remoteKeeper struct {
	launcher Launcher
	name     string

	mu     sync.Mutex
	client *client
}

func (r *remoteKeeper) current() *client {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.client
}

func (r *remoteKeeper) copyLog(ctx context.Context, from int64, log *spool.Spool) {
	defer log.Finish()
	for {
		lines, err := r.current().read(ctx, from)
		switch {
		case err == nil:
			log.Append(lines)
			from += int64(len(lines))
		case errors.Is(err, io.EOF):
			r.current().retire() // The keeper waits for that.
			return
		case !errors.Is(err, errKeeperLost) || !r.reconnect(ctx):
			return
		}
	}
}

func (r *remoteKeeper) reconnect(ctx context.Context) bool {
	fresh, err := r.launcher.dial(ctx, r.name, greeting{Watches: true})
	if err != nil {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.client.close()
	r.client = fresh
	return true
}

func (r *remoteKeeper) statusAfter(ctx context.Context, after int) (status, error) {
	return r.current().status(ctx, after)
}

func (r *remoteKeeper) answer(requestID string, decision runtimes.Decision) error {
	err := r.current().call(context.Background(), methodAnswer, answer{RequestID: requestID, Decision: decision}, nil)
	if errors.Is(err, errClosing) {
		return runtimes.ErrTooLate
	}
	return err
}

func (r *remoteKeeper) stop() { _ = r.current().call(context.Background(), methodStop, nil, nil) }

func (l Live) lastRun(ctx context.Context, sessionID string) (store.Run, error) {
	if _, err := l.store.LiveRuns(ctx); err != nil { // It marks the runs whose owner has died.
		return store.Run{}, err
	}
	runs, err := l.store.Runs(ctx, sessionID)
	if err != nil {
		return store.Run{}, err
	}
	if len(runs) == 0 {
		return store.Run{}, problem.Invalidf(`Paddock has made no run of %s: see "paddock history show"`, sessionID)
	}
	return runs[len(runs)-1], nil
}

// awaitLastRun waits out a run that has no keeper, as one of a program that uses the library.
func (l Live) awaitLastRun(ctx context.Context, sessionID string) (store.Run, error) {
	for {
		run, err := l.lastRun(ctx, sessionID)
		if err != nil || run.Status != store.StatusRunning {
			return run, err
		}
		select {
		case <-time.After(200 * time.Millisecond):
		case <-ctx.Done():
			return run, ctx.Err()
		}
	}
}

// storedSteps yields a session's last run from the store: the whole of it, or only its end
// for a watcher that has lost the keeper.
func (l Live) storedSteps(ctx context.Context, sessionID string, whole bool, yield func(Step) bool) {
	run, err := l.awaitLastRun(ctx, sessionID)
	var events []runtimes.Event
	var ending Ending
	if err == nil {
		events, ending, err = l.storedRun(ctx, run)
	}
	if err != nil {
		yield(Step{Problem: problem.Advise(err).Error()})
		return
	}
	if !whole {
		isEarlier := func(e runtimes.Event) bool { return e.Type() != "error" && e.Type() != "done" }
		events = slices.DeleteFunc(events, isEarlier)
	}
	if !whole && run.Status != store.StatusInterrupted {
		missed := runtimes.Notice{Code: "missed", Message: "This missed the end of the run. Attach again for it."}
		events = slices.Insert(events, 0, runtimes.Event{RunID: run.ID, Body: missed})
	}
	for _, event := range events {
		if !yield(Step{Event: &event}) {
			return
		}
	}
	yield(Step{Ending: &ending})
}
