package store

import (
	"cmp"
	"slices"

	"github.com/paddock-app/paddock/internal/store/internal/pack"
	"github.com/paddock-app/paddock/internal/transcript"
)

// A sourceWriter writes pieces. Each goes in with its cursor, so that after a
// crash nothing is missed and nothing is read twice.
type sourceWriter struct {
	*script
	runtime string
	// unnamedSince is the start of the oldest run whose agent has yet to tell its id.
	// A new transcript that is younger may be that run's.
	unnamedSince int64
}

func newSourceWriter(s *script, runtime string) *sourceWriter {
	w := &sourceWriter{script: s, runtime: runtime}
	// Keys fall all over the table of steps, which must not be pushed out by the blocks.
	w.exec(`PRAGMA cache_size = -16000`)
	w.each([]any{&w.unnamedSince}, nil, `SELECT coalesce(min(r.started_at), 1 << 62) FROM runs r CROSS JOIN sessions s ON s.key = r.session
		WHERE status = 'running' AND runtime = ? AND (native_id = '' OR `+awaitsFork+`)`, runtime)
	return w
}

// excludedMark stands in the column "problem" of a source that was passed over.
const excludedMark = "excluded"

func (w *sourceWriter) write(p *piece) {
	j := p.job
	if j.postponed {
		return
	} else if j.key == 0 {
		_, j.key = w.exec(`INSERT INTO sources (runtime, name) VALUES (?, ?)`, w.runtime, j.Name)
	}
	if p.err != nil { // Its stamp stays, so the next import tries again.
		w.exec(`UPDATE sources SET path = ?, problem = ? WHERE key = ?`, j.Path, p.err.Error(), j.key)
		return
	}
	stamp, problem := j.Stamp, excludedMark
	if !p.excluded {
		if w.keep(p); j.postponed {
			return
		}
		if problem = ""; p.More {
			stamp.Size = -1
		}
	}
	w.exec(`UPDATE sources SET path = ?, size = ?, modified = ?, title = ?, resumable = ?, problem = ? WHERE key = ?`,
		j.Path, stamp.Size, stamp.Modified, checksum(j.Title), j.Resumable, problem, j.key)
}

func (w *sourceWriter) keep(p *piece) {
	source := p.job.key
	session, deleted := w.sessionFor(p)
	if deleted || p.job.postponed {
		return
	}
	if p.Restart {
		w.exec(`DELETE FROM blocks WHERE session = (SELECT session FROM sources WHERE key = ?1) AND source = ?1`, source)
		w.exec(`DELETE FROM requests WHERE source = ?`, source)
	}
	w.exec(`INSERT OR REPLACE INTO cursors VALUES (?, ?)`, source, p.Cursor)
	w.exec(`UPDATE sources SET session = coalesce(nullif(?, 0), session), unreadable = iif(?, 0, unreadable) + ? WHERE key = ?`, session, p.Restart, p.Unreadable, source)
	if session == 0 {
		return
	}
	inherited := w.claim(p, session)
	var withheld bool
	if w.each([]any{&withheld}, nil, `SELECT 1 FROM sessions JOIN withheld USING (id) WHERE key = ?`, session); withheld || p.Subagent != "" {
		p.Title = ""
	}
	w.leaveOut(p, inherited, w.runsOf(session), withheld)
	w.appendBlocks(session, source, p.blocks)
	w.describe(p, session)

	if own := slices.DeleteFunc(p.Usage, func(u transcript.Usage) bool { return inherited[u.Key] != 0 }); len(own) > 0 {
		var earlier []byte
		w.each([]any{&earlier}, nil, `SELECT data FROM requests WHERE source = ?`, source)
		w.exec(`INSERT OR REPLACE INTO requests VALUES (?, ?)`, source, pack.Requests(append(pack.AppendRequests(nil, earlier), own...)))
	}
}

// sessionFor returns 0 as long as there is nothing to make a session of.
func (w *sourceWriter) sessionFor(p *piece) (session int64, deleted bool) {
	nativeID := cmp.Or(p.NativeID, p.job.Name)
	w.each([]any{&session, &deleted}, nil, `SELECT coalesce((SELECT min(key) FROM sessions WHERE runtime = ?1 AND native_id = ?2), 0),
		EXISTS (SELECT 1 FROM deleted WHERE runtime = ?1 AND native_id = ?2)`, w.runtime, nativeID)
	if session != 0 || deleted || len(p.marks)+len(p.Usage) == 0 {
		return session, deleted
	}
	var newest int64
	if len(p.marks) > 0 {
		newest = p.marks[len(p.marks)-1].at
	} else {
		newest = p.Usage[0].At
	}
	if p.job.postponed = newest >= w.unnamedSince; !p.job.postponed {
		w.each([]any{&session}, nil, `INSERT INTO sessions (id, runtime, native_id, title, cwd, started_at, updated_at) VALUES (?1 || ':' || ?2, ?1, ?2, '', '', ?3, 0)
			ON CONFLICT (id) DO UPDATE SET id = id RETURNING key`, w.runtime, nativeID, newest)
	}
	return session, false
}

