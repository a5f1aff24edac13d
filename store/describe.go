package store

import (
	"cmp"
	"database/sql"

	"github.com/paddock-app/paddock/internal/handoff"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// The values of sessions.first_prompt_at that are no time.
const (
	unknownPrompt   = 1 << 62
	inheritedPrompt = 1 << 61
)

// A prompt is what a session's title and start can be taken from.
type prompt struct {
	title string
	at    int64
}

// promptOf is empty for all but the user's prompts.
func promptOf(m transcript.Message) prompt {
	if m.Kind != transcript.Prompt || m.Subagent != "" {
		return prompt{}
	}
	return prompt{title: titleOf(cmp.Or(handoff.Instruction(m.Text), m.Text)), at: m.At}
}

// describe brings a session's folder, title and times up to date.
func (w *sourceWriter) describe(p *piece, session int64, replaced bool) {
	var started int64
	var firstPrompt sql.NullInt64
	var ran bool
	w.scan([]any{&started, &firstPrompt, &ran}, `SELECT started_at, first_prompt_at,
		EXISTS (SELECT 1 FROM runs WHERE session = ?1) FROM sessions WHERE key = ?1`, session)
	own := p.Subagent == "" && !p.job.IsCopy
	hasStart := own && (replaced || p.Restart && len(p.Steps) > 0 && p.Steps[0].At <= started)
	if p.Dir != "" { // A root that is known stays, since the folder may be a worktree that has been removed.
		w.exec(`UPDATE sessions SET cwd = ?2, root = ?3 WHERE key = ?1 AND cwd != ?2 AND (cwd = '' OR ?4)`,
			session, p.Dir, p.Root, hasStart && !ran)
	}
	if title := titleOf(p.Title); title != "" {
		w.exec(`UPDATE sessions SET title = iif(?3 OR NOT titled, ?2, title), titled = 1 WHERE key = ?1`,
			session, title, own)
	}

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
		w.exec(`UPDATE sessions SET first_prompt_at = NULL, title = iif(titled, title, '')
			WHERE key = ?1 AND first_prompt_at = ?2
			AND NOT EXISTS (SELECT 1 FROM sources WHERE session = ?1 AND outdated AND key != ?3)`,
			session, int64(unknownPrompt), p.job.Key)
	}
	w.exec(`UPDATE sessions SET (started_at, updated_at) = (
		SELECT coalesce(min(oldest), sessions.started_at), coalesce(max(newest), sessions.started_at) FROM (
			SELECT oldest, newest FROM blocks WHERE session = ?1 AND origin IS NULL
			UNION ALL SELECT started_at, ended_at FROM runs WHERE session = ?1
		)) WHERE key = ?1`, session)
}
