package desktop

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/internal/private"
	"github.com/paddock-app/paddock/store"
)

// SessionFacts are a session with those that it is linked to.
type SessionFacts struct {
	history.Session
	Links []history.Link `json:"links"`
	// InTerminal is set if the agent itself can resume it there.
	InTerminal bool `json:"inTerminal"`
}

// SessionFacts reads none of the session's messages.
func (a *API) SessionFacts(ctx context.Context, id string) (SessionFacts, error) {
	session, err := a.services.History.Find(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		if machine, _ := a.machineOf(ctx, id); machine != "" {
			err = fmt.Errorf("it comes into History from %s once its turn has ended", machine)
		}
	}
	if err != nil {
		return SessionFacts{}, err
	}
	links, err := a.services.History.Links(ctx, session.ID)
	return SessionFacts{Session: session, Links: links, InTerminal: a.services.History.ResumesInTerminal(session)}, err
}

// Outline lists a session's steps, as far as they have changed since a version.
func (a *API) Outline(ctx context.Context, p struct {
	SessionID string `json:"sessionId"`
	Since     int    `json:"since"`
}) (history.Outline, error) {
	return a.reader.Outline(ctx, p.SessionID, p.Since)
}

// Step returns one of them.
func (a *API) Step(ctx context.Context, entry history.Entry) (history.Step, error) {
	return a.reader.Step(ctx, entry)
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

// ArchiveSession takes a session out of the sidebar, or puts it back.
func (a *API) ArchiveSession(ctx context.Context, p struct {
	ID       string `json:"id"`
	Archived bool   `json:"archived"`
}) (None, error) {
	return None{}, a.services.History.Archive(ctx, p.ID, p.Archived)
}

// MarkRead takes a session's unread mark away.
func (a *API) MarkRead(ctx context.Context, id string) (None, error) {
	return None{}, a.services.History.MarkRead(ctx, id)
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
	path, err := a.system.chooseFile(session.FileName(p.Format))
	if path == "" {
		return None{}, err
	}
	var text bytes.Buffer
	if err := a.services.History.Export(ctx, &text, session.ID, p.Format); err != nil {
		return None{}, err
	}
	return None{}, private.WriteFile(path, text.Bytes())
}

// ResumeCommand returns what to type to continue a session in the agent itself.
func (a *API) ResumeCommand(ctx context.Context, id string) (string, error) {
	session, err := a.services.History.Find(ctx, id)
	if err != nil {
		return "", err
	}
	a.services.Live.Rest(ctx, session.ID)
	return a.services.History.ResumeCommand(ctx, session)
}

// OpenInTerminal runs that command in a new terminal window.
func (a *API) OpenInTerminal(ctx context.Context, id string) (None, error) {
	session, err := a.services.History.Find(ctx, id)
	if err != nil {
		return None{}, err
	}
	a.services.Live.Rest(ctx, session.ID)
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
	chats, err := a.chatsOf(ctx, "", p.Settings.Machine)
	if err != nil {
		return "", err
	}
	origin, err := a.machineOf(ctx, p.From)
	if err != nil {
		return "", err
	}
	if origin == p.Settings.Machine {
		return chats.HandOver(ctx, p.From, p.Settings, p.Text)
	}
	id, err := chats.HandOver(ctx, "", p.Settings, p.Text)
	if err != nil {
		return "", err
	}
	return id, a.services.History.LinkHandoff(ctx, id, p.From)
}
