package store

import "database/sql"

// The values of sessions.first_prompt_at that are no time.
const (
	unknownPrompt   = 1 << 62
	inheritedPrompt = 1 << 61
)

// describe brings a session's folder, title and times up to date.
func (w *sourceWriter) describe(p *piece, session int64, replaced bool) {
	var started int64
	var firstPrompt sql.NullInt64
	var ran bool
	w.each([]any{&started, &firstPrompt, &ran}, nil, `SELECT started_at, first_prompt_at,
		EXISTS (SELECT 1 FROM runs WHERE session = ?1) FROM sessions WHERE key = ?1`, session)
	own := p.Subagent == "" && !p.job.isCopy
	hasStart := own && (replaced || p.Restart && len(p.marks) > 0 && p.marks[0].at <= started)
	w.exec(`UPDATE sessions SET cwd = iif(cwd = '' OR ?2 AND ?3 != '', ?3, cwd),
		title = iif(?4 != '' AND (?5 OR NOT titled), ?4, title), titled = titled OR ?4 != '' WHERE key = ?1`,
		session, hasStart && !ran, p.Dir, titleOf(p.Title), own)

	isFirst := !firstPrompt.Valid || p.prompt.at < firstPrompt.Int64 || hasStart && p.prompt.at == firstPrompt.Int64
	if firstPrompt.Int64 == unknownPrompt && !hasStart {
		isFirst = false
		if own { // The title stays, since the source has lost the prompt that it came from.
			w.exec(`UPDATE sessions SET first_prompt_at = started_at WHERE key = ?`, session)
		}
	}
	if isFirst && p.prompt.title != "" {
		w.exec(`UPDATE sessions SET first_prompt_at = ?2,
			title = iif(title = '' OR NOT titled AND id = runtime || ':' || native_id, ?3, title) WHERE key = ?1`,
			session, p.prompt.at, p.prompt.title)
	} else if replaced && !p.More && !ran { // What the old parser took for a prompt was none.
		w.exec(`UPDATE sessions SET first_prompt_at = NULL, title = iif(titled, title, '') WHERE key = ?1 AND first_prompt_at = ?2
			AND NOT EXISTS (SELECT 1 FROM sources WHERE session = ?1 AND outdated AND key != ?3)`,
			session, int64(unknownPrompt), p.job.key)
	}
	w.exec(`UPDATE sessions SET (started_at, updated_at) = (
		SELECT coalesce(min(oldest), sessions.started_at), coalesce(max(newest), sessions.started_at) FROM (
			SELECT oldest, newest FROM blocks WHERE session = ?1 AND origin IS NULL
			UNION ALL SELECT started_at, ended_at FROM runs WHERE session = ?1
		)) WHERE key = ?1`, session)
}
