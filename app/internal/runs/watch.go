package runs

import (
	"context"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/paddock-app/paddock/app/internal/runs/spool"
	"github.com/paddock-app/paddock/runtimes"
)

// A Watch follows a run from its start, and the runs that carry its work on after a usage
// limit. However slowly it is read, the run does not wait and nothing is lost.
type Watch struct {
	Receipt
	// steps yields what there is to show.
	steps func(ctx context.Context, yield func(Step) bool)
	// control is nil for a run that had ended before the watch began.
	control control
	close   func()
}

// A Step has an event, the ending that follows a run's last event, or why the work that
// was to follow does not.
type Step struct {
	Event   *runtimes.Event
	Ending  *Ending
	Problem string
}

// control is what a watch needs of a keeper, in this process or another.
type control interface {
	statusAfter(ctx context.Context, after int) (status, error)
	answer(requestID string, decision runtimes.Decision) error
	stop()
}

// Steps yields until the work has ended, or ctx has. Call it once.
func (w *Watch) Steps(ctx context.Context) iter.Seq[Step] {
	return func(yield func(Step) bool) { w.steps(ctx, yield) }
}

// WhilePending returns a context that ends when a request is settled, from any face. It
// has ended already if the request does not wait for the user.
func (w *Watch) WhilePending(ctx context.Context, event runtimes.Event) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	request, _ := event.Body.(runtimes.PermissionRequest)
	revision := -1
	stillPending := func() bool {
		s, err := w.control.statusAfter(ctx, revision)
		revision = s.Revision
		isIt := func(pending runtimes.PermissionRequest) bool { return pending.ID == request.ID }
		return err == nil && s.RunID == event.RunID && slices.ContainsFunc(s.State.Pending, isIt)
	}
	if w.control == nil || !stillPending() {
		cancel()
		return ctx, cancel
	}
	go func() {
		for ctx.Err() == nil {
			if !stillPending() {
				cancel()
			}
		}
	}()
	return ctx, cancel
}

// Answer decides a request. It fails with [runtimes.ErrTooLate] if another answer came first.
func (w *Watch) Answer(requestID string, decision runtimes.Decision) error {
	if w.control == nil {
		return runtimes.ErrTooLate
	}
	return w.control.answer(requestID, decision)
}

// Stop cancels the run.
func (w *Watch) Stop() {
	if w.control != nil {
		w.control.stop()
	}
}

// Close ends the watch. A run of this process ends too, with all of its processes.
func (w *Watch) Close() { w.close() }

func (k *keeper) watch(receipt Receipt) *Watch {
	return &Watch{
		Receipt: receipt, control: k,
		steps: func(ctx context.Context, yield func(Step) bool) { readSteps(ctx, k.log, yield) },
		close: func() {
			k.cancel()
			<-k.done
			k.log.Close()
		},
	}
}

// readSteps reads a log from the start of a turn. It reports whether the log broke off
// before the end of the work.
func readSteps(ctx context.Context, log *spool.Spool, yield func(Step) bool) (brokeOff bool) {
	for place := int64(0); ; {
		lines, err := log.Read(ctx, place)
		if err != nil {
			return errors.Is(err, io.EOF)
		}
		place += int64(len(lines))
		for e := range entriesOf(lines) {
			step, last := stepOf(e)
			if step != (Step{}) && !yield(step) || last {
				return false
			}
		}
	}
}

func stepOf(e entry) (step Step, last bool) {
	switch {
	case e.Ending != nil:
		atLimit := e.Ending.Error != nil && e.Ending.Error.QuotaSpent // The status says what follows.
		return Step{Ending: e.Ending}, !atLimit
	case e.Status != nil && !e.Status.State.Busy():
		return Step{Problem: e.Status.State.Problem}, true
	default:
		return Step{Event: e.Event}, false
	}
}