// claim gives the source the steps that nobody has, and returns who has the others.
func (w *sourceWriter) claim(p *piece, session int64) (inherited map[transcript.Key]int64) {
	keys := make([]transcript.Key, 0, len(p.marks)+len(p.Usage))
	for _, m := range p.marks {
		keys = append(keys, m.key)
	}
	for _, u := range p.Usage {
		keys = append(keys, u.Key)
	}
	slices.Sort(keys)
	keys = slices.DeleteFunc(slices.Compact(keys), func(key transcript.Key) bool { return key == 0 })
	list := asJSON(keys)
	if added, _ := w.exec(`INSERT OR IGNORE INTO steps SELECT value, ? FROM json_each(?)`, p.job.key, list); int(added) < len(keys) {
		var key transcript.Key
		var owner int64
		inherited = map[transcript.Key]int64{}
		w.each([]any{&key, &owner}, func() { inherited[key] = owner },
			`SELECT key, source FROM steps WHERE key IN (SELECT value FROM json_each(?)) AND source != ?`, list, p.job.key)
	}
	if p.Subagent == "" {
		w.linkFork(p, session, inherited)
	}
	return inherited
}

// linkFork takes the agent's word for what a session was copied from, else the
// owner of the last step that it inherits.
func (w *sourceWriter) linkFork(p *piece, session int64, inherited map[transcript.Key]int64) {
	var owner int64
	for _, m := range p.marks {
		owner = cmp.Or(inherited[m.key], owner)
	}
	if owner != 0 || p.ForkOf != "" {
		w.exec(`INSERT OR IGNORE INTO links SELECT child.id, parent.id, ?1 FROM sessions child, sessions parent WHERE child.key = ?2 AND parent.key != ?2
			AND parent.key = coalesce((SELECT min(key) FROM sessions WHERE runtime = ?3 AND native_id = ?4 AND ?4 != ''), (SELECT session FROM sources WHERE key = ?5))`,
			Fork, session, w.runtime, p.ForkOf, owner)
	}
}

// A span is the time that a run took.
type span struct{ from, to int64 }

func (s span) has(at int64) bool { return s.from <= at && at <= s.to }

// endOfRun has no bound while the run goes on.
const endOfRun = `iif(status = 'running', 1 << 62, ended_at)`

func (w *sourceWriter) runsOf(session int64) (spans []span) {
	var s span
	w.each([]any{&s.from, &s.to}, func() { spans = append(spans, s) }, `SELECT started_at, `+endOfRun+` FROM runs WHERE session = ?`, session)
	return spans
}

// leaveOut takes out the messages that another source has, and those that Paddock
// recorded itself. Its record has more, such as images and denials, but no subagents.
func (w *sourceWriter) leaveOut(p *piece, inherited map[transcript.Key]int64, runs []span, subagentsToo bool) {
	if len(inherited)+len(runs) == 0 {
		return
	}
	var kept []transcript.Message
	marks := p.marks
	for _, block := range p.blocks {
		messages, err := pack.Unpack(block.Data)
		w.fail(err)
		for i, m := range messages {
			recorded := (m.Subagent == "" || subagentsToo) && slices.ContainsFunc(runs, func(run span) bool { return run.has(m.At) })
			if inherited[marks[i].key] == 0 && !recorded {
				kept = append(kept, m)
			}
		}
		marks = marks[len(messages):]
	}
	p.fill(kept)
}

func (w *sourceWriter) describe(p *piece, session int64) {
	// A title that came from the prompt of a version that is gone goes with it.
	retitle := p.Restart && p.Subagent == ""
	w.exec(`UPDATE sessions SET cwd = iif(cwd = '' OR ?5 AND ?4 != '' AND NOT ran, ?4, cwd),
		title = coalesce(nullif(?2, ''), iif(title = '' OR ?5 AND NOT ran, ?3, title))
		FROM (SELECT EXISTS (SELECT 1 FROM runs WHERE session = ?1) AS ran) WHERE key = ?1`, session, titleOf(p.Title), p.prompt, p.Dir, retitle)
	w.exec(`UPDATE sessions SET (started_at, updated_at) = (
		SELECT coalesce(min(oldest), sessions.started_at), coalesce(max(newest), sessions.started_at) FROM (
			SELECT oldest, newest FROM blocks WHERE session = ?1 UNION ALL SELECT started_at, ended_at FROM runs WHERE session = ?1
		)) WHERE key = ?1`, session)
}

// appendBlocks fills up the source's last block first: a transcript that is being
// followed grows by a line at a time.
func (w *sourceWriter) appendBlocks(session, source int64, blocks []pack.Block) {
	if len(blocks) == 0 {
		return
	}
	var last int64
	var first, count, size int
	w.each([]any{&last, &first, &count, &size}, nil, `SELECT key, first, count, size FROM blocks WHERE session = ? AND source = ? ORDER BY first DESC LIMIT 1`, session, source)
	if last != 0 && size+blocks[0].Size < pack.BlockSize/2 {
		var data []byte
		w.each([]any{&data}, nil, `SELECT data FROM block_data WHERE block = ?`, last)
		older, olderErr := pack.Unpack(data)
		newer, newerErr := pack.Unpack(blocks[0].Data)
		w.fail(cmp.Or(olderErr, newerErr))
		w.exec(`DELETE FROM blocks WHERE key = ?`, last)
		blocks, count = append(pack.Blocks(append(older, newer...)), blocks[1:]...), 0
	}
	w.insertBlocks(session, source, first+count, blocks)
}

func (s *script) insertBlocks(session, source int64, first int, blocks []pack.Block) {
	for _, b := range blocks {
		_, key := s.exec(`INSERT INTO blocks VALUES (NULL, ?, nullif(?, 0), ?, ?, ?, ?, ?, ?, NULL)`, session, source, first, b.Count, b.Size, b.Kinds, b.Oldest, b.Newest)
		s.exec(`INSERT INTO block_data VALUES (?, ?)`, key, b.Data)
		first += b.Count
	}
}
