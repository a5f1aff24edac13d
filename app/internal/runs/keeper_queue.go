package runs

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/workspace/review"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// send starts a run, adds to the one that is going on, or queues the input. An input
// that has an ID is one that was held.
func (k *keeper) send(m message) (Receipt, error) {
	k.mu.Lock()
	input := QueuedInput{UserInput: m.Input, expand: m.expands()}
	wasHeld := input.ID != ""
	if err := k.accept(m); err != nil {
		k.mu.Unlock()
		return Receipt{}, err
	}
	input.ID = cmp.Or(input.ID, newInputID(input.expand))
	receipt := Receipt{SessionID: k.id, RunID: k.status.RunID}
	t := k.turn
	if t == nil {
		k.setStatus(input.ID, Sending)
		t = k.beginTurn(k.spec)
		k.mu.Unlock()
		if err := k.start(t, input.input()); err != nil {
			return Receipt{}, err
		}
		receipt.RunID = t.run.ID()
		return receipt, nil
	}
	receipt.Status = k.waitingStatus()
	if k.canSteer() {
		receipt.Status = Sending
	}
	k.enqueue(input, receipt.Status)
	k.publishStatus()
	k.mu.Unlock()
	if receipt.Status != Sending {
		return receipt, nil
	}
	var err error
	receipt.Status, err = k.steer(t, input.input(), wasHeld)
	return receipt, err
}

// steer gives the input to a run that is going on.
func (k *keeper) steer(t *turn, input runtimes.Input, wasHeld bool) (QueueStatus, error) {
	err := t.run.Send(t.ctx, input)
	k.mu.Lock()
	defer k.mu.Unlock()
	defer k.publishStatus()
	switch {
	case err == nil:
		return Sending, nil
	case k.turn != t: // The end of the turn has dealt with it.
		return k.waitingStatus(), nil
	case errors.Is(err, runtimes.ErrTooLate) || t.ctx.Err() != nil:
		k.setStatus(input.ID, k.waitingStatus())
		return k.waitingStatus(), nil
	case wasHeld:
		k.setStatus(input.ID, Held)
	default:
		k.dequeue(input.ID)
	}
	return "", err
}

func (k *keeper) unqueue(inputID string) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if i := k.find(inputID); i < 0 || k.queue[i].Status == Sending {
		return errSentAlready
	}
	k.problem = ""
	k.dequeue(inputID)
	k.publishStatus()
	return nil
}

// The methods below are called with mu held.

// accept checks that a message can be taken, and takes its spec.
func (k *keeper) accept(m message) error {
	isFirst := k.idleSince.IsZero()
	switch {
	case k.closing, k.turn == nil && k.foreground && !isFirst && !k.busy():
		return errClosing
	case m.Spec == nil && !k.busy():
		return runtimes.ErrTooLate
	case m.Spec != nil && m.Spec.Options.ID != k.id: // It has been handed over meanwhile.
		return errClosing
	case !k.busy():
		k.loadQueue()
	}
	if i := k.find(m.Input.ID); m.Input.ID != "" && (i < 0 || k.queue[i].Status != Held) {
		return errSentAlready
	}
	switch {
	case m.Spec == nil:
	case k.foreground && k.busy(): // The command's flags stay in force.
		k.spec = k.spec.With(m.Spec.Settings())
	default:
		k.spec = *m.Spec
	}
	return nil
}

// canSteer is false once a setting has changed, since a run keeps those that it began with.
func (k *keeper) canSteer() bool {
	t := k.turn
	waiting := slices.ContainsFunc(k.queue, func(q QueuedInput) bool { return q.Status == Queued })
	unchanged := t.spec.Settings().equal(k.spec.Settings())
	return t.run != nil && t.session.Capabilities().MidRunInput && !waiting && unchanged
}

// waitingStatus is that of a message which the run can't take.
func (k *keeper) waitingStatus() QueueStatus {
	if k.foreground {
		return Held
	}
	return Queued
}

// startQueued starts the first message that is not held, if there is one.
func (k *keeper) startQueued() bool {
	k.requeue()
	i := slices.IndexFunc(k.queue, func(q QueuedInput) bool { return q.Status == Queued })
	if i < 0 {
		return false
	}
	k.queue[i].Status = Sending
	k.startUnasked(k.spec, k.queue[i].input())
	return true
}

