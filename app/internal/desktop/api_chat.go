package desktop

import (
	"context"
	"errors"

	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/runtimes"
)

// OpenChat returns a session as it is now.
func (a *API) OpenChat(ctx context.Context, id string) (runs.Snapshot, error) {
	machine, err := a.machineOf(ctx, id)
	if err != nil {
		return runs.Snapshot{}, err
	}
	if machine == "" {
		return a.chats.Snapshot(ctx, id)
	}
	if far := a.remotes.named(machine); far != nil {
		return far.snapshot(ctx, id)
	}
	return a.storedChat(ctx, id, machine)
}

// storedChat reads the history's copy of another machine's session.
func (a *API) storedChat(ctx context.Context, id, machine string) (runs.Snapshot, error) {
	defer a.chats.Forget(id)
	snapshot, err := a.chats.Snapshot(ctx, id)
	snapshot.Settings.Machine = machine
	snapshot.Seq = 0 // Whatever that machine has said, or says, is newer.
	return snapshot, err
}

// Send returns the session's id, which is new if none was given. It returns "" if
// the user stopped the message before it was sent.
func (a *API) Send(ctx context.Context, p struct {
	SessionID string        `json:"sessionId,omitempty"`
	Settings  runs.Settings `json:"settings"`
	runtimes.UserInput
}) (string, error) {
	if p.SessionID == "" {
		a.newChatOn.Store(&p.Settings.Machine)
	}
	chats, err := a.chatsOf(ctx, p.SessionID, p.Settings.Machine)
	if err != nil {
		return "", err
	}
	id, err := chats.Send(ctx, p.SessionID, p.Settings, p.UserInput)
	a.lastSentTo.Store(&id)
	return unlessStopped(id, err)
}

// SendHeld is Send for a message that is held.
func (a *API) SendHeld(ctx context.Context, p struct {
	SessionID string        `json:"sessionId"`
	InputID   string        `json:"inputId"`
	Settings  runs.Settings `json:"settings"`
}) (string, error) {
	chats, err := a.chatsOf(ctx, p.SessionID, "")
	if err != nil {
		return "", err
	}
	return unlessStopped(chats.SendHeld(ctx, p.SessionID, p.InputID, p.Settings))
}

func unlessStopped(id string, err error) (string, error) {
	if errors.Is(err, runs.ErrStopped) {
		return "", nil
	}
	return id, err
}

// ForkChat starts a chat with all of a session before one of its turns, and then the
// input. With no turn, it has all of the session. It returns the id as Send does.
func (a *API) ForkChat(ctx context.Context, p struct {
	SessionID string        `json:"sessionId"`
	RunID     string        `json:"runId"`
	Settings  runs.Settings `json:"settings"`
	runtimes.UserInput
}) (string, error) {
	chats, err := a.chatsOf(ctx, p.SessionID, "")
	if err != nil {
		return "", err
	}
	return unlessStopped(chats.Fork(ctx, p.SessionID, p.RunID, p.Settings, p.UserInput))
}

// ForgetChat stops the events of a chat that the page no longer holds.
func (a *API) ForgetChat(ctx context.Context, id string) (None, error) {
	if chats, err := a.chatsOf(ctx, id, ""); err == nil { // Else its machine is gone, and sends nothing.
		chats.Forget(id)
	}
	return None{}, nil
}

// WaitForReset has a chat go on by itself when its usage limit resets.
func (a *API) WaitForReset(ctx context.Context, id string) (None, error) {
	chats, err := a.chatsOf(ctx, id, "")
	if err != nil {
		return None{}, err
	}
	return None{}, chats.WaitForReset(ctx, id)
}

// ConfigureChat keeps what the pickers show, also for queued messages.
func (a *API) ConfigureChat(ctx context.Context, p struct {
	SessionID string        `json:"sessionId"`
	Settings  runs.Settings `json:"settings"`
}) (None, error) {
	chats, err := a.chatsOf(ctx, p.SessionID, "")
	if err != nil {
		return None{}, err
	}
	return None{}, chats.Configure(ctx, p.SessionID, p.Settings)
}

// Stop cancels a session's run or, with no id, a new chat that is starting.
func (a *API) Stop(ctx context.Context, id string) (None, error) {
	var machine string
	if latest := a.newChatOn.Load(); latest != nil {
		machine = *latest
	}
	chats, err := a.chatsOf(ctx, id, machine)
	if err != nil {
		return None{}, err
	}
	return None{}, chats.Stop(ctx, id)
}

// Answer decides a pending request.
func (a *API) Answer(ctx context.Context, p struct {
	SessionID string `json:"sessionId"`
	RequestID string `json:"requestId"`
	runtimes.Decision
}) (None, error) {
	chats, err := a.chatsOf(ctx, p.SessionID, "")
	if err != nil {
		return None{}, err
	}
	return None{}, chats.Answer(p.SessionID, p.RequestID, p.Decision)
}

// Unqueue takes a message out of a session's queue.
func (a *API) Unqueue(ctx context.Context, p struct {
	SessionID string `json:"sessionId"`
	InputID   string `json:"inputId"`
}) (None, error) {
	chats, err := a.chatsOf(ctx, p.SessionID, "")
	if err != nil {
		return None{}, err
	}
	return None{}, chats.Unqueue(p.SessionID, p.InputID)
}
