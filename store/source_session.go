package store

import (
	"cmp"
	"strings"

	"github.com/paddock-app/paddock/internal/folders"
)

// sessionFor returns 0 as long as there is nothing to make a session of. A source stays
// with its session, since a damaged file no longer says whose it is. Only a new parser can move it.
func (w *sourceWriter) sessionFor(p *piece) (session int64, deleted bool) {
	if !w.hasFarSessions {
		return w.findSession(p)
	}
	isOwn := !folders.Within(p.job.Path, w.addedHomes)
	if !isOwn && w.comesFromItsMachine(p) {
		return 0, true
	}
	session, deleted = w.findSession(p)
	if isOwn && !p.job.IsCopy {
		w.moveHere(session)
	}
	return session, deleted
}

// comesFromItsMachine holds for a transcript in an added home that is here already, in a
// session of that home's machine which is kept apart.
func (w *sourceWriter) comesFromItsMachine(p *piece) bool {
	j := p.job
	if p.Restart && len(p.Steps) > 0 {
		w.scan([]any{&j.isReceived}, `SELECT 1 FROM steps JOIN sources o ON o.key = source
			WHERE steps.key = ? AND instr(name, ?) = 1`, p.Steps[0].Key, nameApart(j.PlainName(), ""))
	}
	return j.isReceived
}

// moveHere is for a session whose transcript is in the user's own home, as after a copy.
// If it came from another machine first, it is this machine's from now on.
func (w *sourceWriter) moveHere(session int64) {
	w.forgetTransfer(session)
	w.exec(`UPDATE sessions SET machine = '', far_id = '', root = '', cwd = '', account = ''
		WHERE key = ? AND machine != ''`, session)
}

func (w *sourceWriter) findSession(p *piece) (session int64, deleted bool) {
	var before int64
	nativeID := cmp.Or(p.NativeID, p.job.Name)
	const isSame = `runtime IN (SELECT value FROM json_each(?1)) AND native_id = ?2`
	w.scan([]any{&before, &session, &deleted}, `SELECT coalesce(session, 0),
		coalesce((SELECT min(key) FROM sessions s WHERE `+isSame+` AND `+ownsNativeID+`), 0),
		EXISTS (SELECT 1 FROM deleted WHERE `+isSame+`) FROM sources WHERE key = ?3`,
		asJSON(w.runtimesOf(nativeID)), nativeID, p.job.Key)
	mayMove := p.job.Outdated && p.Restart && p.NativeID != "" && (p.job.replaces() || p.Subagent != "")
	if before != 0 && (!mayMove || deleted) {
		return before, false
	}
	if session == 0 && !deleted && !w.isMereCopy(p) {
		session = w.newSession(p)
	}
	if before != 0 && session != 0 && session != before {
		w.moveSource(p.job.Key, before, session)
	}
	return cmp.Or(session, before), deleted
}

// isMereCopy holds for a source in an added home whose name does not tell whether it is a copy,
// if it has no step of its own or is that of a deleted session. So a copied folder shows once.
func (w *sourceWriter) isMereCopy(p *piece) (isCopy bool) {
	j := p.job
	if j.HomeSuffix == "" {
		return false
	}
	keys := stepKeys(p.Steps, p.Usage)
	w.scan([]any{&isCopy}, `SELECT count(*) = ?1 OR total(name = ?2 AND session IS NULL) > 0
			AND EXISTS (SELECT 1 FROM deleted WHERE runtime = ?3 AND native_id = ?4)
		FROM steps JOIN sources o ON o.key = source
		WHERE steps.key IN (SELECT value FROM json_each(?5)) AND source != ?6`,
		len(keys), j.PlainName(), w.runtime, strings.TrimSuffix(p.NativeID, j.HomeSuffix), asJSON(keys), j.Key)
	return isCopy
}

// runtimesOf returns those that a session of this source may have. A runtime that can run any
// program, and so has no transcripts of its own, may have run this source's agent.
func (w *sourceWriter) runtimesOf(nativeID string) []string {
	const shortestUnique = 8
	if len(nativeID) < shortestUnique {
		return []string{w.runtime}
	}
	if w.runtimes == nil {
		var runtime string
		w.runtimes = []string{w.runtime}
		w.each([]any{&runtime}, func() { w.runtimes = append(w.runtimes, runtime) }, `SELECT runtime FROM (
				SELECT runtime FROM runs CROSS JOIN sessions s ON s.key = session UNION SELECT runtime FROM deleted
			) r WHERE NOT EXISTS (SELECT 1 FROM sources WHERE runtime = r.runtime)`)
	}
	return w.runtimes
}

func (w *sourceWriter) newSession(p *piece) (session int64) {
	var newest int64
	switch {
	case len(p.Steps) > 0:
		newest = p.Steps[len(p.Steps)-1].At
	case len(p.Usage) > 0:
		newest = p.Usage[0].At
	default:
		return 0
	}
	if newest >= w.unnamedSince {
		p.job.postponed = true
		return 0
	}
	w.scan([]any{&session}, `INSERT INTO sessions (id, runtime, native_id, title, cwd, started_at, updated_at)
		VALUES (?1 || ':' || ?2, ?1, ?2, '', '', ?3, 0) ON CONFLICT (id) DO UPDATE SET id = id RETURNING key`,
		w.runtime, cmp.Or(p.NativeID, p.job.Name), newest)
	return session
}

// moveSource folds the old session into the new one if nothing else is left of it.
func (w *sourceWriter) moveSource(source, from, to int64) {
	w.exec(`UPDATE blocks SET session = ? WHERE session = ? AND source = ?`, to, from, source)
	w.exec(`UPDATE sources SET session = ? WHERE key = ?`, to, source)
	var id, name string
	var starred bool
	w.scan([]any{&id, &name, &starred}, `DELETE FROM sessions WHERE key = ?1
		AND NOT EXISTS (SELECT 1 FROM sources WHERE session = ?1) AND NOT EXISTS (SELECT 1 FROM runs WHERE session = ?1)
		RETURNING id, name, starred`, from)
	w.exec(`UPDATE sessions SET name = iif(name = '', ?, name), starred = starred OR ? WHERE key = ?`,
		name, starred, to)
	w.exec(`DELETE FROM links WHERE child = ?`, id)
	w.exec(`UPDATE links SET parent = (SELECT id FROM sessions WHERE key = ?) WHERE parent = ?`, to, id)
	w.exec(`DELETE FROM links WHERE child = parent AND ? != ''`, id)
}
