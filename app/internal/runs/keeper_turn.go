package runs

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// A turn is a run, and the time before it in which keys are read and the prompt is transformed.
type turn struct {
	spec   Spec
	ctx    context.Context
	cancel context.CancelFunc
	// These are set once the run has started.
	session *runtimes.Session
	run     *runtimes.Run
	mode    runtimes.PermissionMode
	// options are the spec's, completed.
	options runtimes.Options
	login   doctor.LoginRecord
}

// beginTurn makes the session busy. The caller holds mu, and then calls start without it.
func (k *keeper) beginTurn(spec Spec) *turn {
	k.work.Add(1)
	k.turn = &turn{spec: spec}
	k.turn.ctx, k.turn.cancel = context.WithCancel(saved.WithBrought(k.ctx, spec.Brought))
	k.endWait()
	k.problem = ""
	k.ended = ""
	k.limit = nil
	k.status.Start = k.log.End()
	k.publishStatus()
	return k.turn
}

// start starts the turn's run. If that fails, the turn is over.
func (k *keeper) start(t *turn, input runtimes.Input) error {
	k.mu.Lock()
	own := k.listener
	k.mu.Unlock()
	k.launcher.rest(t.ctx, t.spec.Options.ID, own)
	plan, err := k.launcher.Prepare(t.ctx, t.spec)
	if t.spec.Chat {
		plan.Options.Warm = &k.warm
	}
	var session *runtimes.Session
	var run *runtimes.Run
	if err == nil {
		session, run, err = k.launcher.start(t.ctx, plan, input)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if err != nil {
		if t.ctx.Err() != nil {
			err = ErrStopped
		}
		k.endTurn(false)
		return err
	}
	if t.spec.Options.ID != k.id {
		k.moveTo(t.spec)
	}
	k.spec = k.spec.forLaterTurns()
	k.adopt(t, plan, session, run, shown(input))
	return nil
}

// startUnasked starts a turn that no caller waits for. The caller holds mu.
func (k *keeper) startUnasked(spec Spec, input runtimes.Input) {
	t := k.beginTurn(spec)
	k.work.Go(func() {
		err := k.start(t, input)
		if err == nil || errors.Is(err, ErrStopped) {
			return
		}
		k.mu.Lock()
		defer k.mu.Unlock()
		k.problem = problem.Advise(err).Error()
		k.publishStatus()
	})
}

// adopt makes a run the turn's. The caller holds mu.
func (k *keeper) adopt(t *turn, plan Plan, session *runtimes.Session, run *runtimes.Run, input runtimes.UserInput) {
	t.session, t.run = session, run
	t.mode, t.options = plan.Mode, plan.Options
	t.login = plan.login
	k.status.RunID = run.ID()
	input.Text = session.Redact(input.Text)
	k.publish(entry{Prompt: &runtimes.Event{RunID: run.ID(), Body: input}})
	k.dequeue(input.ID)
	k.publishStatus()
	k.work.Go(func() { k.follow(t) })
}

func (k *keeper) follow(t *turn) {
	var done runtimes.Event
	for event := range t.run.Events() {
		if _, last := event.Body.(runtimes.Done); last {
			done = event
			continue
		}
		k.mu.Lock()
		k.publish(entry{Event: &event})
		k.note(t, event.Body)
		k.mu.Unlock()
	}
	result := t.run.Wait()
	t.login.Note(result)
	// Without it, attach folds the stored events instead.
	_ = k.launcher.store.SaveResult(context.WithoutCancel(t.ctx), t.run.ID(), result)
	next := k.launcher.afterLimit(t.ctx, t, k.widestMode(t), result)

	k.mu.Lock()
	defer k.mu.Unlock()
	can := t.session.Capabilities()
	k.publish(entry{Event: &done})
	k.publish(entry{Ending: &Ending{
		Result: result, Usage: result.Usage, Error: result.Error, Next: next.sentence,
		Target: t.spec.Target, Resumable: t.session.NativeID() != "" || can.HistorySeed, Prose: can.ModelSelection,
	}})
	if t.session.KeepsProcesses() {
		k.sessions = append(k.sessions, t.session)
	}
	k.ended = result.Status
	k.holdUnread(result.Unread)
	if result.Error != nil && result.Error.QuotaSpent {
		k.reachLimit(t, result.Error.ResetsAt, next)
		return
	}
	k.endTurn(result.Status == runtimes.StatusCompleted)
}

// The methods below are called with mu held.

// note keeps the state in step with an event.
func (k *keeper) note(t *turn, body runtimes.Body) {
	switch body := body.(type) {
	case runtimes.UserInput:
		k.dequeue(body.ID)
	case runtimes.PermissionRequest:
		if t.spec.OnPermission != Ask {
			return
		}
		k.pending = append(k.pending, body)
	case runtimes.PermissionResolved:
		k.pending = slices.DeleteFunc(k.pending, func(r runtimes.PermissionRequest) bool { return r.ID == body.ID })
		if body.Mode != "" {
			k.leavePlanMode(t, body.Mode)
		}
	default:
		return
	}
	k.publishStatus()
}

// leavePlanMode makes the mode that a plan was accepted with last for the later turns.
func (k *keeper) leavePlanMode(t *turn, mode runtimes.PermissionMode) {
	t.mode = mode
	t.spec.Options.PermissionMode = mode
	k.spec.Options.PermissionMode = mode
	k.report(k.launcher.store.SetPicks(context.WithoutCancel(k.ctx), k.id, k.spec.Settings().picks()))
}

// clearTurn leaves it to the caller to publish the status.
func (k *keeper) clearTurn() {
	k.turn.cancel()
	k.turn = nil
	k.pending = nil
	k.idleSince = time.Now()
	k.work.Done()
}

// endTurn starts the next message in the queue, or else holds them all.
func (k *keeper) endTurn(completed bool) {
	goesOn := completed && k.turn.ctx.Err() == nil && !k.foreground
	k.clearTurn()
	if goesOn && k.startQueued() {
		return
	}
	k.spec.Brought = k.spec.Brought.WithoutKeys() // The next message brings its own.
	k.holdAll()
	k.publishStatus()
}
