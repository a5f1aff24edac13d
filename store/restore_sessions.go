package store

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes"
)

// A restorer adds another store's history to this one, in one transaction.
type restorer struct {
	*script
	from     querier
	redactor *redact.Redactor
	report   Restored
	// columns has the names that eachRow has looked up, by table.
	columns map[string][]string
	// sessions has where each of the backup's went, by its key there, and ids the same by id.
	sessions map[int64]*restoredSession
	ids      map[string]string
	// taken has the keys of the sessions here that stand for one of the backup's.
	taken map[int64]bool
	// namesakes has the keys of the backup's sessions whose native id means another session here.
	namesakes map[int64]bool
	// sourceNames has new names for the backup's sources whose own mean another here, by key.
	sourceNames map[int64]string
	// deadline is set while runs wait to write.
	deadline time.Time
}

type restoredSession struct {
	key             int64
	isNew, extended bool
}

// theirSession is what tells a session of the backup's from the others.
type theirSession struct {
	key, startedAt        int64
	id, runtime, nativeID string
	// borrowsID is set for a fork that still has its parent's native id.
	borrowsID bool
	// isApart is set for a session of another machine whose native id may be that of one here too.
	isApart bool
}

func (s theirSession) isImported() bool { return s.id == s.runtime+":"+s.nativeID }

func newRestorer(w *script, from querier, redactor *redact.Redactor) *restorer {
	return &restorer{
		script: w, from: from, redactor: redactor, report: Restored{Undeleted: []Named{}, OtherNames: []Named{}},
		columns: map[string][]string{}, sessions: map[int64]*restoredSession{}, ids: map[string]string{},
		taken: map[int64]bool{}, namesakes: map[int64]bool{}, sourceNames: map[int64]string{},
	}
}

var errRunsWait = errors.New("nothing was restored, since a run would wait too long: try again when it has ended")

// giveWayToRuns bounds the restore if a run is going on. One that waited too long to write
// would not be recorded any further.
func (m *restorer) giveWayToRuns(patience time.Duration) {
	m.each([]any{new(int)}, func() { m.deadline = time.Now().Add(patience) },
		`SELECT 1 FROM runs WHERE status = 'running'`)
}

// mayContinue is false once the restore has failed.
func (m *restorer) mayContinue() bool {
	if !m.deadline.IsZero() && time.Now().After(m.deadline) {
		m.fail(errRunsWait)
	}
	return m.err == nil
}

func (m *restorer) addSessions() {
	m.findNamesakes()
	sessions, err := query(m.ctx, m.from,
		func(s *theirSession) []any {
			return []any{&s.key, &s.startedAt, &s.id, &s.runtime, &s.nativeID, &s.borrowsID, &s.isApart}
		},
		`SELECT key, started_at, id, runtime, native_id, (`+awaitsFork+`) IS true, NOT `+ownsNativeID+`
		FROM sessions s ORDER BY key`)
	m.fail(err)
	for _, session := range sessions {
		if m.mayContinue() {
			m.addSession(session)
		}
	}
	m.addMarks()
	m.addSources()
	for _, session := range m.sessions {
		if session.isNew {
			m.report.NewSessions++
		} else if session.extended {
			m.report.ExtendedSessions++
		}
	}
}

func (m *restorer) addSession(theirs theirSession) {
	m.eachRow("sessions", "key", theirs.key, func(_ int64, r row) {
		r.clean(m.redactor.String, "title", "name")
		here := m.knownHereAs(theirs)
		r["id"] = here.id
		r["native_id"] = here.nativeID
		session := &restoredSession{key: m.find(here)}
		if session.key == 0 {
			r["standing"] = m.onlyRefusals(r["standing"])
			session.key = m.insertRow("sessions", r)
			session.isNew = true
			m.undelete(here, session.key)
		} else {
			m.fillIn(session.key, r)
		}
		added, diverged := m.addRuns(theirs.key, session.key)
		session.extended = len(added) > 0
		if session.extended && !session.isNew {
			m.dropRecorded(session.key, added)
			m.exec(`UPDATE sessions SET started_at = min(started_at, ?), updated_at = max(updated_at, ?) WHERE key = ?`,
				r["started_at"], r["updated_at"], session.key)
		}
		if session.extended && !diverged && here.nativeID != "" { // It went on only there.
			m.exec(`UPDATE sessions SET native_id = ? WHERE key = ? AND id != runtime || ':' || native_id`,
				here.nativeID, session.key)
		}
		var id string
		m.scan([]any{&id}, `SELECT id FROM sessions WHERE key = ?`, session.key)
		m.sessions[theirs.key] = session
		m.ids[theirs.id] = id
		m.taken[session.key] = true
		m.addPicks(theirs.id, id)
		if session.isNew { // A queued message of any other session may have been sent since.
			m.addQueue(theirs.id, id)
		}
	})
}

