package desktop

import (
	"context"

	"github.com/paddock-app/paddock/app/internal/history"
)

// Inbox lists the sidebar's sessions, which include these live ones.
func (a *API) Inbox(ctx context.Context, liveIDs []string) ([]history.Session, error) {
	return a.services.History.Inbox(ctx, liveIDs)
}

// SetWaiting puts the number of sessions that wait for an answer in the title bar.
func (a *API) SetWaiting(_ context.Context, count int) (None, error) {
	a.system.showWaiting(count)
	return None{}, nil
}
