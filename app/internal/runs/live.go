package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/runs/socket"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// Live reaches the runs of every Paddock that shares the store.
type Live struct{ Launcher }

// A reached is a keeper that has answered.
type reached struct {
	name   string
	client *client
	status status
}

// reach connects to a session's keepers or, given no id, to all. The error is about those
// that are there and did not answer.
func (l Launcher) reach(ctx context.Context, sessionID string, hello greeting) ([]*reached, error) {
	names := l.sockets().List(sessionID)
	found := make([]*reached, len(names))
	errs := make([]error, len(names))
	var reaching sync.WaitGroup
	for i, name := range names {
		reaching.Go(func() {
			c, err := l.dial(ctx, name, hello)
			if err != nil {
				errs[i] = unlessGone(err)
				return
			}
			s, err := c.statusNow(ctx)
			if err != nil {
				c.close()
				errs[i] = unlessGone(err)
				return
			}
			found[i] = &reached{name: name, client: c, status: s}
		})
	}
	reaching.Wait()
	return slices.DeleteFunc(found, func(r *reached) bool { return r == nil }), cmp.Or(errs...)
}

func unlessGone(err error) error {
	if errors.Is(err, socket.ErrGone) || errors.Is(err, errKeeperLost) || errors.Is(err, errClosing) {
		return nil
	}
	return err
}

// busyKeeper returns nil if the session is idle. Close its client.
func (l Launcher) busyKeeper(ctx context.Context, sessionID string, hello greeting) (busy *reached, _ error) {
	keepers, err := l.reach(ctx, sessionID, hello)
	for _, k := range keepers {
		if k.status.State.Busy() && (busy == nil || k.status.State.Running && !busy.status.State.Running) {
			busy = k
		}
	}
	for _, k := range keepers {
		if k != busy {
			k.client.close()
		}
	}
	if busy != nil {
		return busy, nil
	}
	return nil, err
}

// Rest ends a session's warm processes, before the agent itself takes it up in a terminal.
func (l Live) Rest(ctx context.Context, sessionID string) { l.rest(ctx, sessionID, nil) }

// rest passes over the caller's own listener. An agent may lock a session that it has loaded.
func (l Launcher) rest(ctx context.Context, sessionID string, own *socket.Listener) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	for _, name := range l.sockets().List(sessionID) {
		if own != nil && name == own.Name {
			continue
		}
		if c, err := l.dial(ctx, name, greeting{}); err == nil {
			_ = c.call(ctx, methodRest, nil, nil) // The agent's lock also passes by itself.
			c.close()
		}
	}
}

// sessionID takes a session's id, a run's, or the start of either.
func (l Live) sessionID(ctx context.Context, ref string) (string, error) {
	session, err := l.store.Session(ctx, l.history.CanonicalRef(cmp.Or(sessionOfRun(ref), ref)))
	return session.ID, err
}

// Answer decides a session's request. With no requestID, that is the one that has waited
// longest. It returns the request.
func (l Live) Answer(
	ctx context.Context, ref, requestID string, decide func(runtimes.PermissionRequest) (runtimes.Decision, error),
) (request runtimes.PermissionRequest, _ error) {
	busy, err := l.running(ctx, ref)
	if err != nil {
		return request, err
	}
	defer busy.client.close()
	pending := busy.status.State.Pending
	isMeant := func(r runtimes.PermissionRequest) bool { return requestID == "" || r.ID == requestID }
	i := slices.IndexFunc(pending, isMeant)
	if i < 0 && requestID != "" {
		return request, fmt.Errorf("the request %s is not waiting for an answer", requestID)
	}
	if i < 0 {
		return request, errors.New("the run is not waiting for an answer")
	}
	request = pending[i]
	decision, err := decide(request)
	if err != nil {
		return request, problem.Invalid(err)
	}
	return request, busy.client.call(ctx, methodAnswer, answer{RequestID: request.ID, Decision: decision}, nil)
}

// Send gives a live run a message, or queues it for the next.
func (l Live) Send(ctx context.Context, ref string, input runtimes.UserInput) (Receipt, error) {
	busy, err := l.running(ctx, ref)
	if err != nil {
		return Receipt{}, err
	}
	defer busy.client.close()
	receipt, err := busy.client.send(ctx, message{Input: input})
	if errors.Is(err, errClosing) || errors.Is(err, runtimes.ErrTooLate) {
		return receipt, errNotLive
	}
	return receipt, err
}

var errNotLive = errors.New(`the session has no live run: see "paddock ps"`)

func (l Live) running(ctx context.Context, ref string) (*reached, error) {
	sessionID, err := l.sessionID(ctx, ref)
	if err != nil {
		return nil, err
	}
	busy, err := l.busyKeeper(ctx, sessionID, greeting{})
	if busy == nil && err == nil {
		return nil, errNotLive
	}
	return busy, err
}

// Stop cancels a run, or ends what a finished one left running, and waits for
// that. Ref is a run's id, in which the session's part may be cut short.
func (l Live) Stop(ctx context.Context, ref string) error {
	run, err := l.find(ctx, ref)
	if err != nil {
		return err
	}
	if run.WaitsFor == waitsForLimit {
		return l.stopKeeper(ctx, run.SessionID)
	}
	// The flag also reaches an owner that has no keeper, or is of another version.
	if err := l.store.RequestStop(ctx, run.ID); err != nil {
		return err
	}
	// Whatever its owner does, the processes end here.
	defer func() {
		for _, tree := range run.trees {
			tree.End()
		}
	}()
	isRunning := func(r store.Run) bool { return r.ID == run.ID && r.Status == store.StatusRunning }
	for range 100 {
		runs, err := l.store.LiveRuns(ctx)
		if err != nil || !slices.ContainsFunc(runs, isRunning) {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
	return fmt.Errorf("the Paddock that owns %s does not answer, so its processes were ended from here", run.ID)
}

func (l Live) stopKeeper(ctx context.Context, sessionID string) error {
	busy, err := l.busyKeeper(ctx, sessionID, greeting{})
	if busy == nil {
		return err
	}
	defer busy.client.close()
	return busy.client.call(ctx, methodStop, nil, nil)
}

func (l Live) find(ctx context.Context, ref string) (LiveRun, error) {
	runs, err := l.liveRuns(ctx)
	if err != nil {
		return LiveRun{}, err
	}
	session, number, numbered := strings.Cut(ref, ":run")
	runs = slices.DeleteFunc(runs, func(r LiveRun) bool {
		otherNumber := numbered && !strings.HasSuffix(r.ID, ":run"+number)
		return session == "" || !strings.HasPrefix(r.SessionID, session) || otherNumber
	})
	// A session means its live run, and not the jobs that its earlier runs have left.
	isOfAnother := func(r LiveRun) bool { return r.SessionID != runs[0].SessionID }
	if i := slices.IndexFunc(runs, LiveRun.goesOn); i >= 0 && !slices.ContainsFunc(runs, isOfAnother) {
		return runs[i], nil
	}
	switch len(runs) {
	case 0:
		return LiveRun{}, problem.Invalidf("there is no live run %q: see \"paddock ps\"", ref)
	case 1:
		return runs[0], nil
	default:
		return LiveRun{}, problem.Invalidf("%q fits more than one run, such as %s and %s", ref, runs[0].ID, runs[1].ID)
	}
}
