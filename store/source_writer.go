package store

import (
	"database/sql"
	"encoding/json"
	"slices"

	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/importer"
)

// A sourceWriter writes pieces. Each goes in with its cursor, so that after a
// crash nothing is missed and nothing is read twice.
type sourceWriter struct {
	*script
	runtime string
	// addedHomes hold other machines' transcripts.
	addedHomes     []string
	hasFarSessions bool
	// runtimes caches runtimesOf.
	runtimes []string
	// unnamedSince is the start of the oldest run whose agent has yet to tell its id.
	// A new transcript that is younger may be that run's.
	unnamedSince int64
	// requests wait to be added to those of the source requestsOf. A source's are one value,
	// which a long session would otherwise rewrite for each of its pieces.
	requests   []transcript.Usage
	requestsOf int64
}

func newSourceWriter(s *script, runtime string) *sourceWriter {
	w := &sourceWriter{script: s, runtime: runtime}
	// Keys fall all over the table of steps, which must not be pushed out by the blocks.
	w.exec(`PRAGMA cache_size = -8000`)
	w.scan([]any{&w.unnamedSince}, `SELECT coalesce(min(r.started_at), 1 << 62)
		FROM runs r CROSS JOIN sessions s ON s.key = r.session
		WHERE status = 'running' AND runtime = ? AND (native_id = '' OR `+awaitsFork+`)`, runtime)
	w.scan([]any{&w.hasFarSessions}, `SELECT 1 FROM sessions WHERE far_id != '' LIMIT 1`)
	return w
}

const (
	// excludedMark stands in the column "problem" of a source that was passed over.
	excludedMark  = "excluded"
	notUnderstood = "nothing in it is in a format that Paddock knows"
)

func (s *script) sourceKey(runtime, name string) (key int64) {
	s.scan([]any{&key}, `INSERT INTO sources (runtime, name) VALUES (?, ?)
		ON CONFLICT DO UPDATE SET name = name RETURNING key`, runtime, name)
	return key
}

func (w *sourceWriter) write(p *piece) {
	j := p.job
	if j.postponed {
		return
	}
	if j.IsPreview {
		w.writePreview(p)
		return
	}
	wasKnown := j.Key != 0
	if !wasKnown {
		j.Key = w.sourceKey(w.runtime, j.Name)
	}
	if p.Err != nil {
		w.noteFailure(j, p.Err)
		return
	}
	stamp, problem := j.Stamp, excludedMark
	if !p.Excluded {
		if wasKnown && p.Restart {
			w.dropPreview(j.Key)
		}
		w.keep(p)
		problem = ""
		if p.More {
			stamp.Size = -1
		} else if j.IsCopy && !j.understood && stamp.Size > 0 {
			problem = notUnderstood
		}
	}
	switch {
	case j.postponed:
	case j.IsCopy:
		w.exec(`INSERT OR REPLACE INTO copies VALUES (?, ?, ?, ?, ?)`,
			j.Key, j.Path, stamp.Size, stamp.Modified, problem)
	default:
		w.exec(`UPDATE sources SET path = ?, size = ?, modified = ?, title = ?, resumable = ?, problem = ?
			WHERE key = ?`,
			j.Path, stamp.Size, stamp.Modified, importer.Checksum(j.Source), j.Resumable, problem, j.Key)
		w.noteAccount(&j.Job)
	}
}

// noteFailure leaves the stamp behind, so that the next import tries again, unless the error is lasting.
func (w *sourceWriter) noteFailure(j *job, err error) {
	j.merger = nil
	stamp := transcript.Stamp{Size: -1}
	if transcript.IsLasting(err) {
		stamp = j.Stamp
	}
	if j.IsCopy {
		w.exec(`INSERT OR REPLACE INTO copies VALUES (?, ?, ?, ?, ?)`,
			j.Key, j.Path, stamp.Size, stamp.Modified, err.Error())
		return
	}
	w.exec(`UPDATE sources SET path = ?, problem = ? WHERE key = ?`, j.Path, err.Error(), j.Key)
	if transcript.IsLasting(err) {
		w.exec(`UPDATE sources SET size = ?, modified = ? WHERE key = ?`, stamp.Size, stamp.Modified, j.Key)
	}
}

func (w *sourceWriter) keep(p *piece) {
	j := p.job
	understood := len(p.Steps) > 0 || len(p.Usage) > 0 || p.Blank
	j.understood = j.understood || understood
	// A stretch in the middle may have been overwritten, or taken out.
	j.Grown = j.Grown && p.Unreadable == 0 && !p.UndoErases
	session, deleted := w.sessionFor(p)
	if deleted {
		w.exec(`UPDATE sources SET outdated = 0, understood = 1 WHERE key = ?`, j.Key)
	}
	if deleted || j.postponed {
		return
	}
	var state unmatched
	if session != 0 {
		state = w.add(p, session)
	}
	if j.IsCopy {
		w.exec(`UPDATE sources SET session = coalesce(session, nullif(?, 0)) WHERE key = ?`, session, j.Key)
		return
	}
	w.exec(`INSERT OR REPLACE INTO cursors VALUES (?, ?, ?)`, j.Key, p.Cursor, state.encode())
	w.exec(`UPDATE sources SET session = nullif(?1, 0), outdated = 0, unreadable = iif(?2, 0, unreadable) + ?3,
		understood = understood AND NOT ?2 OR ?4 WHERE key = ?5`, session, p.Restart, p.Unreadable, understood, j.Key)
	if j.replaces() && !p.More { // The new parser may have found nothing worth keeping.
		w.exec(`DELETE FROM sessions WHERE key = ?1 AND name = '' AND NOT starred
			AND NOT EXISTS (SELECT 1 FROM blocks WHERE session = ?1)
			AND NOT EXISTS (SELECT 1 FROM runs WHERE session = ?1)
			AND NOT EXISTS (SELECT 1 FROM sources JOIN requests ON source = key
				WHERE session = ?1 AND length(data) > 0)`, session)
	}
}