// find returns the same session here, or 0. What Paddock ran in one place has another id
// where it was only imported. It then gets the first, since the second still leads to it.
func (m *restorer) find(theirs theirSession) (key int64) {
	m.scan([]any{&key}, `SELECT key FROM sessions WHERE id = ?`, theirs.id)
	if key != 0 || theirs.nativeID == "" || theirs.borrowsID || theirs.isApart {
		return key
	}
	var id string
	m.scan([]any{&key, &id}, `SELECT key, id FROM sessions s WHERE runtime = ?1 AND native_id = ?2
		AND (?3 OR id = ?1 || ':' || ?2) AND (`+awaitsFork+`) IS NOT true AND `+ownsNativeID+`
		ORDER BY key LIMIT 1`,
		theirs.runtime, theirs.nativeID, theirs.isImported())
	if key == 0 || theirs.isImported() {
		return key
	}
	if m.taken[key] { // The backup has both, and so keeps them apart.
		return 0
	}
	renamed, _ := m.exec(`UPDATE sessions SET id = ?2 WHERE key = ?1
		AND NOT EXISTS (SELECT 1 FROM runs WHERE session = ?1)`,
		key, theirs.id)
	if renamed > 0 {
		m.moveReferences(id, theirs.id)
	}
	return key
}

func (s *script) moveReferences(from, to string) {
	s.exec(`UPDATE OR IGNORE links SET child = ?2 WHERE child = ?1`, from, to)
	s.exec(`UPDATE links SET parent = ?2 WHERE parent = ?1`, from, to)
	s.exec(`UPDATE OR IGNORE restricted_sessions SET id = ?2 WHERE id = ?1`, from, to)
	s.exec(`UPDATE OR IGNORE sources SET name = ?2 WHERE runtime = '' AND name = ?1`, from, to)
	for _, table := range tablesBySessionID {
		s.exec(`UPDATE OR IGNORE `+table+` SET session_id = ?2 WHERE session_id = ?1`, from, to)
	}
	for _, prefix := range sessionSettings {
		s.exec(`UPDATE OR REPLACE settings SET name = ?2 WHERE name = ?1`, prefix+from, prefix+to)
	}
}

// onlyRefusals takes the rules that allow something out of a session's.
func (m *restorer) onlyRefusals(standing any) string {
	text, _ := standing.(string)
	var all map[string]runtimes.OptionKind
	_ = json.Unmarshal([]byte(redactValue(m.redactor, text)), &all)
	refusals := map[string]runtimes.OptionKind{}
	for rule, kind := range all {
		if kind == runtimes.RejectAlways {
			refusals[rule] = kind
		} else {
			m.report.SessionRules++
		}
	}
	doc, _ := json.Marshal(refusals)
	return string(doc)
}

func (m *restorer) undelete(theirs theirSession, key int64) {
	m.forgetTransfer(key)
	marks, _ := m.exec(`DELETE FROM far_sessions WHERE deleted
		AND (far_id, machine) = (SELECT far_id, machine FROM sessions WHERE key = ?)`, key)
	if !theirs.borrowsID && !theirs.isApart {
		native, _ := m.exec(`DELETE FROM deleted WHERE runtime = ? AND native_id = ?`, theirs.runtime, theirs.nativeID)
		marks += native
	}
	if marks == 0 {
		return
	}
	// Imports have passed over what the transcript gained since.
	m.exec(`UPDATE sources SET size = -1 WHERE runtime = ? AND session IS NULL AND NOT outdated`, theirs.runtime)
	session := Named{ID: theirs.id}
	m.scan([]any{&session.Title}, `SELECT `+shownTitle+` FROM sessions WHERE key = ?`, key)
	m.report.Undeleted = append(m.report.Undeleted, session)
}

