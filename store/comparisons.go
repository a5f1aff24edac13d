package store

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/paddock-app/paddock/internal/proc"
)

// A Comparison is one prompt that was given to several agents. The documents are the
// caller's, and are stored redacted.
type Comparison struct {
	ID        string
	Root, Dir string
	StartedAt time.Time
	// Live is set until the Paddock that runs it has ended it, or has died.
	Live    bool
	Doc     json.RawMessage
	Entries []ComparisonEntry
}

// A ComparisonEntry is one agent's part in a comparison. It is deleted with its session.
type ComparisonEntry struct {
	Number    int
	SessionID string
	Doc       json.RawMessage
}

// A ComparisonFilter picks comparisons. Its zero value picks all.
type ComparisonFilter struct {
	// IDPrefix is an id, or its start.
	IDPrefix string
	Root     string
	Limit    int
}

// BeginComparison stores a comparison that this process runs.
func (s *Store) BeginComparison(ctx context.Context, c Comparison) error {
	s.announce()
	return s.change(ctx, "record the comparison", func(w *script) {
		redactor := s.known.Redactor()
		w.exec(`INSERT INTO comparisons VALUES (?, ?, ?, ?, 0, ?, ?)`,
			c.ID, c.Root, c.Dir, s.owner, c.StartedAt.UnixMilli(), string(redactor.JSON(c.Doc)))
		for _, entry := range c.Entries {
			w.exec(`INSERT INTO comparison_entries VALUES (?, ?, ?, ?)`,
				c.ID, entry.Number, entry.SessionID, string(redactor.JSON(entry.Doc)))
		}
	})
}

// UpdateComparisonEntry replaces an entry's document. It does nothing if the entry has been deleted.
func (s *Store) UpdateComparisonEntry(ctx context.Context, id string, number int, doc json.RawMessage) error {
	return s.change(ctx, "record the comparison", func(w *script) {
		w.exec(`UPDATE comparison_entries SET doc = ? WHERE comparison = ? AND number = ?`,
			string(s.known.Redactor().JSON(doc)), id, number)
	})
}

// EndComparison notes that nothing more of a comparison will run.
func (s *Store) EndComparison(ctx context.Context, id string) error {
	return s.exec(ctx, "record the comparison's end", `UPDATE comparisons SET owner = '' WHERE id = ?`, id)
}

// RequestComparisonStop asks the Paddock that runs a comparison to stop it, and returns at once.
func (s *Store) RequestComparisonStop(ctx context.Context, id string) error {
	return s.exec(ctx, "ask the comparison to stop", `UPDATE comparisons SET stop_requested = 1 WHERE id = ?`, id)
}

// ComparisonStopRequested reports whether [Store.RequestComparisonStop] was called.
func (s *Store) ComparisonStopRequested(ctx context.Context, id string) (requested bool, _ error) {
	_, err := scan(ctx, s.db, []any{&requested}, `SELECT stop_requested FROM comparisons WHERE id = ?`, id)
	return requested, during("read the comparison", err)
}

// Comparisons lists comparisons, the newest first.
func (s *Store) Comparisons(ctx context.Context, filter ComparisonFilter) ([]Comparison, error) {
	where := clause{sql: `instr(id, ?) = 1`, args: []any{filter.IDPrefix}}
	if filter.Root != "" {
		same := isFolder("root", filter.Root)
		where.and(same.sql, same.args...)
	}
	var comparisons []Comparison
	var c Comparison
	var owner proc.Owner
	fields := []any{&c.ID, &c.Root, &c.Dir, millis{&c.StartedAt}, &owner, fromJSON{&c.Doc}}
	err := each(ctx, s.db, fields, func() bool {
		c.Live = owner != "" && s.owners().Alive(owner)
		comparisons = append(comparisons, c)
		c = Comparison{}
		return true
	}, `SELECT id, root, dir, started_at, owner, doc FROM comparisons WHERE `+where.sql+`
		ORDER BY started_at DESC, rowid DESC LIMIT ?`, append(where.args, cmp.Or(filter.Limit, -1))...)
	// The entries are read later, so those of a comparison that is not live are final.
	entryFields := func(e *ComparisonEntry) []any { return []any{&e.Number, &e.SessionID, fromJSON{&e.Doc}} }
	for i := 0; i < len(comparisons) && err == nil; i++ {
		comparisons[i].Entries, err = query(ctx, s.db, entryFields,
			`SELECT number, session_id, doc FROM comparison_entries WHERE comparison = ? ORDER BY number`,
			comparisons[i].ID)
	}
	return comparisons, during("read comparisons", err)
}

// DeleteComparison leaves the entries' sessions.
func (s *Store) DeleteComparison(ctx context.Context, id string) error {
	return s.change(ctx, "delete the comparison", func(w *script) { w.dropComparison(id) })
}

func (s *script) dropComparison(id string) {
	s.exec(`DELETE FROM comparison_entries WHERE comparison = ?`, id)
	s.exec(`DELETE FROM comparisons WHERE id = ?`, id)
}

// dropComparisonOfLast deletes a session's comparison, which has the prompt, if no other
// entry has a session.
func (s *script) dropComparisonOfLast(sessionID string) {
	var id string
	s.scan([]any{&id}, `SELECT comparison FROM comparison_entries own WHERE session_id = ?1 AND NOT EXISTS (
		SELECT 1 FROM comparison_entries JOIN sessions ON id = session_id
		WHERE comparison = own.comparison AND session_id != ?1)`, sessionID)
	s.dropComparison(id)
}

// addComparisons replaces nothing. A comparison that ran during the backup comes back as interrupted.
func (m *restorer) addComparisons() {
	var id, root, dir, sessionID, doc string
	var number, startedAt int64
	m.eachOfTheirs([]any{&id, &root, &dir, &startedAt, &doc}, func() {
		m.exec(`INSERT OR IGNORE INTO comparisons VALUES (?, ?, ?, '', 0, ?, ?)`,
			id, root, dir, startedAt, redactValue(m.redactor, doc))
	}, `SELECT id, root, dir, started_at, doc FROM comparisons`)
	m.eachOfTheirs([]any{&id, &number, &sessionID, &doc}, func() {
		m.exec(`INSERT OR IGNORE INTO comparison_entries VALUES (?, ?, ?, ?)`,
			id, number, cmp.Or(m.ids[sessionID], sessionID), redactValue(m.redactor, doc))
	}, `SELECT comparison, number, session_id, doc FROM comparison_entries`)
}
