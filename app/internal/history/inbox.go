package history

import (
	"context"
	"errors"
	"slices"

	"github.com/paddock-app/paddock/store"
)

// inboxSize bounds the sessions at rest that Inbox returns.
const inboxSize = 100

// Inbox returns the latest sessions that are neither scripted nor archived, and the live
// ones whatever they are.
func (h History) Inbox(ctx context.Context, liveIDs []string) ([]Session, error) {
	sessions, err := h.List(ctx, store.Filter{Inbox: true, Limit: inboxSize})
	if err != nil {
		return nil, err
	}
	for _, id := range liveIDs {
		if slices.ContainsFunc(sessions, func(session Session) bool { return session.ID == id }) {
			continue
		}
		session, err := h.Find(ctx, id)
		if errors.Is(err, store.ErrNotFound) {
			continue // Its first run is still starting.
		}
		if err != nil {
			return nil, err
		}
		sessions = append(sessions, session)
	}
	return sessions, nil
}
