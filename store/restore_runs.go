package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
)

// theirRun is a run of the backup's.
type theirRun struct {
	key, startedAt, endedAt int64
	id, owner               string
	status                  runtimes.Status
}

// addRuns returns the times of a session's runs that were new or fuller, and whether this store
// has any that the backup lacks. Ids can't tell runs apart: where a session went on in two
// places, both have a "run2". So new runs get the next numbers here.
func (m *restorer) addRuns(theirSession, session int64) (added []span, diverged bool) {
	runs, err := query(m.ctx, m.from, func(r *theirRun) []any {
		return []any{&r.key, &r.startedAt, &r.endedAt, &r.id, &r.owner, &r.status}
	}, `SELECT key, started_at, ended_at, id, owner, status FROM runs WHERE session = ? ORDER BY number`, theirSession)
	m.fail(err)
	matched := []int64{}
	for _, run := range runs {
		var ours int64
		// A repair's stand-in has no owner.
		m.scan([]any{&ours}, `SELECT key FROM runs WHERE session = ?1 AND key NOT IN (SELECT value FROM json_each(?5))
			AND (started_at = ?2 AND owner = ?3 OR id = ?4 AND (owner = '' OR ?3 = '')) ORDER BY number LIMIT 1`,
			session, run.startedAt, run.owner, run.id, asJSON(matched))
		if ours == 0 || m.isFuller(run, ours) {
			ours = m.copyRun(run, session, ours)
			added = append(added, span{from: run.startedAt, to: run.endedAt})
		}
		matched = append(matched, ours)
	}
	m.scan([]any{&diverged}, `SELECT count(*) > ? FROM runs WHERE session = ?`, len(matched), session)
	return added, diverged
}

// A runSize counts what a run has. Its text is not counted in bytes, which redaction changes.
type runSize struct {
	status                         runtimes.Status
	messages, texts, images, usage int
	endedAt                        int64
}

func sizeOfRun(ctx context.Context, db querier, run int64) (runSize, error) {
	sizes, err := query(ctx, db, func(s *runSize) []any {
		return []any{&s.status, &s.endedAt, &s.messages, &s.texts, &s.images, &s.usage}
	}, `SELECT status, ended_at, (SELECT count(*) FROM messages WHERE run = ?1),
		(SELECT count(DISTINCT message) FROM chunks JOIN messages m ON m.key = message WHERE run = ?1 AND text != ''),
		(SELECT count(*) FROM images JOIN messages m ON m.key = message WHERE run = ?1),
		(SELECT count(*) FROM usage WHERE run = ?1) FROM runs WHERE key = ?1`, run)
	if err != nil {
		return runSize{}, err
	}
	return sizes[0], nil
}

// isFuller holds where this store has the run from a backup that was made while it went on,
// or has lost a part of it to damage.
func (m *restorer) isFuller(run theirRun, ourRun int64) bool {
	theirs, theirErr := sizeOfRun(m.ctx, m.from, run.key)
	ours, ourErr := sizeOfRun(m.ctx, m.tx, ourRun)
	m.fail(errors.Join(theirErr, ourErr))
	gains := []int{
		theirs.messages - ours.messages, theirs.texts - ours.texts,
		theirs.images - ours.images, theirs.usage - ours.usage,
	}
	if ours.status == StatusRunning || slices.Min(gains) < 0 {
		return false
	}
	theirsEnded := theirs.status != StatusRunning && theirs.status != StatusInterrupted
	return slices.Max(gains) > 0 || ours.status == StatusInterrupted && (theirsEnded || theirs.endedAt > ours.endedAt)
}

