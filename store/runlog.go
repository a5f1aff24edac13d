package store

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"sync"
	"time"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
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
	runtime, account string
	// resumed is the native id that the run began with.
	resumed      string
	stopWatching func()

	mu    sync.Mutex
	state runtimes.SessionState
	parts map[string]*draft // By part id.
	tools map[string]string // Names by call id.
	// contexts has the latest context event, by parent id.
	contexts map[string]*draft
	// retry is the latest message, if that is a notice of a retry.
	retry *draft
	// What has yet to be written:
	drafts   []*draft
	size     int
	usage    []runtimes.Usage
	quotas   []QuotaWindow
	newState bool
	decided  map[string]*runtimes.OptionKind // Nil removes a rule.
	status   runtimes.Status
	// err is the first write that failed. Only the run's ending is written after it.
	err error
}

func newRunLog(s *Store, start runtimes.RunStart) *runLog {
	return &runLog{
		store: s, sessionID: start.SessionID, runtime: start.RuntimeID,
		parts: map[string]*draft{}, tools: map[string]string{}, contexts: map[string]*draft{},
	}
}

// watch flushes in the background, and cancels the run when any process asks.
func (l *runLog) watch(cancel func()) {
	stop := make(chan struct{})
	var watching sync.WaitGroup
	l.stopWatching = func() {
		close(stop)
		watching.Wait()
	}
	watching.Go(func() {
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
			if l.stopRequested() && cancel != nil {
				cancel()
			}
		}
	})
}

// stopRequested is false if the row can't be read. The next tick asks again.
func (l *runLog) stopRequested() (requested bool) {
	const statement = `SELECT stop_requested FROM runs WHERE key = ?`
	_, _ = scan(context.Background(), l.store.db, []any{&requested}, statement, l.run)
	return requested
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
	l.state = state
	l.newState = true
	l.flush()
}

func (l *runLog) Record(event runtimes.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch body := event.Body.(type) {
	case runtimes.TextDelta:
		l.appendText(event, body)
	case runtimes.ReasoningDelta:
		l.appendText(event, runtimes.TextDelta(body))
	case runtimes.Usage:
		l.usage = append(l.usage, body)
	case runtimes.Quota:
		l.addQuota(body)
	case runtimes.Done:
		l.status = body.Status
	default:
		l.addWhole(event)
	}
	if l.size > flushAt {
		l.flush()
	}
}

// addWhole keeps only the latest context, and the last of a row of retries.
func (l *runLog) addWhole(event runtimes.Event) {
	d := draftOf(event)
	if d == nil {
		return
	}
	retry := l.retry
	l.retry = nil
	switch body := event.Body.(type) {
	case runtimes.ToolStarted:
		l.tools[body.ID] = body.Name
	case runtimes.ToolFinished:
		d.detail.ToolName = l.tools[body.ID]
		delete(l.tools, body.ID)
	case runtimes.Context:
		l.supersede(l.contexts[event.ParentID])
		l.contexts[event.ParentID] = d
		l.retry = retry // It is not shown among the messages, so it ends no row.
	case runtimes.Notice:
		if body.Code == runtimes.NoticeRetrying {
			l.supersede(retry)
			l.retry = d
		}
	}
	l.drafts = append(l.drafts, d)
	l.size += d.size()
}

// supersede removes a message, which may be nil, whether or not it has been written.
func (l *runLog) supersede(d *draft) {
	if d == nil {
		return
	}
	d.superseded = true
	if d.key != 0 {
		l.drafts = append(l.drafts, d)
	}
}

func (l *runLog) appendText(event runtimes.Event, delta runtimes.TextDelta) {
	l.retry = nil
	l.size += len(delta.Text)
	d := l.parts[delta.PartID]
	if d == nil {
		d = draftOf(event)
		l.parts[delta.PartID] = d
		l.drafts = append(l.drafts, d)
		return
	}
	if len(d.text) == 0 {
		l.drafts = append(l.drafts, d)
	}
	if delta.Replace {
		d.text = nil
		d.replace = true
	}
	d.text = append(d.text, delta.Text...)
}

func (l *runLog) addQuota(quota runtimes.Quota) {
	for _, window := range quota.Windows {
		seen := transcript.QuotaWindow{Minutes: window.Minutes, UsedPercent: window.UsedPercent, SeenAt: time.Now()}
		if window.ResetsAt != nil {
			seen.ResetsAt = *window.ResetsAt
		}
		l.quotas = append(l.quotas, QuotaWindow{Runtime: l.runtime, Account: l.account, QuotaWindow: seen})
	}
}

// flush writes what is waiting. The caller holds mu.
func (l *runLog) flush() {
	waiting := len(l.drafts) > 0 || len(l.usage) > 0 || len(l.quotas) > 0 || l.newState
	if l.err == nil && waiting { // A cancelled run is recorded too.
		l.err = l.store.change(context.Background(), "record the run", l.writeBatch)
	}
	for _, d := range l.drafts {
		d.text = nil
	}
	l.drafts = nil
	l.size = 0
	l.usage = nil
	l.quotas = nil
	l.newState = false
	l.decided = nil
}

func (l *runLog) writeBatch(w *script) {
	for _, d := range l.drafts {
		l.writeDraft(w, d)
	}
	for _, u := range l.usage {
		w.exec(`INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''))`,
			l.session, l.run, now(), u.Model, u.InputTokens, u.OutputTokens, u.CacheReadTokens, u.CacheWriteTokens,
			u.CacheWrite1hTokens, u.ReasoningTokens, u.CostUSD, u.CostSource)
	}
	for _, window := range l.quotas {
		w.noteQuota("", window)
	}
	w.exec(`UPDATE runs SET ended_at = ? WHERE key = ?`, now(), l.run)
	w.exec(`UPDATE sessions SET native_id = ?, updated_at = ? WHERE key = ?`, l.state.NativeID, now(), l.session)
	if len(l.decided) > 0 {
		patch, _ := json.Marshal(l.decided)
		w.exec(`UPDATE sessions SET standing = json_patch(standing, ?) WHERE key = ?`,
			string(l.store.known.MaskJSON(patch)), l.session)
	}
}

func (l *runLog) Close() error {
	l.stopWatching()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.flush()
	chatErr := l.store.cleanChat(l.runtime, l.state.NativeID)
	err := l.store.end(&ending{
		session: l.session, run: l.run, at: now(),
		status: cmp.Or(l.status, StatusInterrupted), nativeID: l.state.NativeID,
		settled: l.status == runtimes.StatusCompleted || l.state.NativeID != l.resumed,
	})
	return cmp.Or(l.err, err, chatErr)
}
