package desktop

import (
	"context"

	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/runtimes"
)

// OpenChat returns a session as it is now.
func (a *API) OpenChat(ctx context.Context, id string) (service.ChatSnapshot, error) {
	return a.chats.Snapshot(ctx, id)
}

// Send returns the session's id, which is new if none was given.
func (a *API) Send(ctx context.Context, p struct {
	SessionID string               `json:"sessionId,omitempty"`
	Settings  service.ChatSettings `json:"settings"`
	runtimes.UserInput
}) (string, error) {
	return a.chats.Send(ctx, p.SessionID, p.Settings, p.UserInput)
}

// Stop cancels a session's run.
func (a *API) Stop(ctx context.Context, id string) (None, error) {
	return None{}, a.chats.Stop(ctx, id)
}

// Answer decides a pending request.
func (a *API) Answer(_ context.Context, p struct {
	SessionID string `json:"sessionId"`
	RequestID string `json:"requestId"`
	runtimes.Decision
}) (None, error) {
	return None{}, a.chats.Answer(p.SessionID, p.RequestID, p.Decision)
}

// Unqueue takes a message out of a session's queue.
func (a *API) Unqueue(_ context.Context, p struct {
	SessionID string `json:"sessionId"`
	InputID   string `json:"inputId"`
}) (None, error) {
	return None{}, a.chats.Unqueue(p.SessionID, p.InputID)
}