// replaces reports whether a new parser's reading takes the place of all that the old one stored.
func (j *job) replaces() bool { return j.Outdated && (j.Unchanged || j.Grown) }

// add stores what a piece has that is new, and returns what is left unmatched.
func (w *sourceWriter) add(p *piece, session int64) (state unmatched) {
	j := p.job
	if j.Outdated && p.Subagent == "" {
		w.claimForParent(p, session)
	}
	owners := w.claim(j.Key, p.Steps, p.Usage)
	w.linkFork(p, session, owners)
	var restricted bool
	w.scan([]any{&restricted}, `SELECT 1 FROM sessions JOIN restricted_sessions USING (id) WHERE key = ?`, session)
	if restricted || p.Subagent != "" {
		p.Title = ""
	}
	p.Usage = slices.DeleteFunc(p.Usage, func(u transcript.Usage) bool { return owners[u.Key] != 0 })
	if p.TotalRestarts && len(p.Usage) == 1 {
		p.Usage = withTotal(w.storedRequests(j.Key), p.Usage[0])
	}
	for _, s := range p.TakenBack {
		w.exec(`INSERT OR IGNORE INTO undone VALUES (?, ?, ?)`, j.Key, s.From.At, s.To.At)
	}
	runs := w.runsOf(session)
	if j.merger == nil {
		j.merger = w.mergerFor(p, session, len(owners) > 0 || len(runs) > 0)
	}
	replaced := j.replaces()
	if j.merger == nil {
		w.appendBlocks(blockOwner{session: session, source: j.Key}, p.Blocks)
		w.appendRequests(j.Key, p.Usage)
	} else {
		w.flushRequests()
		state = w.merge(p, w.pick(p, session, owners, runs, restricted))
		replaced = j.merger.replace
	}
	w.describe(p, session, replaced)
	if !p.More {
		j.merger = nil
		w.flushRequests()
	}
	return state
}

func (w *sourceWriter) appendRequests(source int64, requests []transcript.Usage) {
	if source != w.requestsOf {
		w.flushRequests()
		w.requestsOf = source
	}
	w.requests = append(w.requests, requests...)
}

// flushRequests must be called before the transaction ends.
func (w *sourceWriter) flushRequests() {
	w.mergeRequests(w.requestsOf, w.requests, nil, false)
	w.requests = w.requests[:0]
}

// mergerFor returns nil in the usual case, where the piece's blocks can be appended as they are.
func (w *sourceWriter) mergerFor(p *piece, session int64, needed bool) *merger {
	j := p.job
	var stored bool
	var saved sql.NullString
	w.scan([]any{&stored, &saved}, `SELECT
		EXISTS (SELECT 1 FROM blocks WHERE session = ?1 AND source = ?2)
			OR EXISTS (SELECT 1 FROM requests WHERE source = ?2),
		(SELECT unmatched FROM cursors WHERE source = ?2)`, session, j.Key)
	if j.IsCopy || p.Restart && stored {
		m := newMerger(w.script, session, j.Key, nil)
		m.replace = j.replaces()
		return m
	}
	var state unmatched
	if saved.Valid && !p.Restart {
		w.fail(json.Unmarshal([]byte(saved.String), &state))
		needed = true
	}
	takesBack := slices.ContainsFunc(p.TakenBack, func(s transcript.Span) bool { return s.Earlier })
	if !needed && !takesBack && p.Since == 0 {
		return nil
	}
	m := newMerger(w.script, session, j.Key, &state)
	if p.Since != 0 {
		m.reopen(p.Since)
	}
	return m
}

func (w *sourceWriter) merge(p *piece, read []slot) unmatched {
	j, m := p.job, p.job.merger
	m.script = w.script
	if j.Outdated {
		m.replace = j.replaces() && (j.understood || p.More)
	}
	for _, s := range p.TakenBack {
		if s.Earlier {
			m.takeBack(s.From)
		}
	}
	m.merge(read)
	if p.UndoErases && !j.IsCopy && !m.replace && m.added > 0 {
		m.markErased()
	}
	m.waitingRequests = append(m.waitingRequests, p.Usage...)
	if p.IsContinued { // A source's requests are one value, and so is its state.
		m.flush()
		return unmatched{}
	}
	addedRequests := w.mergeRequests(j.Key, m.waitingRequests, m.requests, m.replace)
	m.waitingRequests = nil
	if m.replace && !p.More {
		m.dropUnmatched()
		w.dropRequests(j.Key, m.requests)
	}
	m.flush()
	if j.IsCopy && (m.changed || addedRequests) {
		// It knows nothing of what was added, so the source's next read begins at its start.
		w.exec(`DELETE FROM cursors WHERE source = ?`, j.Key)
	}
	state := m.state()
	state.Replace = state.Replace && p.More
	return state
}
