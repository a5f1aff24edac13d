package runtimes

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"
)

// Send adds input to the run while it goes on. It fails with [ErrTooLate] when
// the run can take no more, and for a command: give the input to the next run then.
//
// A [UserInput] event follows once the agent has read the input. What it has not
// read when the run ends is in [Result.Unread].
func (r *Run) Send(ctx context.Context, input Input) error {
	input, err := input.checkedMidRun(r.session.runtime.Name, r.session.can)
	if err != nil {
		return invalid(err)
	}
	input.ID = cmp.Or(input.ID, uuid.NewString())
	prepared, err := r.session.prepare(ctx, r.transforms, input)
	if prepared.command != "" {
		return ErrTooLate
	}
	r.emitAll(prepared.notices)
	if err != nil {
		return err
	}
	select {
	case <-r.accepting:
	case <-r.ended:
		return ErrTooLate
	case <-ctx.Done():
		return ctx.Err()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closing || r.ctx.Err() != nil || !r.accept(prepared.sent()) {
		return ErrTooLate
	}
	r.unread = append(r.unread, prepared)
	return nil
}

// AcceptInput sets the function that takes what [Run.Send] is given. It must not
// block or emit, and reports false once the turn can take no more. Call
// [Turn.InputRead] for each input that it took.
func (t *Turn) AcceptInput(accept func(Input) bool) {
	t.run.acceptOnce.Do(func() {
		t.run.accept = accept
		close(t.run.accepting)
	})
}

// InputRead reports that the input with this ID is now part of the agent's conversation.
func (t *Turn) InputRead(id string) {
	r := t.run
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.unread, func(sent preparedInput) bool { return sent.given.ID == id })
	if i < 0 || r.closing {
		return
	}
	sent := r.unread[i]
	r.unread = slices.Delete(r.unread, i, i+1)
	r.held.release(r.stream.add)
	r.stream.add(UserInput{ID: id, Text: sent.shown.Text, Images: sent.shown.Images})
}

// InputUnread reports that the turn ended before its own prompt became part of the
// agent's conversation.
func (t *Turn) InputUnread() {
	t.run.mu.Lock()
	defer t.run.mu.Unlock()
	t.run.promptUnread = true
}

// unreadInputs lists what the agent never read, as the caller gave it. The caller holds mu.
func (r *Run) unreadInputs() []Input {
	var inputs []Input
	if r.promptUnread {
		inputs = append(inputs, r.prompt)
	}
	for _, sent := range r.unread {
		inputs = append(inputs, sent.given)
	}
	return inputs
}
