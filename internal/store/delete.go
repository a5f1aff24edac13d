package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"

	"github.com/paddock-app/paddock/internal/store/internal/grams"
	"github.com/paddock-app/paddock/runtimes"
)

// Delete removes sessions for good. What they took up in the file is overwritten,
// and no import brings them back. The chat files in the data folder go too,
// but the agents' own transcripts stay. If one of them
// is running it fails with [runtimes.ErrBusy], and removes none.
func (s *Store) Delete(ctx context.Context, sessionIDs ...string) error {
	return s.remove(ctx, sessionIDs, func(w *script, session int64) {
		w.exec(`INSERT OR IGNORE INTO deleted SELECT runtime, native_id FROM sessions s WHERE key = ? AND native_id != '' AND (`+awaitsFork+`) IS NOT true`, session)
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
	if err := s.write(ctx, func(tx *sql.Tx) error {
		w := newScript(ctx, tx)
		var segments []int
		for _, id := range sessionIDs {
			var session int64
			var segment int
			var busy bool
			var runtime, nativeID string
			w.each([]any{&session, &busy}, nil, `SELECT key, EXISTS (SELECT 1 FROM runs WHERE session = s.key AND status = 'running') FROM sessions s WHERE id = ?`, id)
			if busy {
				return fmt.Errorf("%s: %w", id, runtimes.ErrBusy)
			}
			first(w, session)
			// The filter could still tell whether a guessed text was there.
			w.each([]any{&segment}, func() { segments = append(segments, segment) }, `SELECT DISTINCT slot / ? FROM blocks WHERE session = ? AND slot NOT NULL`, grams.Slots, session)
			w.exec(`DELETE FROM cursors WHERE source IN (SELECT key FROM sources WHERE session = ?)`, session)
			w.exec(`DELETE FROM requests WHERE source IN (SELECT key FROM sources WHERE session = ?)`, session)
			w.exec(`UPDATE sources SET unreadable = 0 WHERE session = ?`, session)
			w.exec(`DELETE FROM links WHERE child = ?1 OR parent = ?1`, id)
			w.exec(`DELETE FROM settings WHERE name = ?`, lastDirOfSession+id)
			w.each([]any{&runtime, &nativeID}, func() { files = append(files, s.chatFiles(runtime, nativeID)...) },
				`DELETE FROM sessions WHERE key = ? RETURNING runtime, native_id`, session)
		}
		dropSegments(w, segments)
		return w.err
	}); err != nil {
		return err
	}
	// The log has the pages as they were.
	_, err = s.db.ExecContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`)
	for _, path := range files {
		err = errors.Join(err, os.RemoveAll(path))
	}
	return err
}

// Reconsider makes the next import look again at what it passed over. Call it when
// [Sources.Excluded] has lost a folder.
func (s *Store) Reconsider(ctx context.Context) error {
	return s.exec(ctx, `UPDATE sources SET size = -1 WHERE problem = ?`, excludedMark)
}
