package opencode

import (
	"context"
	"database/sql"
	"iter"

	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A sessionRows is one session in an open database. Its places are the times at which rows were made.
type sessionRows struct {
	ctx    context.Context
	db     *sql.DB
	tables layout
	id     string
}

func readDatabase(ctx context.Context, source transcript.Source, cursor []byte) iter.Seq2[*transcript.Batch, error] {
	return func(yield func(*transcript.Batch, error) bool) {
		db, err := reading.OpenDatabase(source.Path)
		if err != nil {
			yield(nil, err)
			return
		}
		defer db.Close() //nolint:errcheck // It was only read.
		tables, err := layoutOf(ctx, db)
		if err != nil {
			yield(nil, err)
			return
		}
		transcript.ReadTail(sessionRows{ctx: ctx, db: db, tables: tables, id: source.Part}, cursor)(yield)
	}
}

func (s sessionRows) Parse(b *transcript.Batch, from int64) error {
	const columns = `SELECT id, parent_id, directory, title, time_updated FROM `
	var root, dir, title string
	err := s.db.QueryRowContext(s.ctx, `
		WITH RECURSIVE sessions AS NOT MATERIALIZED (`+s.tables.union(columns+"session", columns+"session_v2")+`),
		line (id, parent) AS (
			SELECT id, parent_id FROM sessions WHERE id = ?1
			UNION SELECT s.id, s.parent_id FROM sessions s, line WHERE s.id = line.parent
		) SELECT coalesce((SELECT id FROM line WHERE parent IS NULL), id), directory, coalesce(title, '')
		FROM sessions WHERE id = ?1 ORDER BY time_updated DESC`, s.id).Scan(&root, &dir, &title)
	if err != nil {
		return err
	}
	describeSession(b, s.id, root, dir, title)
	b.UndoErases = true
	if s.tables.first {
		err = s.readMessages(b, from)
	}
	if s.tables.second && err == nil {
		err = s.readEntries(b, from)
	}
	return err
}

// Fingerprint counts the earlier rows, which an undo deletes.
func (s sessionRows) Fingerprint(place int64) int64 {
	const earlier = ` WHERE session_id = ?1 AND time_created < ?2`
	rows := s.tables.union(`SELECT 1 FROM message`+earlier, `SELECT 1 FROM session_message`+earlier)
	count := int64(-1)
	_ = s.db.QueryRowContext(s.ctx, `SELECT count(*) FROM (`+rows+`)`, s.id, place).Scan(&count) // Parse reports it.
	return count
}

// readMessages reads opencode 1's tables.
func (s sessionRows) readMessages(b *transcript.Batch, from int64) error {
	var m storedMessage
	var id string
	var created int64
	var doc, part []byte
	err := reading.EachRow(s.ctx, s.db, []any{&id, &created, &doc, &part}, func() {
		if id != m.id {
			m.addTo(b)
			b.Record(created)
			m = storedMessage{id: id, doc: doc}
		}
		if part != nil {
			m.parts = append(m.parts, part)
		}
	}, `SELECT m.id, m.time_created, m.data, p.data FROM message m LEFT JOIN part p ON p.message_id = m.id
		WHERE m.session_id = ? AND m.time_created >= ? ORDER BY m.time_created, m.id, p.id`, s.id, from)
	m.addTo(b)
	return err
}

// readEntries reads opencode 2's table, but for what its upgrade copied from the older ones.
func (s sessionRows) readEntries(b *transcript.Batch, from int64) error {
	older := map[int64]bool{}
	for _, m := range b.Messages {
		older[m.At] = true
	}
	query := `SELECT id, type, time_created, data FROM session_message e WHERE session_id = ?1 AND time_created >= ?2`
	if s.tables.first {
		query += ` AND NOT EXISTS (SELECT 1 FROM message WHERE id = e.id AND session_id = ?1)`
	}
	var id, kind string
	var created int64
	var doc []byte
	return reading.EachRow(s.ctx, s.db, []any{&id, &kind, &created, &doc}, func() {
		if !older[created] {
			b.Record(created)
			addEntry(b, id, kind, doc)
		}
	}, query+` ORDER BY seq`, s.id, from)
}
