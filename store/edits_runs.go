package store

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// findInRuns reads the runs whose copies may have edits, and those that have no copy yet.
func (x *editFinder) findInRuns(ctx context.Context, db querier) error {
	authors := map[int64]Author{}
	var run int64
	for messageID, author := range x.inRuns {
		if _, err := scan(ctx, db, []any{&run}, `SELECT run FROM messages WHERE key = ?`, messageID); err != nil {
			return err
		}
		authors[run] = author
	}
	condition, args := x.where()
	var author Author
	err := each(ctx, db, author.fields(&run), func() bool {
		authors[run] = author
		return true
	}, `SELECT `+authorColumns+`, r.key FROM runs r CROSS JOIN sessions s ON s.key = r.session
		WHERE NOT packed AND s.machine = '' AND `+condition, args...)
	if err != nil {
		return err
	}
	for run, author := range authors {
		steps, err := toolSteps(ctx, db, `run = ? AND parent_id = ''`, run)
		if err != nil {
			return err
		}
		var found []Edit
		for place, m := range steps {
			if m.Kind == KindToolCall {
				found = append(found, x.editsIn(m, Edit{Author: author, place: place})...)
			} else {
				noteOutcome(found, m)
			}
		}
		x.found = append(x.found, found...)
	}
	return nil
}

// toolSteps returns recorded calls, denials and results, with only the start of their text.
func toolSteps(ctx context.Context, db querier, condition string, args ...any) ([]Message, error) {
	fields := func(m *Message) []any {
		return []any{&m.ID, &m.RunID, &m.Kind, &m.Text, millis{&m.Timestamp}, fromJSON{&m.Detail}}
	}
	return query(ctx, db, fields, `SELECT key, (SELECT id FROM runs WHERE key = m.run), kind,
		coalesce((SELECT substr(text, 1, 400) FROM chunks WHERE message = m.key ORDER BY key LIMIT 1), ''), at, detail
		FROM messages m WHERE kind IN ('tool_call', 'tool_result', 'denial') AND `+condition+` ORDER BY key`, args...)
}

// RunCalls returns the tool calls of a run and its subagents, but for those that were denied.
func (s *Store) RunCalls(ctx context.Context, runID string) ([]Message, error) {
	steps, err := toolSteps(ctx, s.db, `run = (SELECT key FROM runs WHERE id = ?) AND kind != 'tool_result'`, runID)
	denied := map[string]bool{}
	for _, m := range steps {
		if m.Kind == KindDenial && m.CallID != "" {
			denied[m.CallID] = true
		}
	}
	calls := slices.DeleteFunc(steps, func(m Message) bool { return m.Kind != KindToolCall || denied[m.CallID] })
	return calls, during("read the run's tool calls", err)
}

// A ChangingRun is a run that has ended, with the files that it changed by any means.
type ChangingRun struct {
	Author
	ID                 string
	StartedAt, EndedAt time.Time
	// Files are absolute paths. They are nil for a run that was interrupted, which may have changed any.
	Files []string
}

// plainText is spelled in one way in JSON, and has ASCII's letter cases.
var plainText = lazyregexp.New(`[\w .-]*`)

// ChangingRuns returns, oldest first, at least those that changed a file of a name and were
// not taken back. With no name, it returns all.
func (s *Store) ChangingRuns(ctx context.Context, name string, filter Filter) ([]ChangingRun, error) {
	undone, err := s.undoneTimes(ctx, s.db)
	if err != nil {
		return nil, during("find the runs", err)
	}
	parts := plainText().FindAllString(name, -1)
	longest := slices.MaxFunc(parts, func(a, b string) int { return len(a) - len(b) })
	where := filter.clause()
	where.and(`s.machine = '' AND iif(doc IS NULL, status = ?, doc LIKE ?)`, StatusInterrupted, "%"+longest+"%")
	runs := []ChangingRun{}
	var run ChangingRun
	var files []byte
	err = each(ctx, s.db, run.fields(&run.ID, millis{&run.StartedAt}, millis{&run.EndedAt}, &files), func() bool {
		run.Files = nil
		_ = json.Unmarshal(files, &run.Files) // There are none without a result.
		if !undone.has(run.SessionID, 0, run.StartedAt) {
			runs = append(runs, run)
		}
		return true
	}, `SELECT `+authorColumns+`, r.id, r.started_at, r.ended_at, doc -> 'files_changed'
		FROM runs r LEFT JOIN results ON results.run = r.key JOIN sessions s ON s.key = r.session
		WHERE `+where.sql+` ORDER BY r.key`, where.args...)
	return runs, during("find the runs", err)
}
