package store

import (
	"strings"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/transfer"
)

// shortestGlobalID is the length from which a session's id, or a transcript's name, means the
// same on every machine. A shorter one may be a counter, as Goose's are.
const shortestGlobalID = 16

// An excerptWriter adds an excerpt to the sender's session here.
//
// That session usually has the sender's id. It is kept apart, as "<id>@<machine>", if the id is
// short or another machine's. Such a session is stored only once it has anything that is not here
// yet, and is then a fork of the one whose steps it shares. So a folder that was copied from
// one machine to another shows once, and is counted once.
type excerptWriter struct {
	*script
	*transfer.Excerpt
	peer   peer
	intake Intake
	cursor receivedCursor

	// session and id are those here.
	session int64
	id      string
}

// write moves the cursor, and reports whether the session is complete.
func (w *excerptWriter) write() (done bool) {
	theirs := w.Session
	w.session, w.id = w.peer.find(w.script, theirs.ID)
	if w.session == 0 {
		if w.isDeleted() || w.intake.excludes(theirs.Runtime, theirs.Root, theirs.Dir) {
			return true
		}
		w.place()
		if w.session == 0 {
			w.cursor.Sender = w.Cursor
			return !w.More
		}
		if w.cursor.Sender != "" { // What came before was not stored.
			w.cursor = receivedCursor{}
			w.describe()
			return false
		}
	}
	w.link()
	w.addRuns()
	for i := range w.Sources {
		w.addSource(&w.Sources[i])
	}
	w.describe()
	w.cursor.Sender = w.Cursor
	return !w.More
}

func (w *excerptWriter) hasGlobalNativeID() bool {
	return len(w.Session.NativeID) >= shortestGlobalID && !w.Session.AwaitsFork
}

func (w *excerptWriter) isDeleted() (deleted bool) {
	w.scan([]any{&deleted}, `SELECT 1 FROM deleted WHERE runtime = ? AND native_id = ? AND ?
		UNION ALL SELECT 1 FROM far_sessions
		WHERE deleted AND far_id = ? AND machine IN (SELECT value FROM json_each(?))`,
		w.Session.Runtime, w.Session.NativeID, w.hasGlobalNativeID(), w.Session.ID, w.peer.names)
	return deleted
}

// place finds or makes the row of a session that has not come from this sender before. It
// makes none for a copy that has nothing of its own.
func (w *excerptWriter) place() {
	theirs := w.Session
	runtimeInID, nativeInID, _ := strings.Cut(theirs.ID, ":") // Such an id must not hide another session.
	var other int64
	var otherID string
	var isSenders, isStartedElsewhere bool
	w.scan([]any{&other, &otherID, &isSenders}, `SELECT key, id, machine IN (SELECT value FROM json_each(?5))
		FROM sessions s
		WHERE id = ?1 OR (?2 AND runtime = ?3 AND native_id = ?4 OR runtime = ?6 AND native_id = ?7 AND ?7 != '')
			AND `+ownsNativeID+` AND (`+awaitsFork+`) IS NOT true
		ORDER BY id != ?1, key LIMIT 1`,
		theirs.ID, w.hasGlobalNativeID(), theirs.Runtime, theirs.NativeID, w.peer.names, runtimeInID, nativeInID)
	w.scan([]any{&isStartedElsewhere}, `SELECT 1 FROM far_sessions
		WHERE far_id = ? AND NOT deleted AND machine NOT IN (SELECT value FROM json_each(?))`, theirs.ID, w.peer.names)
	isGlobal := IsGlobalID(theirs.ID) && !isStartedElsewhere
	isImported := theirs.ID == theirs.Runtime+":"+theirs.NativeID

	switch {
	case isSenders && (isImported || otherID == theirs.ID): // The sender has lost its store, or restored it.
		w.session, w.id = other, otherID
	case isGlobal && (other == 0 || isSenders):
		w.create(theirs.ID)
	case isGlobal && w.isFromAddedHome(other):
		w.session, w.id = other, theirs.ID
		w.exec(`UPDATE sessions SET id = ? WHERE key = ?`, w.id, other)
		if otherID != w.id {
			w.moveReferences(otherID, w.id)
		}
	default:
		w.id = theirs.ID + "@" + w.peer.name
		if w.hasNews() {
			w.create(w.id)
		}
	}
	w.exec(`UPDATE sessions SET machine = ?, far_id = ? WHERE key = ?`, w.peer.name, theirs.ID, w.session)
	w.exec(`DELETE FROM far_sessions WHERE far_id = ? AND machine IN (SELECT value FROM json_each(?))`,
		theirs.ID, w.peer.names)
}

func (w *excerptWriter) isFromAddedHome(session int64) bool {
	found, err := onlyFromHomes(w.ctx, w.tx, w.intake.AddedHomes, `s.key = ? AND s.runtime = ?`,
		session, w.Session.Runtime)
	w.fail(err)
	return len(found) > 0
}

