package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/handoff"
	"github.com/paddock-app/paddock/runtimes"
)

// Begin implements [runtimes.Journal].
func (s *Store) Begin(ctx context.Context, start runtimes.RunStart) (runtimes.RunLog, error) {
	if err := s.writeEndings(); err != nil {
		return nil, err
	}
	if err := s.recover(ctx); err != nil {
		return nil, err
	}
	s.announce()
	log := &runLog{
		store: s, sessionID: start.SessionID, runtime: start.RuntimeID,
		parts: map[string]*draft{}, tools: map[string]string{},
	}
	err := s.write(ctx, func(tx *sql.Tx) error {
		start.Input.Text = s.known.mask(start.Input.Text)
		if err := log.noteLastDir(ctx, tx, start.Dir); err != nil {
			return err
		}
		if err := log.lockSession(ctx, tx, start); err != nil {
			return err
		}
		log.runID = fmt.Sprintf("%s:run%d", start.SessionID, log.state.Runs)
		log.resumed = log.state.NativeID
		if err := tx.QueryRowContext(ctx, `
			INSERT INTO runs (session, number, id, label, model, effort, permission_mode, status, owner, started_at, ended_at)
			VALUES (?, ?, ?, ?, ?, ?, ?, 'running', ?, ?9, ?9) RETURNING key`,
			log.session, log.state.Runs, log.runID,
			s.known.mask(start.Label), s.known.mask(start.Model), start.Effort, start.PermissionMode, s.owner, now(),
		).Scan(&log.run); err != nil {
			return err
		}
		return log.writeDraft(ctx, tx, userDraft(start.Input.Text, start.Input.Images))
	})
	if err != nil {
		return nil, err
	}
	log.watch(start.Cancel)
	return log, nil
}

// lastDirOfSession starts a setting that has a session's old folder, from its first run
// in another until the agent has gone on there. So a run that fails can be tried again.
const lastDirOfSession = "last-dir."

// noteLastDir comes before the session's row gets the new folder.
func (l *runLog) noteLastDir(ctx context.Context, tx *sql.Tx, dir string) error {
	w := newScript(ctx, tx)
	w.each([]any{&l.state.LastDir}, nil, `SELECT coalesce(
		(SELECT value FROM settings WHERE name = ?1 || ?2),
		(SELECT cwd FROM sessions WHERE id = ?2),
		(SELECT cwd FROM links JOIN sessions ON id = parent WHERE child = ?2 AND kind = ?3), '')`,
		lastDirOfSession, l.sessionID, Fork)
	if l.state.LastDir != "" && l.state.LastDir != dir {
		w.exec(`INSERT OR REPLACE INTO settings VALUES (?, ?)`, lastDirOfSession+l.sessionID, l.state.LastDir)
	}
	return w.err
}

func (l *runLog) lockSession(ctx context.Context, tx *sql.Tx, start runtimes.RunStart) error {
	var runtime, standing string
	var busy bool
	err := tx.QueryRowContext(ctx, `
		INSERT INTO sessions (id, runtime, native_id, title, cwd, started_at, updated_at)
		VALUES (?1, ?2, ?3,
			coalesce(nullif(?7, ''), (SELECT `+shownTitle+` FROM links JOIN sessions ON id = parent WHERE child = ?1), ?4),
			?5, ?6, ?6)
		ON CONFLICT (id) DO UPDATE SET cwd = ?5, updated_at = ?6, native_id = iif(native_id = '', ?3, native_id)
		RETURNING key, runtime, native_id, standing`,
		start.SessionID, start.RuntimeID, start.NativeID, titleOf(start.Input.Text), start.Dir, now(),
		titleOf(handoff.Instruction(start.Input.Text)),
	).Scan(&l.session, &runtime, &l.state.NativeID, &standing)
	if err == nil {
		err = tx.QueryRowContext(ctx, `SELECT count(*) + 1, total(status = 'running') > 0 FROM runs WHERE session = ?`, l.session).Scan(&l.state.Runs, &busy)
	}
	switch {
	case err != nil:
		return err
	case busy:
		return runtimes.ErrBusy
	case runtime != start.RuntimeID:
		return fmt.Errorf("%w: the session belongs to %s, not to %s", runtimes.ErrInvalid, runtime, start.RuntimeID)
	}
	return json.Unmarshal([]byte(standing), &l.state.Standing)
}

func titleOf(prompt string) string {
	const length = 80
	words := strings.Fields(strings.ToValidUTF8(prompt[:min(len(prompt), 4096)], ""))
	title := []rune(strings.Join(words, " "))
	if len(title) > length {
		return string(title[:length-1]) + "…"
	}
	return string(title)
}

func now() int64 { return time.Now().UnixMilli() }
