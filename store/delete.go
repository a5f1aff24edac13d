package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store/internal/grams"
)

// sessionSettings start the names of the settings that end in a session's id.
var sessionSettings = []string{
	"window.draft.", "window.images.", "window.sending.",
	"window.branch.", "window.draft.branch.", "window.images.branch.", "window.sending.branch.",
	"window.changes.", "window.comments.", "window.viewed.", "window.commit.",
}

// tablesBySessionID have rows for sessions that may not have run yet, and so no foreign key.
var tablesBySessionID = []string{"picks", "queued", "comparison_entries"}

// Delete removes sessions for good. What they took up in the file is overwritten,
// and no import brings them back. Their settings and the chat files in the data folder
// go too. The agents' own transcripts stay, and so does what forks inherited. If one of
// them is running it fails with [runtimes.ErrBusy], and removes none.
func (s *Store) Delete(ctx context.Context, sessionIDs ...string) error {
	return s.remove(ctx, sessionIDs, func(w *script, session int64) {
		w.exec(`INSERT OR IGNORE INTO deleted SELECT runtime, native_id FROM sessions s
			WHERE key = ? AND native_id != '' AND (`+awaitsFork+`) IS NOT true AND `+ownsNativeID, session)
		w.exec(`INSERT OR REPLACE INTO far_sessions
			SELECT far_id, machine, 1 FROM sessions WHERE key = ? AND machine != ''`, session)
		w.exec(`DELETE FROM restricted_sessions WHERE id = (SELECT id FROM sessions WHERE key = ?)`, session)
	})
}

// Forget is Delete, except that an import may bring back what the agents still have.
func (s *Store) Forget(ctx context.Context, sessionIDs ...string) error {
	return s.remove(ctx, sessionIDs, func(w *script, session int64) {
		w.exec(`UPDATE sources SET size = -1 WHERE session = ?`, session)
	})
}

func (s *Store) remove(ctx context.Context, sessionIDs []string, first func(w *script, session int64)) error {
	unlock, err := s.lockHistory(ctx, nil)
	if err != nil {
		return err
	}
	defer unlock()
	var files []string
	if err := s.write(ctx, "delete sessions", func(tx *sql.Tx) error {
		w := newScript(ctx, tx)
		w.keepInheritance(sessionIDs)
		var segments []int
		for _, id := range sessionIDs {
			var session int64
			var segment int
			var busy bool
			var runtime, nativeID string
			w.scan([]any{&session, &busy}, `SELECT key,
				EXISTS (SELECT 1 FROM runs WHERE session = s.key AND status = 'running')
				FROM sessions s WHERE id = ?`, id)
			if busy {
				return fmt.Errorf("%s: %w", id, runtimes.ErrBusy)
			}
			w.exec(`UPDATE sources SET unreadable = 0, outdated = 0, understood = 1,
				restricted = restricted OR ? IN restricted_sessions
				WHERE session = ?`, id, session)
			first(w, session)
			w.forgetTransfer(session)
			w.keepTotals(id)
			// The filter could still tell whether a guessed text was there.
			w.each([]any{&segment}, func() { segments = append(segments, segment) },
				`SELECT DISTINCT slot / ? FROM blocks WHERE session = ? AND slot NOT NULL`, grams.Slots, session)
			for _, table := range []string{"cursors", "requests", "copies", "undone"} {
				w.exec(`DELETE FROM `+table+` WHERE source IN (SELECT key FROM sources WHERE session = ?)`, session)
			}
			w.exec(`DELETE FROM links WHERE child = ?1 OR parent = ?1`, id)
			w.dropComparisonOfLast(id)
			for _, table := range tablesBySessionID {
				w.exec(`DELETE FROM `+table+` WHERE session_id = ?`, id)
			}
			for _, prefix := range sessionSettings {
				w.exec(`DELETE FROM settings WHERE name = ?`, prefix+id)
			}
			w.each([]any{&runtime, &nativeID}, func() { files = append(files, s.chatFiles(runtime, nativeID)...) },
				`DELETE FROM sessions WHERE key = ? RETURNING runtime, iif(machine = '', native_id, '')`, session)
		}
		dropSegments(w, segments)
		return w.err
	}); err != nil {
		return err
	}
	_ = s.shrink(ctx) // On a full disk the pages stay in the file, blank and free.
	// The log has the pages as they were.
	_, err = s.db.ExecContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`)
	err = errors.Join(err, s.dropSafetyCopies())
	for _, path := range files {
		err = errors.Join(err, os.RemoveAll(path))
	}
	return err
}

// shrink gives the free pages back to the system. The first time, that takes a rewrite of the file.
func (s *Store) shrink(ctx context.Context) error {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close() //nolint:errcheck // It goes back to the pool.
	var incremental bool
	if _, err := scan(ctx, conn, []any{&incremental}, `SELECT auto_vacuum = 2 FROM pragma_auto_vacuum`); err != nil {
		return err
	}
	if incremental { // It frees a page for each row.
		return each(ctx, conn, nil, func() bool { return true }, `PRAGMA incremental_vacuum`)
	}
	defer conn.ExecContext(context.WithoutCancel(ctx), `PRAGMA temp_store = memory`) //nolint:errcheck // It can't fail.
	// In memory, the copy would be as large as the database. Its file has no name.
	_, err = conn.ExecContext(ctx, `PRAGMA auto_vacuum = incremental; PRAGMA temp_store = file; VACUUM`)
	return err
}

// Reconsider makes the next import look again at what it passed over. Call it when
// [Sources.Excluded] has lost a folder.
func (s *Store) Reconsider(ctx context.Context) error {
	return s.change(ctx, "change the excluded folders", func(w *script) {
		w.exec(`UPDATE sources SET size = -1 WHERE problem = ?`, excludedMark)
		w.exec(`DELETE FROM copies WHERE problem = ?`, excludedMark)
		w.exec(`UPDATE machine_histories SET digests = '[]'`)
	})
}