func (w *excerptWriter) create(id string) {
	theirs := w.Session
	for w.session == 0 && w.err == nil {
		w.id = id
		w.scan([]any{&w.session}, `INSERT INTO sessions
			(id, runtime, native_id, title, cwd, started_at, updated_at, starred, scripted, archived)
			VALUES (?, ?, '', '', '', ?, 0, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING key`,
			id, theirs.Runtime, theirs.StartedAt, theirs.Starred, theirs.Scripted, theirs.Archived)
		id += "+" // A machine that had this name before may have left such a session.
	}
}

// isApart reports whether the session's id here is not the sender's.
func (w *excerptWriter) isApart() bool { return strings.Contains(w.id, "@") }

// hasNews reports whether the excerpt has a run or a step that no other session has had.
func (w *excerptWriter) hasNews() bool {
	for i := range w.Runs {
		if !w.isRunOfAnother(&w.Runs[i]) {
			return true
		}
	}
	for _, source := range w.Sources {
		var keys []transcript.Key
		for _, u := range source.Usage {
			keys = append(keys, u.Key)
		}
		for _, block := range source.Blocks {
			for _, m := range block.Messages {
				if block.Origin == nil {
					keys = append(keys, m.Key)
				}
			}
		}
		var isNew bool
		w.scan([]any{&isNew}, `SELECT 1 FROM json_each(?) WHERE value != 0 AND NOT EXISTS (
			SELECT 1 FROM steps JOIN sources o ON o.key = source WHERE steps.key = value AND name != ?) LIMIT 1`,
			asJSON(keys), nameApart(source.Name, w.id))
		if isNew {
			return true
		}
	}
	return false
}

// describe keeps the name, the star and the archiving that the user has chosen here.
func (w *excerptWriter) describe() {
	theirs := w.Session
	var isTaken bool
	w.scan([]any{&isTaken}, `SELECT 1 FROM sessions s WHERE runtime = ? AND native_id = ? AND `+ownsNativeID+`
		AND machine NOT IN (SELECT value FROM json_each(?))`, theirs.Runtime, theirs.NativeID, w.peer.names)
	if !isTaken || w.isApart() || len(theirs.NativeID) < shortestGlobalID {
		w.exec(`UPDATE sessions SET native_id = ? WHERE key = ?`, theirs.NativeID, w.session)
	}
	w.exec(`UPDATE sessions SET title = iif(?3 OR title = '', ?2, title), titled = titled OR ?3,
		name = iif(name = '', ?4, name), root = ?5, cwd = ?6, account = ?7, far_resumable = ?8,
		started_at = min(started_at, ?9), updated_at = max(updated_at, ?10), read_at = max(read_at, ?11),
		scripted = scripted AND ?12 WHERE key = ?1`,
		w.session, theirs.Title, theirs.Titled, theirs.Name, theirs.Root, theirs.Dir, theirs.Account,
		theirs.Resumable, theirs.StartedAt, theirs.UpdatedAt, theirs.ReadAt, theirs.Scripted)
	if theirs.Restricted {
		w.exec(`INSERT OR IGNORE INTO restricted_sessions VALUES (?)`, w.id)
	}
}

// link leads only to another session of the sender's.
func (w *excerptWriter) link() {
	theirs := w.Session
	kind := LinkKind(theirs.LinkKind)
	if kind != Fork && kind != Handoff {
		return
	}
	if parent, parentID := w.peer.find(w.script, theirs.Parent); parent != 0 && parent != w.session {
		w.exec(`INSERT OR IGNORE INTO links SELECT ?1, ?2, ?3, ?4
			WHERE NOT EXISTS (SELECT 1 FROM links WHERE child = ?2 AND parent = ?1)`,
			w.id, parentID, kind, theirs.LinkUntil)
	}
}

// redactExcerpt takes out the secrets that this machine knows, and the sender may not.
func redactExcerpt(excerpt *transfer.Excerpt, r *redact.Redactor) {
	// A title may end in the middle of a secret, so it is cut from its redacted prompt again.
	title := excerpt.Session.Title
	retitle := func(prompt string) {
		if titleOf(prompt) == excerpt.Session.Title {
			title = r.String(prompt)
		}
	}
	excerpt.Session.Name = titleOf(r.String(excerpt.Session.Name))
	for i := range excerpt.Runs {
		run := &excerpt.Runs[i]
		run.Label = r.String(run.Label)
		run.Model = r.String(run.Model)
		run.Effort = r.String(run.Effort)
		run.Result = r.JSON(run.Result)
		for j := range run.Usage {
			run.Usage[j].Model = r.String(run.Usage[j].Model)
		}
		for j := range run.Messages {
			m := &run.Messages[j]
			if m.Role == runtimes.RoleUser {
				retitle(string(m.Text))
			}
			m.Text = []byte(r.String(string(m.Text)))
			m.Detail = r.JSON(m.Detail)
		}
	}
	for _, source := range excerpt.Sources {
		for _, block := range source.Blocks {
			for i, m := range block.Messages {
				if m.Kind == transcript.Prompt {
					retitle(m.Text)
				}
				block.Messages[i].Redact(r)
			}
		}
	}
	excerpt.Session.Title = titleOf(r.String(title))
}
