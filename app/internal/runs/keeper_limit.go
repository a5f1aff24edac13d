package runs

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/paddock-app/paddock/runtimes"
)

const (
	// afterReset allows for a clock that is ahead of the provider's.
	afterReset = 2 * time.Second
	// retryUnknown is the wait for a quota whose reset is unknown, or should have come.
	retryUnknown = 5 * time.Minute
	// clockCheck notices a computer that has slept, during which timers stand still.
	clockCheck = 30 * time.Second

	continuePrompt = "The usage limit has reset. Continue where you left off."
)

// reachLimit ends a turn that has spent its quota. The caller holds mu.
func (k *keeper) reachLimit(t *turn, resetsAt *time.Time, next afterLimit) {
	k.limit = &Limit{ResetsAt: resetsAt}
	k.problem = next.refusal
	if t.ctx.Err() != nil || !next.waits && next.handover == nil {
		k.endTurn(false)
		return
	}
	k.clearTurn()
	if next.waits {
		k.requeue()
		rest := t.spec.forLaterTurns()
		rest.Options.BudgetUSD = next.budget
		k.beginWait(retryTime(resetsAt), rest)
		return
	}
	k.startUnasked(*next.handover, runtimes.Input{ID: newInputID(false), Text: next.digest})
}

// widestMode returns the most that a handover may allow: the turn's mode, or a narrower one
// that the user has chosen since.
func (k *keeper) widestMode(t *turn) runtimes.PermissionMode {
	k.mu.Lock()
	defer k.mu.Unlock()
	isChanged := k.spec.Options.PermissionMode != t.spec.Options.PermissionMode
	chosen := cmp.Or(k.spec.Options.PermissionMode, runtimes.ModeAsk)
	if isChanged && slices.Index(byWidth, chosen) < slices.Index(byWidth, t.mode) {
		return chosen
	}
	return t.mode
}

// moveTo makes this the keeper of the session that has taken the work over, so that its
// watchers follow the work. The caller holds mu.
func (k *keeper) moveTo(spec Spec) {
	k.id = spec.Options.ID
	k.spec = spec
	k.queue = nil     // The store still has it, for the first session.
	_, _ = k.listen() // The run does not depend on it.
	k.publishStatus()
}

// retryTime never tries again at once, which could go on without end.
func retryTime(resetsAt *time.Time) time.Time {
	if resetsAt == nil || time.Until(*resetsAt) < -afterReset {
		return time.Now().Add(retryUnknown)
	}
	return resetsAt.Add(afterReset)
}

// A wait is the user's word to go on after a reset.
type wait struct {
	Spec     Spec       `json:"spec"`
	ResetsAt *time.Time `json:"resetsAt"`
}

func (k *keeper) waitForReset(w wait) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	switch {
	case k.closing || k.foreground && !k.busy():
		return errClosing
	case k.turn != nil:
		return runtimes.ErrBusy
	case k.stopWaiting != nil:
		return nil
	}
	k.loadQueue()
	k.spec = w.Spec
	k.limit = &Limit{ResetsAt: w.ResetsAt}
	k.idleSince = time.Now()
	until := time.Now().Add(retryUnknown)
	if w.ResetsAt != nil {
		until = w.ResetsAt.Add(afterReset)
	}
	k.beginWait(until, w.Spec)
	return nil
}

// The methods below are called with mu held.

// beginWait resumes the work with its own spec, whose limits and tools another face's message
// does not have. Only the settings follow what was chosen meanwhile.
func (k *keeper) beginWait(until time.Time, spec Spec) {
	ctx, cancel := context.WithCancel(k.ctx)
	k.stopWaiting = cancel
	k.publishStatus()
	k.work.Go(func() {
		sleepUntil(ctx, until)
		k.mu.Lock()
		defer k.mu.Unlock()
		if ctx.Err() == nil {
			k.startUnasked(spec.With(k.spec.Settings()), k.inputAfterReset())
		}
	})
}

// inputAfterReset is the prompt of the run that failed, if its agent never read that.
func (k *keeper) inputAfterReset() runtimes.Input {
	discarded := !k.foreground && k.find(k.unreadPrompt.ID) < 0
	if k.unreadPrompt.ID == "" || discarded {
		return runtimes.Input{ID: newInputID(false), Text: continuePrompt}
	}
	k.setStatus(k.unreadPrompt.ID, Sending)
	return k.unreadPrompt
}

func (k *keeper) endWait() {
	if k.stopWaiting != nil {
		k.stopWaiting()
		k.stopWaiting = nil
	}
}

func sleepUntil(ctx context.Context, until time.Time) {
	until = until.Round(0) // By the wall clock.
	for time.Now().Before(until) && ctx.Err() == nil {
		select {
		case <-time.After(min(time.Until(until), clockCheck)):
		case <-ctx.Done():
		}
	}
}
