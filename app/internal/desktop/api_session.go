package desktop

import (
	"bytes"
	"context"
	"os"
	"strings"
	"unicode"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/store"
)

// SessionFacts are a session with those that it is linked to.
type SessionFacts struct {
	store.Session
	Links []store.Link `json:"links"`
	// InTerminal is set if the agent itself can resume it there.
	InTerminal bool `json:"inTerminal"`
}

// SessionFacts reads none of the session's messages.
func (a *API) SessionFacts(ctx context.Context, id string) (SessionFacts, error) {
	history := a.services.History
	session, err := history.Find(ctx, id)
	if err != nil {
		return SessionFacts{}, err
	}
	links, err := history.Links(ctx, session.ID)
	return SessionFacts{session, links, history.ResumesInTerminal(session)}, err
}

// Outline lists a session's steps.
func (a *API) Outline(ctx context.Context, id string) ([]history.Entry, error) {
	return a.reader.Outline(ctx, id)
}

// Step returns one of them.
func (a *API) Step(ctx context.Context, p struct {
	SessionID string `json:"sessionId"`
	ID        string `json:"id"`
}) (history.Step, error) {
	return a.reader.Step(ctx, p.SessionID, p.ID)
}

// RenameSession gives a session a title. An empty one restores the agent's.
func (a *API) RenameSession(ctx context.Context, p struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}) (None, error) {
	return None{}, a.services.History.Rename(ctx, p.ID, p.Title)
}

// StarSession marks a session, or takes the mark away.
func (a *API) StarSession(ctx context.Context, p struct {
	ID      string `json:"id"`
	Starred bool   `json:"starred"`
}) (None, error) {
	return None{}, a.services.History.Star(ctx, p.ID, p.Starred)
}

// DeleteSession removes a session for good.
func (a *API) DeleteSession(ctx context.Context, id string) (None, error) {
	session, err := a.services.History.Find(ctx, id)
	if err != nil {
		return None{}, err
	}
	defer a.reader.Release()
	defer a.follower.Restart() // It indexes anew what shared the session's part of the filter.
	return None{}, a.services.History.Delete(ctx, session)
}

// ExportSession asks for a file and writes a session to it.
func (a *API) ExportSession(ctx context.Context, p struct {
	ID     string `json:"id"`
	Format string `json:"format"`
}) (None, error) {
	session, err := a.services.History.Find(ctx, p.ID)
	if err != nil {
		return None{}, err
	}
	words := strings.FieldsFunc(session.Title, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	name := []rune(strings.Join(append([]string{session.Runtime}, words...), "-"))
	path, err := a.system.chooseFile(string(name[:min(len(name), 50)]) + "." + p.Format)
	if path == "" {
		return None{}, err
	}
	var text bytes.Buffer
	if err := a.services.History.Export(ctx, &text, session.ID, p.Format); err != nil {
		return None{}, err
	}
	return None{}, os.WriteFile(path, text.Bytes(), 0o600)
}

// ResumeCommand returns what to type to continue a session in the agent itself.
func (a *API) ResumeCommand(ctx context.Context, id string) (string, error) {
	session, err := a.services.History.Find(ctx, id)
	if err != nil {
		return "", err
	}
	return a.services.History.ResumeCommand(ctx, session)
}

// OpenInTerminal runs that command in a new terminal window.
func (a *API) OpenInTerminal(ctx context.Context, id string) (None, error) {
	session, err := a.services.History.Find(ctx, id)
	if err != nil {
		return None{}, err
	}
	return None{}, a.services.History.OpenInTerminal(ctx, session)
}

// Digest returns what HandOver would send, for the user to edit.
func (a *API) Digest(ctx context.Context, id string) (history.Handoff, error) {
	return a.services.History.Handoff(ctx, id)
}

// HandOver starts a chat that goes on from a session, and returns its id.
func (a *API) HandOver(ctx context.Context, p struct {
	From     string        `json:"from"`
	Settings runs.Settings `json:"settings"`
	Text     string        `json:"text"`
}) (string, error) {
	return a.chats.HandOver(ctx, p.From, p.Settings, p.Text)
}