// requeue is for the messages that a run ended before it could take.
func (k *keeper) requeue() {
	for i, q := range k.queue {
		if q.Status == Sending {
			k.queue[i].Status = k.waitingStatus()
		}
	}
}

func (k *keeper) holdAll() {
	for i := range k.queue {
		k.queue[i].Status = Held
	}
}

// holdUnread keeps what a run was given and its agent never read.
func (k *keeper) holdUnread(inputs []runtimes.Input) {
	k.unreadPrompt = runtimes.Input{}
	for _, input := range inputs {
		if k.find(input.ID) >= 0 {
			k.setStatus(input.ID, Held)
			continue
		}
		k.unreadPrompt = input
		if !k.foreground { // A command's caller still has the prompt.
			k.queue = slices.Insert(k.queue, 0, QueuedInput{UserInput: shown(input), Status: Held})
			k.report(k.launcher.store.EnqueueFirst(context.WithoutCancel(k.ctx), k.id, shown(input)))
		}
	}
}

func shown(input runtimes.Input) runtimes.UserInput {
	return runtimes.UserInput{ID: input.ID, Text: input.Text, Images: input.Images}
}

func (k *keeper) find(inputID string) int {
	return slices.IndexFunc(k.queue, func(q QueuedInput) bool { return q.ID == inputID })
}

func (k *keeper) setStatus(inputID string, status QueueStatus) {
	if i := k.find(inputID); i >= 0 {
		k.queue[i].Status = status
	}
}

func (k *keeper) enqueue(input QueuedInput, status QueueStatus) {
	k.queue = slices.DeleteFunc(k.queue, func(q QueuedInput) bool { return q.ID == input.ID })
	input.Status = status
	k.queue = append(k.queue, input)
	k.report(k.launcher.store.Enqueue(context.WithoutCancel(k.ctx), k.id, input.UserInput))
}

func (k *keeper) dequeue(inputID string) {
	if i := k.find(inputID); i >= 0 {
		k.queue = slices.Delete(k.queue, i, i+1)
		_, err := k.launcher.store.Dequeue(context.WithoutCancel(k.ctx), k.id, inputID)
		k.report(err)
	}
}

// loadQueue takes the queue from the store, where any face may have changed it while the
// session was idle.
func (k *keeper) loadQueue() {
	stored, err := k.launcher.heldQueue(k.ctx, k.id)
	if err == nil {
		k.queue = withKnownTexts(stored, k.queue)
	}
}

// withKnownTexts gives stored messages their texts from before redaction, where those are known.
func withKnownTexts(stored, known []QueuedInput) []QueuedInput {
	for i, q := range stored {
		if same := slices.IndexFunc(known, func(k QueuedInput) bool { return k.ID == q.ID }); same >= 0 {
			stored[i].Text = known[same].Text
		}
	}
	return stored
}

func (k *keeper) report(err error) {
	if err != nil {
		k.problem = "The chat's queue or settings could not be saved: " + problem.Advise(err).Error()
	}
}

// heldQueue returns a session's queue as it is while no run is going on.
func (l Launcher) heldQueue(ctx context.Context, sessionID string) ([]QueuedInput, error) {
	inputs, err := l.store.Queue(ctx, sessionID)
	queue := []QueuedInput{}
	for _, input := range inputs {
		queue = append(queue, QueuedInput{UserInput: input, Status: Held})
	}
	return queue, err
}

// expands is false for a digest and for review comments, which quote what others have written.
func (m message) expands() bool {
	return m.Spec != nil && m.Spec.Expand && m.Spec.Origin.Kind != store.Handoff && !review.Quotes(m.Input.Text)
}

// staysText starts the id of a message whose /command and @files must not act. The id carries
// that through the stored queue, for whichever face sends the message later.
const staysText = "text-"

func newInputID(expands bool) string {
	if expands {
		return uuid.NewString()
	}
	return staysText + uuid.NewString()
}

func mayExpand(inputID string) bool { return !strings.HasPrefix(inputID, staysText) }
