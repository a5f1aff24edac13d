package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/paddock-app/paddock/runtimes"
)

// A Session is a stored conversation.
type Session struct {
	ID        string    `json:"id"`
	Runtime   string    `json:"runtime"`
	NativeID  string    `json:"nativeId"`
	Title     string    `json:"title"`
	Dir       string    `json:"cwd"`
	StartedAt time.Time `json:"startedAt"`
	UpdatedAt time.Time `json:"updatedAt"`
	// Resumable is set where the agent itself can continue the session.
	Resumable bool           `json:"resumable"`
	Usage     runtimes.Usage `json:"usage"`
	// Status is that of the latest run, if Paddock made any.
	Status  runtimes.Status `json:"status,omitempty"`
	Starred bool            `json:"starred"`

	key int64
}

// shownTitle is the user's, else the agent's or the first prompt.
const shownTitle = `iif(name = '', title, name)`

func (s *Store) sessions(ctx context.Context, rest string, args ...any) ([]Session, error) {
	sessions, err := query(ctx, s.db, func(x *Session) []any {
		return []any{&x.key, &x.ID, &x.Runtime, &x.NativeID, &x.Title, &x.Dir, millis{&x.StartedAt}, millis{&x.UpdatedAt}, &x.Starred, &x.Resumable, &x.Status}
	}, `SELECT key, id, runtime, native_id, `+shownTitle+`, cwd, started_at, updated_at, starred,
		native_id != ''
		AND coalesce((SELECT max(resumable AND understood) FROM sources WHERE session = s.key AND runtime != ''), 1)
		AND (first_prompt_at NOT NULL OR EXISTS (SELECT 1 FROM runs WHERE session = s.key)),
		coalesce((SELECT status FROM runs WHERE session = s.key ORDER BY number DESC LIMIT 1), '')
		FROM sessions s `+rest, args...)
	if err != nil || len(sessions) == 0 {
		return sessions, err
	}
	return sessions, s.addUsage(ctx, sessions)
}

// Sessions lists sessions, the most recently active first.
func (s *Store) Sessions(ctx context.Context, filter Filter) ([]Session, error) {
	condition, args := filter.active()
	if filter.Limit <= 0 {
		filter.Limit = -1
	}
	return s.sessions(ctx, `WHERE key IN (SELECT key FROM sessions s WHERE `+condition+` ORDER BY updated_at DESC, key DESC LIMIT ? OFFSET ?)
		ORDER BY updated_at DESC, key DESC`, append(args, filter.Limit, filter.Offset)...)
}

// Count returns how many sessions a filter picks, whatever its Limit and Offset.
func (s *Store) Count(ctx context.Context, filter Filter) (count int, err error) {
	condition, args := filter.active()
	err = s.db.QueryRowContext(ctx, `SELECT count(*) FROM sessions s WHERE `+condition, args...).Scan(&count)
	return count, err
}

// Folders lists the folders in which sessions have worked.
func (s *Store) Folders(ctx context.Context) ([]string, error) {
	return query(ctx, s.db, single[string], `SELECT DISTINCT cwd FROM sessions WHERE cwd != '' ORDER BY cwd`)
}

// Session finds a session by its id, by "<runtime>:<native id>", or by the start
// of either or of a native id.
func (s *Store) Session(ctx context.Context, ref string) (Session, error) {
	for _, condition := range []string{
		`id = ?1 LIMIT 1`,
		`runtime || ':' || native_id = ?1 AND native_id != '' ORDER BY key LIMIT 1`,
		`?1 != '' AND (instr(id, ?1) = 1 AND id != runtime || ':' || native_id OR instr(native_id, ?1) = 1 OR instr(?1, ':') AND instr(runtime || ':' || native_id, ?1) = 1) LIMIT 2`,
	} {
		switch found, err := s.sessions(ctx, "WHERE "+condition, ref); {
		case err != nil:
			return Session{}, err
		case len(found) == 1:
			return found[0], nil
		case len(found) > 1:
			return Session{}, ambiguousError{notFoundError(fmt.Sprintf("%q fits more than one session, such as %s and %s", ref, found[0].ID, found[1].ID))}
		}
	}
	return Session{}, notFoundError(fmt.Sprintf("there is no session %q", ref))
}

type ambiguousError struct{ notFoundError }

func (ambiguousError) Is(target error) bool { return target == ErrAmbiguous }

// Rename gives a session a title of the user's. An empty one restores the agent's.
func (s *Store) Rename(ctx context.Context, sessionID, title string) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		name := titleOf(s.known.Redactor().String(title))
		_, err := tx.ExecContext(ctx, `UPDATE sessions SET name = ? WHERE id = ?`, name, sessionID)
		return err
	})
}

// Star marks a session, or takes the mark away.
func (s *Store) Star(ctx context.Context, sessionID string, starred bool) error {
	return s.exec(ctx, `UPDATE sessions SET starred = ? WHERE id = ?`, starred, sessionID)
}

// Transcript returns the path of the agent's own transcript of a session, as long
// as the agent can resume from it.
func (s *Store) Transcript(ctx context.Context, sessionID string) (string, error) {
	paths, err := query(ctx, s.db, single[string], `SELECT path FROM sources WHERE session = (SELECT key FROM sessions WHERE id = ?) AND resumable LIMIT 1`, sessionID)
	return strings.Join(paths, ""), err
}
