package store

// previewSize stands in the column "size" of a source of which only a preview is stored.
const previewSize = -2

// writePreview stores a piece as if no other source had its steps. It claims none of them.
func (w *sourceWriter) writePreview(p *piece) {
	if p.Err != nil || p.Excluded || p.Subagent != "" {
		return
	}
	j := p.job
	if j.Key == 0 {
		j.Key = w.sourceKey(w.runtime, j.Name)
	}
	session, deleted := w.sessionFor(p)
	// Paddock's own record of a session that it ran shows already.
	if session == 0 || deleted || len(w.runsOf(session)) > 0 {
		return
	}
	w.appendBlocks(blockOwner{session: session, source: j.Key}, p.Blocks)
	w.describe(p, session, false)
	w.exec(`UPDATE sources SET session = ?, path = ?, size = ?, resumable = ?, understood = 1 WHERE key = ?`,
		session, j.Path, previewSize, j.Resumable, j.Key)
	w.noteAccount(&j.Job)
}

// dropPreview makes way for a source's real first piece, in the same transaction.
func (w *sourceWriter) dropPreview(source int64) {
	var session int64
	w.scan([]any{&session}, `UPDATE sources SET size = -1 WHERE key = ? AND size = ? RETURNING coalesce(session, 0)`,
		source, previewSize)
	if session == 0 {
		return
	}
	w.exec(`DELETE FROM blocks WHERE session = ? AND source = ?`, session, source)
	w.exec(`UPDATE sessions SET title = '', titled = 0, first_prompt_at = NULL, started_at = updated_at
		WHERE key = ?1 AND NOT EXISTS (SELECT 1 FROM runs WHERE session = ?1)`, session)
}
