package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/paddock-app/paddock/runtimes"
)

// Begin implements [runtimes.Journal].
func (s *Store) Begin(ctx context.Context, start runtimes.RunStart) (runtimes.RunLog, error) {
	if err := s.recover(ctx); err != nil {
		return nil, err
	}
	log := &runLog{store: s, parts: map[string]*draft{}, tools: map[string]string{}}
	err := s.write(ctx, func(tx *sql.Tx) error {
		if err := log.lockSession(ctx, tx, start); err != nil {
			return err
		}
		if err := tx.QueryRowContext(ctx, `
			INSERT INTO runs (session, number, id, label, model, effort, permission_mode, status, owner, started_at, ended_at)
			VALUES (?, ?, ?, ?, ?, ?, ?, 'running', ?, ?9, ?9) RETURNING key`,
			log.session, log.state.Runs, fmt.Sprintf("%s:run%d", start.SessionID, log.state.Runs),
			start.Label, start.Model, start.Effort, start.PermissionMode, s.owner, now(),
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

func (l *runLog) lockSession(ctx context.Context, tx *sql.Tx, start runtimes.RunStart) error {
	var runtime, standing string
	var busy bool
	err := tx.QueryRowContext(ctx, `
		INSERT INTO sessions (id, runtime, native_id, title, cwd, started_at, updated_at)
		VALUES (?1, ?2, ?3, coalesce((SELECT `+shownTitle+` FROM links JOIN sessions ON id = parent WHERE child = ?1), ?4), ?5, ?6, ?6)
		ON CONFLICT (id) DO UPDATE SET cwd = ?5, updated_at = ?6, native_id = iif(native_id = '', ?3, native_id)
		RETURNING key, runtime, native_id, standing`,
		start.SessionID, start.RuntimeID, start.NativeID, titleOf(start.Input.Text), start.Dir, now(),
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
