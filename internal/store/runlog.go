package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"sync"
	"time"

	"github.com/paddock-app/paddock/runtimes"
)

const (
	// flushEvery is the most that a crash can cost, and how soon a stop is noticed.
	flushEvery = 100 * time.Millisecond
	// flushAt keeps memory flat under a fast stream.
	flushAt = 256 << 10
)

// A runLog records one run, in batches.
type runLog struct {
	store        *Store
	session, run int64
	stopWatching func()

	mu    sync.Mutex
	state runtimes.SessionState
	parts map[string]*draft // By part id.
	tools map[string]string // Names by call id.
	// What has yet to be written:
	drafts   []*draft
	size     int
	usage    []runtimes.Usage
	newState bool
	status   runtimes.Status
	// err is the first write that failed. Only the run's status is written after it.
	err error
}

// watch flushes in the background, and cancels the run when any process asks.
func (l *runLog) watch(cancel func()) {
	stop, stopped := make(chan struct{}), make(chan struct{})
	l.stopWatching = func() { close(stop); <-stopped }
	go func() {
		defer close(stopped)
		ticker := time.NewTicker(flushEvery)
		defer ticker.Stop()
		for {
			select {
			case <-stop:
				return
			case <-ticker.C:
			}
			l.mu.Lock()
			l.flush()
			l.mu.Unlock()
			var requested bool
			_ = l.store.db.QueryRowContext(context.Background(), `SELECT stop_requested FROM runs WHERE key = ?`, l.run).Scan(&requested)
			if requested && cancel != nil {
				cancel()
			}
		}
	}()
}

func (l *runLog) State() runtimes.SessionState { return l.state }

// Save writes at once: without its native id, a crashed run could not be resumed.
func (l *runLog) Save(state runtimes.SessionState) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.state, l.newState = state, true
	l.flush()
}

func (l *runLog) Earlier(ctx context.Context) ([]runtimes.Message, error) {
	return query(ctx, l.store.db, func(m *runtimes.Message) []any { return []any{&m.Role, &m.Text} }, `
		SELECT role, `+textOfMessage+` FROM messages m
		WHERE session = ? AND run IS NOT ? AND role IN ('user', 'assistant') ORDER BY key`, l.session, l.run)
}

func (l *runLog) Record(event runtimes.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch body := event.Body.(type) {
	case runtimes.TextDelta:
		l.appendText(runtimes.RoleAssistant, body)
	case runtimes.ReasoningDelta:
		l.appendText(runtimes.RoleReasoning, runtimes.TextDelta(body))
	case runtimes.Usage:
		l.usage = append(l.usage, body)
	case runtimes.Done:
		l.status = body.Status
	default:
		if d := l.draftOf(body); d != nil {
			l.drafts, l.size = append(l.drafts, d), l.size+len(d.text)+len(d.detail.Input)
		}
	}
	if l.size > flushAt {
		l.flush()
	}
}

func (l *runLog) appendText(role runtimes.Role, delta runtimes.TextDelta) {
	d := l.parts[delta.PartID]
	if d == nil {
		d = newDraft(role, KindText, "", Detail{})
		l.parts[delta.PartID] = d
	}
	if len(d.text) == 0 {
		l.drafts = append(l.drafts, d)
	}
	if delta.Replace {
		d.text, d.replace = nil, true
	}
	d.text, l.size = append(d.text, delta.Text...), l.size+len(delta.Text)
}

// flush writes what is waiting. The caller holds mu.
func (l *runLog) flush() {
	ctx := context.Background() // A cancelled run is recorded too.
	if l.err == nil && (len(l.drafts) > 0 || len(l.usage) > 0 || l.newState) {
		l.err = l.store.write(ctx, func(tx *sql.Tx) error { return l.writeBatch(ctx, tx) })
	}
	for _, d := range l.drafts {
		d.text = nil
	}
	l.drafts, l.size, l.usage, l.newState = nil, 0, nil, false
}

func (l *runLog) writeBatch(ctx context.Context, tx *sql.Tx) error {
	for _, d := range l.drafts {
		if err := l.writeDraft(ctx, tx, d); err != nil {
			return err
		}
	}
	for _, u := range l.usage {
		if _, err := tx.ExecContext(ctx, `INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''))`,
			l.session, l.run, now(), u.Model, u.InputTokens, u.OutputTokens, u.CacheReadTokens, u.CacheWriteTokens,
			u.CacheWrite1hTokens, u.ReasoningTokens, u.CostUSD, u.CostSource); err != nil {
			return err
		}
	}
	if _, err := tx.ExecContext(ctx, `UPDATE runs SET ended_at = ? WHERE key = ?`, now(), l.run); err != nil {
		return err
	}
	standing, _ := json.Marshal(l.state.Standing)
	_, err := tx.ExecContext(ctx, `UPDATE sessions SET native_id = ?, standing = ?, updated_at = ? WHERE key = ?`,
		l.state.NativeID, string(standing), now(), l.session)
	return err
}

func (l *runLog) Close() error {
	l.stopWatching()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.flush()
	_, err := l.store.db.ExecContext(context.Background(), `UPDATE runs SET status = ?, ended_at = ? WHERE key = ?`, cmp.Or(l.status, StatusInterrupted), now(), l.run)
	return cmp.Or(l.err, err)
}