// fillIn changes only what this store has no value for.
func (m *restorer) fillIn(key int64, theirs row) {
	var session Named
	m.scan([]any{&session.ID, &session.Title}, `UPDATE sessions SET starred = starred OR ?2,
		name = iif(name = '', ?3, name), title = iif(title = '', ?4, title),
		cwd = iif(cwd = '', ?5, cwd), root = iif(cwd = '', ?6, root), native_id = iif(native_id = '', ?7, native_id),
		scripted = scripted AND ?8, read_at = max(read_at, ?9) WHERE key = ?1 RETURNING id, name`,
		key, theirs["starred"], theirs["name"], theirs["title"], theirs["cwd"], theirs["root"], theirs["native_id"],
		theirs["scripted"], theirs["read_at"])
	if name, _ := theirs["name"].(string); name != "" && name != session.Title {
		m.report.OtherNames = append(m.report.OtherNames, Named{ID: session.ID, Title: name})
	}
}

// dropRecorded takes out the imported messages that restored runs repeat, which an
// import would have left out if the runs had come first.
func (s *script) dropRecorded(session int64, runs []span) {
	sources, err := query(s.ctx, s.tx, single[int64], `SELECT key FROM sources WHERE session = ?`, session)
	s.fail(err)
	for _, source := range sources {
		stored := newMerger(s, session, source, nil)
		for _, b := range stored.blocks {
			if b.origin == 0 && stored.unpack(b) {
				b.dropWithin(runs)
			}
		}
		stored.flush()
		if stored.changed { // The cursor counts the messages.
			s.exec(`DELETE FROM cursors WHERE source = ?`, source)
		}
	}
}

func (b *heldBlock) dropWithin(runs []span) {
	for i, s := range b.slots {
		if s.Subagent == "" && slices.ContainsFunc(runs, func(run span) bool { return run.has(s.At) }) {
			b.slots[i].dropped, b.dirty = true, true
		}
	}
	if !b.dirty {
		b.slots = nil
	}
}

// addMarks adds the links, and the marks that keep something out of later imports.
func (m *restorer) addMarks() {
	var child, parent, kind string
	var until *int64
	m.eachOfTheirs([]any{&child, &parent, &kind, &until}, func() {
		child, parent := m.ids[child], m.ids[parent]
		if child != "" && parent != "" && child != parent {
			m.exec(`INSERT OR IGNORE INTO links SELECT ?1, ?2, ?3, ?4
				WHERE NOT EXISTS (SELECT 1 FROM links WHERE child = ?2 AND parent = ?1)`, child, parent, kind, until)
		}
	}, `SELECT child, parent, kind, until FROM links`)

	var id string
	m.eachOfTheirs([]any{&id}, func() {
		m.exec(`INSERT OR IGNORE INTO restricted_sessions VALUES (?)`, cmp.Or(m.ids[id], id))
	}, `SELECT id FROM restricted_sessions`)

	var runtime, nativeID string
	m.eachOfTheirs([]any{&runtime, &nativeID}, func() {
		m.exec(`INSERT OR IGNORE INTO deleted SELECT ?1, ?2
			WHERE NOT EXISTS (SELECT 1 FROM sessions WHERE runtime = ?1 AND native_id = ?2)`, runtime, nativeID)
	}, `SELECT runtime, native_id FROM deleted`)

	var machine string
	m.eachOfTheirs([]any{&id, &machine}, func() {
		m.exec(`INSERT OR IGNORE INTO far_sessions SELECT ?1, ?2, 1
			WHERE NOT EXISTS (SELECT 1 FROM sessions WHERE far_id = ?1 AND far_id != '' AND machine = ?2)`, id, machine)
	}, `SELECT far_id, machine FROM far_sessions WHERE deleted`)
}

// addSources goes in the order in which they were first read, since the first to have a step owns it.
func (m *restorer) addSources() {
	type source struct{ key, session int64 }
	sources, err := query(m.ctx, m.from, func(s *source) []any { return []any{&s.key, &s.session} },
		`SELECT key, session FROM sources WHERE session NOT NULL ORDER BY key`)
	m.fail(err)
	for _, theirs := range sources {
		if !m.mayContinue() {
			return
		}
		session := m.sessions[theirs.session]
		result := m.newStoreMerger().mergeSource(theirs.key, session.key)
		session.extended = session.extended || result.messages > 0
		if result.damagedBlocks > 0 {
			m.fail(errors.New("nothing was restored: a part of the backup's copy could not be read"))
		}
	}
	m.newStoreMerger().mergeSteps()
}

func (m *restorer) newStoreMerger() *storeMerger {
	writer := &sourceWriter{script: m.script}
	return &storeMerger{sourceWriter: writer, from: m.from, redactor: m.redactor, names: m.sourceNames}
}