// copyRun takes the place of the run replaced, unless that is 0. It returns the new key.
func (m *restorer) copyRun(run theirRun, session, replaced int64) (key int64) {
	var sessionID string
	var number int
	var busy bool
	m.scan([]any{&sessionID, &number, &busy}, `SELECT id,
		coalesce((SELECT number FROM runs WHERE key = ?2), (SELECT max(number) + 1 FROM runs WHERE session = ?1), 1),
		EXISTS (SELECT 1 FROM runs WHERE session = ?1 AND status = 'running')
		FROM sessions WHERE key = ?1`, session, replaced)
	if busy {
		m.fail(fmt.Errorf("nothing was restored: %s: %w", sessionID, runtimes.ErrBusy))
	}
	if replaced != 0 {
		m.exec(`DELETE FROM runs WHERE key = ?`, replaced)
		m.exec(`DELETE FROM blocks WHERE session = ? AND source IS NULL`, session)
		m.exec(`UPDATE runs SET packed = 0 WHERE session = ?`, session)
	}
	if run.status == StatusRunning {
		run.status = StatusInterrupted
	}
	m.eachRow("runs", "key", run.key, func(_ int64, r row) {
		r["session"] = session
		r["number"] = number
		r["id"] = fmt.Sprintf("%s:run%d", sessionID, number)
		r["status"] = run.status
		r["stop_requested"] = 0
		r["packed"] = 0
		r.clean(m.redactor.String, "label", "model", "effort")
		key = m.insertRow("runs", r)
	})
	m.eachRow("messages", "run", run.key, func(theirMessage int64, r row) {
		r["session"], r["run"] = session, key
		r.clean(func(detail string) string { return redactValue(m.redactor, detail) }, "detail")
		m.copyContent(theirMessage, m.insertRow("messages", r))
	})
	m.eachRow("results", "run", run.key, func(_ int64, r row) {
		r["run"] = key
		r.clean(func(doc string) string { return redactValue(m.redactor, doc) }, "doc")
		m.insertRow("results", r)
	})
	m.eachRow("usage", "run", run.key, func(_ int64, r row) {
		r["session"], r["run"] = session, key
		r.clean(m.redactor.String, "model")
		m.insertRow("usage", r)
	})
	return key
}

// copyContent joins the text's chunks, since a secret may lie across them.
func (m *restorer) copyContent(theirMessage, message int64) {
	texts, err := query(m.ctx, m.from, single[string],
		`SELECT `+textOfMessage+` FROM messages m WHERE key = ?`, theirMessage)
	m.fail(err)
	if text := strings.Join(texts, ""); text != "" {
		m.exec(`INSERT INTO chunks (message, text) VALUES (?, ?)`, message, m.redactor.String(text))
	}
	m.eachRow("images", "message", theirMessage, func(_ int64, r row) {
		r["message"] = message
		m.insertRow("images", r)
	})
}

// A row has its values by column, but not its key. So a column that a migration adds is restored too.
type row map[string]any

func (r row) clean(clean func(string) string, columns ...string) {
	for _, name := range columns {
		text, _ := r[name].(string)
		r[name] = clean(text)
	}
}

// eachRow visits, in order, the backup's rows that have a value in a column.
func (m *restorer) eachRow(table, column string, value any, visit func(key int64, r row)) {
	if m.columns[table] == nil {
		var name string
		m.each([]any{&name}, func() { m.columns[table] = append(m.columns[table], name) },
			`SELECT name FROM pragma_table_info(?) WHERE name != 'key'`, table)
	}
	if m.err != nil {
		return
	}
	names := m.columns[table]
	var key int64
	values, fields := make([]any, len(names)), []any{&key}
	for i := range values {
		fields = append(fields, &values[i])
	}
	m.fail(each(m.ctx, m.from, fields, func() bool {
		r := row{}
		for i, name := range names {
			r[name] = values[i]
		}
		visit(key, r)
		return m.err == nil
	}, `SELECT rowid, `+strings.Join(names, ", ")+` FROM `+table+` WHERE `+column+` = ? ORDER BY rowid`, value))
}

func (m *restorer) insertRow(table string, r row) (key int64) {
	names := m.columns[table]
	values := make([]any, len(names))
	for i, name := range names {
		values[i] = r[name]
	}
	marks := strings.Repeat(", ?", len(names))[2:]
	_, key = m.exec(`INSERT INTO `+table+` (`+strings.Join(names, ", ")+`) VALUES (`+marks+`)`, values...)
	return key
}
