package store

import (
	"context"
	"time"
)

// A LinkKind says how one session went on from another.
type LinkKind string

// The kinds.
const (
	// Fork is a native copy. What it inherits is shown in it, and counted in its parent.
	Fork LinkKind = "fork"
	// Handoff is a fresh start from a digest.
	Handoff LinkKind = "handoff"
)

// A Link leads to another session.
type Link struct {
	Kind LinkKind
	// Parent is set if the other session is the earlier one.
	Parent    bool
	SessionID string
	Runtime   string
	NativeID  string
	Title     string
}

// awaitsFork holds for a session s that is to be a fork, and still has the native
// id of its parent.
const awaitsFork = `native_id = (SELECT p.native_id FROM links JOIN sessions p ON p.id = parent
	WHERE child = s.id AND kind = 'fork')`

// Link notes that a session, which need not have run yet, goes on from another.
func (s *Store) Link(ctx context.Context, childID, parentID string, kind LinkKind) error {
	return s.exec(ctx, "link the sessions",
		`INSERT OR REPLACE INTO links VALUES (?, ?, ?, NULL)`, childID, parentID, kind)
}

// LinkForkBefore is [Store.Link] for a fork that inherits only the messages from before a
// time, such as the start of one of its parent's runs.
func (s *Store) LinkForkBefore(ctx context.Context, childID, parentID string, before time.Time) error {
	return s.exec(ctx, "link the sessions",
		`INSERT OR REPLACE INTO links VALUES (?, ?, ?, ?)`, childID, parentID, Fork, before.UnixMilli()-1)
}

// Links returns what a session went on from, and then what went on from it.
func (s *Store) Links(ctx context.Context, sessionID string) ([]Link, error) {
	fields := func(l *Link) []any { return []any{&l.Kind, &l.Parent, &l.SessionID, &l.Runtime, &l.NativeID, &l.Title} }
	links, err := query(ctx, s.db, fields, `SELECT kind, child = ?1, id, runtime, native_id, `+shownTitle+`
		FROM links JOIN sessions ON id = iif(child = ?1, parent, child)
		WHERE child = ?1 OR parent = ?1 ORDER BY child != ?1, started_at`, sessionID)
	return links, during("read the session's links", err)
}
