package store

import (
	"context"
	"fmt"
	"time"

	"github.com/paddock-app/paddock/runtimes"
)

// A Session is a stored conversation.
type Session struct {
	ID       string
	Runtime  string
	NativeID string
	Title    string
	// Account is empty for the agent's default one.
	Account string
	Workspace
	StartedAt time.Time
	UpdatedAt time.Time
	// PromptedAt is the start of the latest run, if Paddock made any. It gives lists a stable order.
	PromptedAt time.Time
	// Resumable is set where the agent itself can continue the session.
	Resumable bool
	// Status is that of the latest run, if Paddock made any.
	Status  runtimes.Status
	Starred bool
	// Agent is the saved agent in its [Picks].
	Agent string
	// Scripted is set while none of its runs was [runtimes.Options.Interactive].
	Scripted bool
	Archived bool
	// Unread is set if a run has ended since [Store.MarkRead]. A scripted session is never unread.
	Unread bool
}

// shownTitle is the user's, else the agent's or the first prompt.
const shownTitle = `iif(name = '', title, name)`

// ownsNativeID holds for a session s unless it is another machine's, and a session here may
// have the same native id. See excerptWriter and shortestGlobalID.
const ownsNativeID = `(s.machine = '' OR NOT instr(s.id, '@') AND length(s.native_id) >= 16)`

// isResumable holds for a session s that its agent has, with at least one prompt.
const isResumable = `iif(machine != '', far_resumable, native_id != ''
	AND coalesce((SELECT max(resumable AND understood) FROM sources WHERE session = s.key AND runtime != ''), 1)
	AND (first_prompt_at NOT NULL OR EXISTS (SELECT 1 FROM runs WHERE session = s.key)))`

const sessionColumns = `id, runtime, native_id, ` + shownTitle + `, machine, root, cwd, started_at, updated_at,
	account, starred, scripted, archived, ` + isResumable + `,
	coalesce((SELECT status FROM runs WHERE session = s.key ORDER BY number DESC LIMIT 1), ''),
	(SELECT started_at FROM runs WHERE session = s.key ORDER BY number DESC LIMIT 1),
	coalesce((SELECT agent FROM picks WHERE session_id = s.id), ''),
	NOT scripted AND EXISTS (SELECT 1 FROM runs WHERE session = s.key AND status != 'running' AND ended_at > read_at)`

func sessionFields(x *Session) []any {
	return []any{
		&x.ID, &x.Runtime, &x.NativeID, &x.Title, &x.Machine, &x.Root, &x.Dir,
		millis{&x.StartedAt}, millis{&x.UpdatedAt}, &x.Account, &x.Starred, &x.Scripted, &x.Archived, &x.Resumable,
		&x.Status, optionalMillis{&x.PromptedAt}, &x.Agent, &x.Unread,
	}
}

// sessions takes what follows WHERE.
func (s *Store) sessions(ctx context.Context, condition string, args ...any) ([]Session, error) {
	sessions, err := query(ctx, s.db, sessionFields,
		`SELECT `+sessionColumns+` FROM sessions s WHERE `+condition, args...)
	return sessions, during("read sessions", err)
}

// Sessions lists sessions, the most recently active first.
func (s *Store) Sessions(ctx context.Context, filter Filter) ([]Session, error) {
	return s.page(ctx, filter, `true`)
}

// Continuable is [Store.Sessions] for those that a run can continue: the agent can resume
// them, or only Paddock has run them. Unless the filter names a saved agent, the sessions of
// saved agents are left out. With a Runtime, a Root and a Limit of 1, it finds the one for --continue.
func (s *Store) Continuable(ctx context.Context, filter Filter) ([]Session, error) {
	condition := `(native_id = '' OR ` + isResumable + `)`
	if filter.Agent == "" {
		condition += ` AND s.id NOT IN (SELECT session_id FROM picks WHERE agent != '')`
	}
	return s.page(ctx, filter, condition)
}

