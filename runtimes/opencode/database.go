package opencode

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// Only the tables of sessions, messages and parts are read. Others hold credentials.

// lastChange is that of the message m or of its parts.
const lastChange = `max(m.time_updated, coalesce((SELECT max(time_updated) FROM part WHERE message_id = m.id), 0))`

// A layout says which versions' tables a database has. One that was upgraded has both.
type layout struct{ first, second bool }

func layoutOf(ctx context.Context, db *sql.DB) (l layout, _ error) {
	err := db.QueryRowContext(ctx, `SELECT total(name = 'message') > 0, total(name = 'session_v2') > 0
		FROM sqlite_schema WHERE type = 'table'`).Scan(&l.first, &l.second)
	if err == nil && !l.first && !l.second {
		err = errors.New("it has no table of sessions that Paddock knows")
	}
	return l, err
}

// union joins the queries for the versions that the database has.
func (l layout) union(first, second string) string {
	switch {
	case !l.second:
		return first
	case !l.first:
		return second
	default:
		return first + " UNION ALL " + second
	}
}

func listDatabase(ctx context.Context, path string) (sources []transcript.Source, _ error) {
	db, err := reading.OpenDatabase(path)
	if err != nil {
		return nil, err
	}
	defer db.Close() //nolint:errcheck // It was only read.
	tables, err := layoutOf(ctx, db)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	sessions := tables.union(`SELECT id, parent_id, time_created, time_updated,
		(SELECT `+lastChange+` FROM message m WHERE session_id = s.id ORDER BY time_created DESC, id DESC LIMIT 1),
		(SELECT count(*) FROM message WHERE session_id = s.id) FROM session s`,
		`SELECT id, parent_id, time_created, time_updated,
		(SELECT max(time_updated) FROM (
			SELECT time_updated FROM session_message WHERE session_id = s.id ORDER BY seq DESC LIMIT 4)),
		(SELECT count(*) FROM session_message WHERE session_id = s.id) FROM session_v2 s`)
	source := transcript.Source{Path: path}
	var created, updated int64
	fields := []any{&source.Name, &source.Resumable, &created, &updated, &source.Stamp.Size}
	if err := reading.EachRow(ctx, db, fields, func() {
		source.Part = source.Name
		source.Stamp.Modified = updated * 1e6
		source.Created = time.UnixMilli(created)
		sources = append(sources, source)
	}, `WITH sessions (id, parent, created, updated, changed, messages) AS (`+sessions+`)
		SELECT id, max(parent) IS NULL, min(created), max(max(updated, coalesce(changed, 0))), sum(messages)
		FROM sessions GROUP BY id`); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return sources, nil
}
