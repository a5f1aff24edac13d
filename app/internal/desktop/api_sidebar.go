package desktop

import (
	"context"
	"slices"

	"github.com/paddock-app/paddock/app/internal/history"
)

// Inbox lists the sidebar's sessions, which include these live ones.
func (a *API) Inbox(ctx context.Context, liveIDs []string) ([]history.Session, error) {
	// These come first, so that a session which a sync stores meanwhile is in at least one list.
	var unsynced []history.Session
	for _, far := range a.remotes.all() {
		unsynced = append(unsynced, far.unsyncedSessions(ctx)...)
	}
	sessions, err := a.services.History.Inbox(ctx, liveIDs)
	for _, session := range unsynced {
		if !slices.ContainsFunc(sessions, func(stored history.Session) bool { return stored.ID == session.ID }) {
			sessions = append(sessions, session)
		}
	}
	return sessions, err
}

// SetWaiting puts the number of sessions that wait for an answer in the title bar.
func (a *API) SetWaiting(_ context.Context, count int) (None, error) {
	a.system.showWaiting(count)
	return None{}, nil
}
