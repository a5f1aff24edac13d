package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"maps"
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
	store            *Store
	session, run     int64
	sessionID, runID string
	runtime          string
	// resumed is the native id that the run began with.
	resumed      string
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
	decided  map[string]*runtimes.OptionKind // Nil removes a rule.
	status   runtimes.Status
	// err is the first write that failed. Only the run's ending is written after it.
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

// State reads the standing decisions afresh, since any process may revoke one. Where
// they can't be read there are none, and the user is asked.
func (l *runLog) State() runtimes.SessionState {
	l.mu.Lock()
	defer l.mu.Unlock()
	var standing map[string]runtimes.OptionKind
	row := l.store.db.QueryRowContext(context.Background(), `SELECT standing FROM sessions WHERE key = ?`, l.session)
	if row.Scan(fromJSON{&standing}) != nil {
		standing = nil
	}
	l.state.Standing = standing
	state := l.state
	state.Standing = maps.Clone(standing)
	return state
}

// Save writes at once: without its native id, a crashed run could not be resumed.
func (l *runLog) Save(state runtimes.SessionState) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// Only what the run has changed is written, so that what was revoked stays so.
	l.decided = map[string]*runtimes.OptionKind{}
	for rule := range l.state.Standing {
		if _, kept := state.Standing[rule]; !kept {
			l.decided[rule] = nil
		}
	}
	for rule, kind := range state.Standing {
		if l.state.Standing[rule] != kind {
			l.decided[rule] = &kind
		}
	}
	state.Standing = maps.Clone(state.Standing)
	l.state, l.newState = state, true
	l.flush()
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
	l.drafts, l.size, l.usage = nil, 0, nil
	l.newState, l.decided = false, nil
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
	w := newScript(ctx, tx)
	w.exec(`UPDATE runs SET ended_at = ? WHERE key = ?`, now(), l.run)
	w.exec(`UPDATE sessions SET native_id = ?, updated_at = ? WHERE key = ?`, l.state.NativeID, now(), l.session)
	if len(l.decided) > 0 {
		patch, _ := json.Marshal(l.decided)
		w.exec(`UPDATE sessions SET standing = json_patch(standing, ?) WHERE key = ?`,
			string(l.store.known.MaskJSON(patch)), l.session)
	}
	return w.err
}

func (l *runLog) Close() error {
	l.stopWatching()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.flush()
	chatErr := l.store.cleanChat(l.runtime, l.state.NativeID)
	err := l.store.end(&ending{
		session: l.session, run: l.run, sessionID: l.sessionID, at: now(),
		status: cmp.Or(l.status, StatusInterrupted), nativeID: l.state.NativeID,
		settled: l.status == runtimes.StatusCompleted || l.state.NativeID != l.resumed,
	})
	return cmp.Or(l.err, err, chatErr)
}
