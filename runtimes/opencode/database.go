package opencode

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

// openDatabase writes nothing, creates nothing and keeps opencode from nothing.
// The program must have linked a driver named sqlite3, as package store does.
//
// Only the tables of sessions, messages and parts are read. Others hold credentials.
func openDatabase(path string) (*sql.DB, error) {
	log, logErr := os.Stat(path + "-wal")
	_, indexErr := os.Stat(path + "-shm")
	var mode string
	switch {
	case logErr != nil || log.Size() == 0:
		mode = "immutable=1" // Else SQLite would make a log and its index.
	case indexErr == nil:
		mode = "readonly_shm=1"
	case runtime.GOOS == "windows":
		mode = "vfs=win32-none&_locking_mode=EXCLUSIVE"
	default:
		// A copy may lack the log's index. In this mode SQLite builds one in memory, and takes no lock.
		mode = "vfs=unix-none&_locking_mode=EXCLUSIVE"
	}
	absolute := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	address := url.URL{Scheme: "file", Path: absolute, RawQuery: "mode=ro&" + mode}
	return sql.Open("sqlite3", address.String())
}

// each calls visit after scanning each row into the fields.
func each(ctx context.Context, db *sql.DB, fields []any, visit func(), query string, args ...any) error {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}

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
	db, err := openDatabase(path)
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
	if err := each(ctx, db, []any{&source.Name, &source.Resumable, &created, &updated, &source.Stamp.Size}, func() {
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

func readDatabase(ctx context.Context, source transcript.Source, b *transcript.Batch) error {
	db, err := openDatabase(source.Path)
	if err != nil {
		return err
	}
	defer db.Close() //nolint:errcheck // It was only read.
	tables, err := layoutOf(ctx, db)
	if err != nil {
		return err
	}
	const columns = `SELECT id, parent_id, directory, title, time_updated FROM `
	var root, dir, title string
	if err := db.QueryRowContext(ctx, `
		WITH RECURSIVE sessions AS NOT MATERIALIZED (`+tables.union(columns+"session", columns+"session_v2")+`),
		line (id, parent) AS (
			SELECT id, parent_id FROM sessions WHERE id = ?1
			UNION SELECT s.id, s.parent_id FROM sessions s, line WHERE s.id = line.parent
		) SELECT coalesce((SELECT id FROM line WHERE parent IS NULL), id), directory, coalesce(title, '')
		FROM sessions WHERE id = ?1 ORDER BY time_updated DESC`, source.Part).Scan(&root, &dir, &title); err != nil {
		return err
	}
	describeSession(b, source.Part, root, dir, title)
	seen := map[string]bool{}
	if tables.first {
		err = readMessages(ctx, db, source.Part, b, seen)
	}
	if tables.second && err == nil {
		err = readEntries(ctx, db, source.Part, b, seen)
	}
	return err
}

// readMessages reads opencode 1's tables, and notes the id of each message.
func readMessages(ctx context.Context, db *sql.DB, session string, b *transcript.Batch, seen map[string]bool) error {
	var m storedMessage
	var id string
	var doc, part []byte
	err := each(ctx, db, []any{&id, &doc, &part}, func() {
		if id != m.id {
			m.addTo(b)
			m, seen[id] = storedMessage{id: id, doc: doc}, true
		}
		if part != nil {
			m.parts = append(m.parts, part)
		}
	}, `SELECT m.id, m.data, p.data FROM message m LEFT JOIN part p ON p.message_id = m.id
		WHERE m.session_id = ? ORDER BY m.time_created, m.id, p.id`, session)
	m.addTo(b)
	return err
}

// readEntries reads opencode 2's table, but for what its upgrade copied from the older ones.
func readEntries(ctx context.Context, db *sql.DB, session string, b *transcript.Batch, seen map[string]bool) error {
	older := map[int64]bool{}
	for _, m := range b.Messages {
		older[m.At] = true
	}
	var id, kind string
	var created int64
	var doc []byte
	return each(ctx, db, []any{&id, &kind, &created, &doc}, func() {
		if !seen[id] && !older[created] {
			addEntry(b, id, kind, doc)
		}
	}, `SELECT id, type, time_created, data FROM session_message WHERE session_id = ? ORDER BY seq`, session)
}
