package store

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store/internal/pack"
	"github.com/paddock-app/paddock/store/transfer"
)

// checkRuns refuses JSON that the store could not read back.
func checkRuns(runs []transfer.Run) error {
	for _, run := range runs {
		if len(run.Result) > 0 && json.Unmarshal(run.Result, &storedResult{}) != nil {
			return errors.New("it sent an invalid result")
		}
		for _, m := range run.Messages {
			detail := storedDetail{Detail: &Detail{}, replayDetail: &replayDetail{}}
			err := json.Unmarshal(m.Detail, &detail)
			if err == nil && Kind(m.Kind) == KindEvent && len(detail.Event) > 0 {
				err = json.Unmarshal(detail.Event, &runtimes.Event{})
			}
			if err != nil {
				return errors.New("it sent an invalid message")
			}
		}
	}
	return nil
}

// isRunOfAnother holds where the sender has restored a backup of a session that is here.
func (w *excerptWriter) isRunOfAnother(run *transfer.Run) (found bool) {
	w.scan([]any{&found}, `SELECT 1 FROM runs WHERE id = ? AND started_at = ? AND owner = ? AND session != ?`,
		run.ID, run.StartedAt, run.Owner, w.session)
	return found
}

func (w *excerptWriter) addRuns() {
	var repeated []span
	for i := range w.Runs {
		run := &w.Runs[i]
		if w.isRunOfAnother(run) || !w.addRun(run) {
			continue
		}
		var overlaps bool
		w.scan([]any{&overlaps}, `SELECT 1 FROM blocks WHERE session = ? AND source NOT NULL AND origin IS NULL
			AND NOT kinds & ? AND oldest <= ? AND newest >= ? LIMIT 1`,
			w.session, pack.OnlySubagents, run.EndedAt, run.StartedAt)
		if overlaps {
			repeated = append(repeated, span{from: run.StartedAt, to: run.EndedAt})
		}
	}
	if len(repeated) > 0 {
		w.dropRecorded(w.session, repeated)
	}
}

// addRun reports whether it stored anything. It never replaces a run by one with fewer messages.
func (w *excerptWriter) addRun(run *transfer.Run) bool {
	var key int64
	var number, stored int
	var packed bool
	w.scan([]any{&key, &number, &packed, &stored}, `SELECT key, number, packed,
		(SELECT count(*) FROM messages WHERE run = r.key) FROM runs r
		WHERE session = ? AND started_at = ? AND owner = ? ORDER BY number != ? LIMIT 1`,
		w.session, run.StartedAt, run.Owner, run.Number)
	if stored > run.Total || run.Skipped != 0 && (key == 0 || run.Skipped != stored) {
		return false
	}
	if packed { // The copy for searches is made again.
		w.exec(`DELETE FROM blocks WHERE session = ? AND source IS NULL`, w.session)
		w.exec(`UPDATE runs SET packed = 0 WHERE session = ?`, w.session)
	}
	if run.Skipped == 0 {
		w.exec(`DELETE FROM runs WHERE key = ?`, key)
		key = w.insertRun(run, number)
	}
	for _, m := range run.Messages {
		_, message := w.exec(
			`INSERT INTO messages (session, run, parent_id, role, kind, detail, at) VALUES (?, ?, ?, ?, ?, ?, ?)`,
			w.session, key, m.ParentID, m.Role, m.Kind, string(m.Detail), m.At)
		if len(m.Text) > 0 {
			w.exec(`INSERT INTO chunks (message, text) VALUES (?, ?)`, message, string(m.Text))
		}
		for _, image := range m.Images {
			w.exec(`INSERT INTO images (message, media_type, data) VALUES (?, ?, ?)`,
				message, image.MediaType, image.Data)
		}
	}
	return true
}

// insertRun takes the number 0 for a new run, which keeps the sender's if that is free.
func (w *excerptWriter) insertRun(run *transfer.Run, number int) (key int64) {
	if number == 0 {
		w.scan([]any{&number}, `SELECT iif(total(number = ?2), max(number) + 1, ?2) FROM runs WHERE session = ?1`,
			w.session, run.Number)
		w.exec(`UPDATE sessions SET archived = archived AND ? WHERE key = ?`,
			w.Session.Archived || w.Session.Scripted, w.session)
	}
	_, key = w.exec(`INSERT INTO runs
		(session, number, id, label, model, effort, permission_mode, status, owner, started_at, ended_at)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		w.session, number, fmt.Sprintf("%s:run%d", w.id, number), run.Label, run.Model, run.Effort,
		run.PermissionMode, run.Status, run.Owner, run.StartedAt, run.EndedAt)
	for _, u := range run.Usage {
		w.exec(`INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''))`,
			w.session, key, u.At, u.Model,
			u.Input, u.Output, u.CacheRead, u.CacheWrite, u.CacheWrite1h, u.Reasoning, u.CostUSD, u.CostSource)
	}
	if len(run.Result) > 0 {
		w.exec(`INSERT INTO results VALUES (?, ?, ?)`, key, string(run.Result), run.OutputIsLastText)
	}
	return key
}
