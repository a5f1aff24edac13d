package store

import (
	"context"
	"time"
)

// ForkedBefore returns the time that [Store.LinkForkBefore] was given for a session, or zero.
func (s *Store) ForkedBefore(ctx context.Context, sessionID string) (time.Time, error) {
	var before time.Time
	_, err := scan(ctx, s.db, []any{optionalMillis{&before}}, `SELECT until + 1 FROM links WHERE child = ?`, sessionID)
	return before, during("read where the fork begins", err)
}
