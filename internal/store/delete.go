package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"

	"github.com/paddock-app/paddock/internal/store/internal/grams"
	"github.com/paddock-app/paddock/internal/store/internal/pack"
	"github.com/paddock-app/paddock/internal/transcript"
	"github.com/paddock-app/paddock/runtimes"
)

// sessionSettings start the names of the settings that end in a session's id.
var sessionSettings = []string{
	lastDirOfSession, "agent.", "queue.", "window.settings.", "window.draft.", "window.images.", "window.sending.",
}

// Delete removes sessions for good. What they took up in the file is overwritten,
// and no import brings them back. Their settings and the chat files in the data folder
// go too. The agents' own transcripts stay, and so does what forks inherited. If one of
// them is running it fails with [runtimes.ErrBusy], and removes none.
func (s *Store) Delete(ctx context.Context, sessionIDs ...string) error {
	return s.remove(ctx, sessionIDs, func(w *script, session int64) {
		w.exec(`INSERT OR IGNORE INTO deleted SELECT runtime, native_id FROM sessions s
			WHERE key = ? AND native_id != '' AND (`+awaitsFork+`) IS NOT true`, session)
		w.exec(`DELETE FROM withheld WHERE id = (SELECT id FROM sessions WHERE key = ?)`, session)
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
		w.keepInheritance(sessionIDs)
		var segments []int
		for _, id := range sessionIDs {
			var session int64
			var segment int
			var busy bool
			var runtime, nativeID string
			w.each([]any{&session, &busy}, nil, `SELECT key,
				EXISTS (SELECT 1 FROM runs WHERE session = s.key AND status = 'running') FROM sessions s WHERE id = ?`, id)
			if busy {
				return fmt.Errorf("%s: %w", id, runtimes.ErrBusy)
			}
			w.exec(`UPDATE sources SET unreadable = 0, outdated = 0, understood = 1, withheld = withheld OR ? IN withheld
				WHERE session = ?`, id, session)
			first(w, session)
			// The filter could still tell whether a guessed text was there.
			w.each([]any{&segment}, func() { segments = append(segments, segment) },
				`SELECT DISTINCT slot / ? FROM blocks WHERE session = ? AND slot NOT NULL`, grams.Slots, session)
			for _, table := range []string{"cursors", "requests", "copies", "undone"} {
				w.exec(`DELETE FROM `+table+` WHERE source IN (SELECT key FROM sources WHERE session = ?)`, session)
			}
			w.exec(`DELETE FROM links WHERE child = ?1 OR parent = ?1`, id)
			for _, prefix := range sessionSettings {
				w.exec(`DELETE FROM settings WHERE name = ?`, prefix+id)
			}
			w.each([]any{&runtime, &nativeID}, func() { files = append(files, s.chatFiles(runtime, nativeID)...) },
				`DELETE FROM sessions WHERE key = ? RETURNING runtime, native_id`, session)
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
	if err := conn.QueryRowContext(ctx, `SELECT auto_vacuum = 2 FROM pragma_auto_vacuum`).Scan(&incremental); err != nil {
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

// noOrigin is that of messages whose source is not known. No source has this key.
const noOrigin = -1

// keepInheritance gives each fork that shows a doomed parent's messages a copy of them.
// They go into a source that has no runtime and no file, and is named by the fork's id.
func (s *script) keepInheritance(doomed []string) {
	ids, _ := json.Marshal(doomed)
	type fork struct {
		key int64
		id  string
	}
	forks, err := query(s.ctx, s.tx, func(f *fork) []any { return []any{&f.key, &f.id} }, `
		SELECT key, id FROM links JOIN sessions s ON id = child
		WHERE kind = ?1 AND parent IN (SELECT value FROM json_each(?2)) AND child NOT IN (SELECT value FROM json_each(?2))
		AND NOT EXISTS (SELECT 1 FROM blocks WHERE session = s.key AND origin NOT NULL)`, Fork, string(ids))
	s.fail(err)
	for _, f := range forks {
		r := &conversationReader{ctx: s.ctx, db: s.tx, sessionID: f.id, until: math.MaxInt64}
		inherited, err := r.fromParent(maxForks)
		s.fail(err)
		messages := make([]transcript.Message, len(inherited))
		for i, m := range inherited {
			messages[i] = storedForm(m)
		}
		owner := blockOwner{session: f.key, source: s.sourceKey("", f.id), origin: noOrigin}
		s.exec(`UPDATE sources SET session = ? WHERE key = ?`, f.key, owner.source)
		s.insertBlocks(owner, 0, pack.Blocks(messages))
	}
}

// storedForm undoes messageOf. A denial becomes a notice.
func storedForm(m Message) transcript.Message {
	stored := transcript.Message{
		At: m.Timestamp.UnixMilli(), Kind: kindOfRole[m.Role], Text: m.Text, Subagent: m.Subagent, Undone: m.Undone,
		Tool: m.ToolName, CallID: m.CallID, Input: m.Input, Preview: transcript.Preview(m.Preview), Failed: m.Failed,
	}
	if m.Kind == KindDenial {
		stored.Kind = transcript.Notice
	}
	for kind, name := range kinds {
		if name == m.Kind {
			stored.Kind = kind
		}
	}
	return stored
}

// Reconsider makes the next import look again at what it passed over. Call it when
// [Sources.Excluded] has lost a folder.
func (s *Store) Reconsider(ctx context.Context) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		w := newScript(ctx, tx)
		w.exec(`UPDATE sources SET size = -1 WHERE problem = ?`, excludedMark)
		w.exec(`DELETE FROM copies WHERE problem = ?`, excludedMark)
		return w.err
	})
}
