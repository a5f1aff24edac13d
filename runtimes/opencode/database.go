package opencode

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/transcript"
)

// openDatabase writes nothing, creates nothing and keeps opencode from nothing.
// The program must have linked a driver named sqlite3, as package store does.
//
// Only the tables session, message and part are read. Others hold credentials.
func openDatabase(path string) (*sql.DB, error) {
	mode := "mode=ro&immutable=1" // Else SQLite would make a log and its index.
	if info, err := os.Stat(path + "-wal"); err == nil && info.Size() > 0 {
		mode = "mode=ro&readonly_shm=1"
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: mode}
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

func listDatabase(ctx context.Context, path string) (sources []transcript.Source, _ error) {
	db, err := openDatabase(path)
	if err != nil {
		return nil, err
	}
	defer db.Close() //nolint:errcheck // It was only read.
	var id string
	var main bool
	var created, updated, count int64
	if err := each(ctx, db, []any{&id, &main, &created, &updated, &count}, func() {
		sources = append(sources, transcript.Source{
			Name: id, Path: path, Part: id, Stamp: transcript.Stamp{Size: count, Modified: updated * 1e6}, Created: time.UnixMilli(created), Resumable: main,
		})
	}, `SELECT id, parent_id IS NULL, time_created,
		max(time_updated, coalesce((SELECT `+lastChange+` FROM message m WHERE session_id = s.id ORDER BY time_created DESC, id DESC LIMIT 1), 0)),
		(SELECT count(*) FROM message WHERE session_id = s.id) FROM session s`); err != nil {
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
	var root, dir, title string
	if err := db.QueryRowContext(ctx, `
		WITH RECURSIVE line (id, parent) AS (
			SELECT id, parent_id FROM session WHERE id = ?1 UNION SELECT s.id, s.parent_id FROM session s, line WHERE s.id = line.parent
		) SELECT coalesce((SELECT id FROM line WHERE parent IS NULL), id), directory, title FROM session WHERE id = ?1`, source.Part).Scan(&root, &dir, &title); err != nil {
		return err
	}
	describeSession(b, source.Part, root, dir, title)

	var m storedMessage
	var id string
	var doc, part []byte
	err = each(ctx, db, []any{&id, &doc, &part}, func() {
		if id != m.id {
			m.addTo(b)
			m = storedMessage{id: id, doc: doc}
		}
		if part != nil {
			m.parts = append(m.parts, part)
		}
	}, `SELECT m.id, m.data, p.data FROM message m LEFT JOIN part p ON p.message_id = m.id WHERE m.session_id = ? ORDER BY m.time_created, m.id, p.id`, source.Part)
	m.addTo(b)
	return err
}