func (s *Store) page(ctx context.Context, filter Filter, also string) ([]Session, error) {
	const order = ` ORDER BY updated_at DESC, key DESC`
	condition, args := filter.active()
	if filter.Limit <= 0 {
		filter.Limit = -1
	}
	keys := `SELECT key FROM sessions s WHERE ` + condition + ` AND ` + also + order + ` LIMIT ? OFFSET ?`
	return s.sessions(ctx, `key IN (`+keys+`)`+order, append(args, filter.Limit, filter.Offset)...)
}

// Count returns how many sessions a filter picks, whatever its Limit and Offset.
func (s *Store) Count(ctx context.Context, filter Filter) (int, error) {
	condition, args := filter.active()
	var count int
	_, err := scan(ctx, s.db, []any{&count}, `SELECT count(*) FROM sessions s WHERE `+condition, args...)
	return count, during("count sessions", err)
}

// WithNativeIDs returns the ids of this machine's sessions that their agents know by one of these ids.
func (s *Store) WithNativeIDs(ctx context.Context, nativeIDs []string) ([]string, error) {
	ids, err := query(ctx, s.db, single[string],
		`SELECT id FROM sessions
		WHERE machine = '' AND native_id != '' AND native_id IN (SELECT value FROM json_each(?))`,
		asJSON(nativeIDs))
	return ids, during("read sessions", err)
}

// sessionLookups are the ways in which a text can name a session, the most exact first.
var sessionLookups = []string{
	`id = ?1 LIMIT 1`,
	`runtime || ':' || native_id = ?1 AND native_id != '' ORDER BY machine != '', key LIMIT 1`,
	`?1 != '' AND (
		instr(id, ?1) = 1 AND id != runtime || ':' || native_id
		OR instr(native_id, ?1) = 1
		OR instr(?1, ':') AND instr(runtime || ':' || native_id, ?1) = 1
	) LIMIT 2`,
}

// Session finds a session by its id, by "<runtime>:<native id>", or by the start
// of either or of a native id.
func (s *Store) Session(ctx context.Context, ref string) (Session, error) {
	for _, condition := range sessionLookups {
		found, err := s.sessions(ctx, condition, ref)
		if err != nil {
			return Session{}, err
		}
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			problem := fmt.Sprintf("%q fits more than one session, such as %s and %s", ref, found[0].ID, found[1].ID)
			return Session{}, ambiguousError{notFoundError(problem)}
		}
	}
	return Session{}, notFoundError(fmt.Sprintf("there is no session %q", ref))
}

// Rename gives a session a title of the user's. An empty one restores the agent's.
func (s *Store) Rename(ctx context.Context, sessionID, title string) error {
	return s.change(ctx, "rename the session", func(w *script) {
		name := titleOf(s.known.Redactor().String(title))
		w.exec(`UPDATE sessions SET name = ? WHERE id = ?`, name, sessionID)
	})
}

// Star marks a session, or takes the mark away.
func (s *Store) Star(ctx context.Context, sessionID string, starred bool) error {
	return s.exec(ctx, "star the session", `UPDATE sessions SET starred = ? WHERE id = ?`, starred, sessionID)
}

// Archive takes a session out of [Filter.Inbox], or puts it back. Its next interactive run also puts it back.
func (s *Store) Archive(ctx context.Context, sessionID string, archived bool) error {
	return s.exec(ctx, "archive the session", `UPDATE sessions SET archived = ? WHERE id = ?`, archived, sessionID)
}

// MarkRead notes that the user has seen the session's runs that have ended so far.
func (s *Store) MarkRead(ctx context.Context, sessionID string) error {
	return s.exec(ctx, "mark the session as read", `UPDATE sessions SET read_at = coalesce((
		SELECT max(ended_at) FROM runs WHERE session = sessions.key AND status != 'running'), 0)
			WHERE id = ?`, sessionID)
}

// Transcript returns the path of the agent's own transcript of a session, as long
// as the agent can resume from it.
func (s *Store) Transcript(ctx context.Context, sessionID string) (string, error) {
	var path string
	_, err := scan(ctx, s.db, []any{&path},
		`SELECT path FROM sources WHERE session = (SELECT key FROM sessions WHERE id = ?) AND resumable`, sessionID)
	return path, during("find the session's transcript", err)
}
