package store

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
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
	// Status is that of the latest run.
	Status runtimes.Status `json:"status"`
}

// A Filter picks sessions. Its zero value picks all.
type Filter struct {
	Runtime string
	// Project is a folder's absolute path, which takes in the folders below it,
	// or just its name.
	Project string
	// Since and Until bound the time in which a session was active.
	Since, Until time.Time
	Limit        int
}

// usageWhere sums the rows of usage that match, as JSON.
func usageWhere(condition string) string {
	return `(SELECT json_object(
		'inputTokens', sum(input), 'outputTokens', sum(output), 'reasoningTokens', sum(reasoning),
		'cacheReadTokens', sum(cache_read), 'cacheWriteTokens', sum(cache_write), 'cacheWrite1hTokens', sum(cache_write_1h),
		'cacheTokens', sum(cache_read + cache_write), 'costUsd', sum(cost_usd), 'costSource', min(cost_source),
		'model', (SELECT model FROM usage WHERE ` + condition + ` ORDER BY rowid LIMIT 1)
	) FROM usage WHERE ` + condition + `)`
}

// fromJSON scans a JSON column.
type fromJSON struct{ to any }

func (j fromJSON) Scan(value any) error {
	doc, _ := value.(string)
	decoder := json.NewDecoder(strings.NewReader(doc))
	decoder.UseNumber() // A large integer in a saved config stays exact.
	return decoder.Decode(j.to)
}

func (s *Store) sessions(ctx context.Context, rest string, args ...any) ([]Session, error) {
	return query(ctx, s, func(x *Session) []any {
		return []any{&x.ID, &x.Runtime, &x.NativeID, &x.Title, &x.Dir, millis{&x.StartedAt}, millis{&x.UpdatedAt}, &x.Resumable, fromJSON{&x.Usage}, &x.Status}
	}, `SELECT id, runtime, native_id, title, cwd, started_at, updated_at, native_id != '', `+usageWhere("session = s.key")+`,
		coalesce((SELECT status FROM runs WHERE session = s.key ORDER BY number DESC LIMIT 1), '')
		FROM sessions s `+rest, args...)
}

// Sessions lists sessions, the most recently active first.
func (s *Store) Sessions(ctx context.Context, filter Filter) ([]Session, error) {
	until, limit := int64(math.MaxInt64), -1
	if !filter.Until.IsZero() {
		until = filter.Until.UnixMilli()
	}
	if filter.Limit > 0 {
		limit = filter.Limit
	}
	return s.sessions(ctx, `
		WHERE (?1 = '' OR runtime = ?1) AND updated_at >= ?4 AND started_at <= ?5
		AND (?2 = '' OR instr(cwd || ?3, ?2 || ?3) = 1 OR substr(cwd, -length(?2) - 1) = ?3 || ?2)
		ORDER BY updated_at DESC, key DESC LIMIT ?6`,
		filter.Runtime, strings.TrimSuffix(filter.Project, string(filepath.Separator)), string(filepath.Separator), filter.Since.UnixMilli(), until, limit)
}

// Session finds a session by its id, by "<runtime>:<native id>", or by the start
// of either or of a native id.
func (s *Store) Session(ctx context.Context, ref string) (Session, error) {
	for _, condition := range []string{
		`id = ?1 LIMIT 1`,
		`runtime || ':' || native_id = ?1 AND native_id != '' ORDER BY updated_at DESC LIMIT 1`,
		`?1 != '' AND (instr(id, ?1) = 1 OR instr(native_id, ?1) = 1 OR instr(?1, ':') AND instr(runtime || ':' || native_id, ?1) = 1) LIMIT 2`,
	} {
		switch found, err := s.sessions(ctx, "WHERE "+condition, ref); {
		case err != nil:
			return Session{}, err
		case len(found) == 1:
			return found[0], nil
		case len(found) > 1:
			return Session{}, notFoundError(fmt.Sprintf("%q fits more than one session, such as %s and %s", ref, found[0].ID, found[1].ID))
		}
	}
	return Session{}, notFoundError(fmt.Sprintf("there is no session %q", ref))
}
