// Package goose reads the history of Goose, from the tables of sessions, messages and usage in its database.
package goose

import (
	"cmp"
	"context"
	"database/sql"
	"iter"
	"path/filepath"
	"strconv"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// New returns the source "goose".
func New() transcript.Agent {
	return transcript.Agent{ID: "goose", Name: "goose", MayLackTokens: true, Reader: history{}}
}

type history struct{}

func databases(place transcript.Place) []transcript.Pattern {
	dirs := []string{reading.XDGData.Folder(place, "goose"), reading.AppData.Folder(place, "Block/goose/data")}
	if root := proc.Getenv(place.Environ, "GOOSE_PATH_ROOT"); root != "" {
		dirs = []string{filepath.Join(root, "data")}
	}
	return reading.Patterns(dirs, "sessions/sessions.db")
}

func (history) Patterns(place transcript.Place) []transcript.Pattern {
	return reading.WithLogs(databases(place))
}

// Sources can't go by a session's time alone, which is in seconds.
func (history) Sources(ctx context.Context, place transcript.Place) ([]transcript.Source, error) {
	sources, err := reading.ListRows(ctx, databases(place), `SELECT id,
		coalesce((SELECT max(id) FROM messages WHERE session_id = s.id), 0) + coalesce(accumulated_total_tokens, 0),
		coalesce(unixepoch(updated_at), 0) * 1000000000 FROM sessions s`)
	for i, source := range sources {
		sources[i].Resumable = true
		sources[i].HasLocalName = true // An id is the day and a counter.
		sources[i].FindCreated = func() (created int64) {
			_ = reading.InDatabase(source.Path, func(db *sql.DB) error { // Read reports it.
				s, err := sessionOf(ctx, db, source.Part)
				created = s.CreatedAt.Millis()
				return err
			})
			return created
		}
	}
	return sources, err
}

type session struct {
	Name, Description, WorkingDir, SessionType, ParentSessionID, ModelConfigJSON string
	CreatedAt, UpdatedAt                                                         reading.Time

	AccumulatedInputTokens, AccumulatedOutputTokens int64
}

func sessionOf(ctx context.Context, db *sql.DB, id string) (session, error) {
	const columns = "name, description, working_dir, session_type, parent_session_id, model_config_json, " +
		"created_at, updated_at, accumulated_input_tokens, accumulated_output_tokens"
	rows, err := reading.Rows[session](ctx, db, "sessions", columns, "id = ?", id)
	if len(rows) == 0 {
		return session{}, cmp.Or(err, sql.ErrNoRows)
	}
	return rows[0], err
}

func (history) Read(ctx context.Context, source transcript.Source, _ []byte) iter.Seq2[*transcript.Batch, error] {
	return reading.ReadRows(source, func(db *sql.DB, b *transcript.Batch) error {
		s, err := sessionOf(ctx, db, source.Part)
		if err != nil {
			return err
		}
		b.Dir, b.Blank = s.WorkingDir, true
		if title := cmp.Or(s.Name, s.Description); title != "CLI Session" && title != "New Chat" {
			b.Title = title
		}
		if s.SessionType == "sub_agent" && s.ParentSessionID != "" {
			b.NativeID, b.Subagent = s.ParentSessionID, source.Part
		}
		b.Time(s.CreatedAt.Millis())
		messages, err := reading.Rows[message](ctx, db, "messages", messageColumns,
			"session_id = ? ORDER BY created_timestamp, id", source.Part)
		if err != nil {
			return err
		}
		for _, m := range messages {
			m.addTo(b)
		}
		return s.bill(ctx, db, source.Part, b)
	})
}

type request struct {
	ID                                                           int
	CreatedTimestamp                                             reading.Time
	Model                                                        string
	InputTokens, OutputTokens, CacheReadTokens, CacheWriteTokens int64
	Cost                                                         float64
}

// bill counts what the ledger lacks as one request. Older versions kept only a session's totals.
func (s *session) bill(ctx context.Context, db *sql.DB, id string, b *transcript.Batch) error {
	const columns = "id, created_timestamp, model, input_tokens, output_tokens, " +
		"cache_read_tokens, cache_write_tokens, cost"
	requests, err := reading.Rows[request](ctx, db, "usage_ledger", columns, "session_id = ? ORDER BY id", id)
	model := reading.As[struct{ ModelName string }]([]byte(s.ModelConfigJSON)).ModelName
	rest := transcript.Usage{Model: model, Input: s.AccumulatedInputTokens, Output: s.AccumulatedOutputTokens}
	for _, r := range requests {
		b.Time(r.CreatedTimestamp.Millis())
		b.BillApart(reading.CacheApart(transcript.Usage{
			Model: cmp.Or(r.Model, model), Input: r.InputTokens, Output: r.OutputTokens,
			CacheRead: r.CacheReadTokens, CacheWrite: r.CacheWriteTokens, CostUSD: reading.Cost(r.Cost),
		}), id, strconv.Itoa(r.ID), r.CreatedTimestamp.String())
		rest.Input = max(0, rest.Input-r.InputTokens)
		rest.Output = max(0, rest.Output-r.OutputTokens)
	}
	b.BillApart(rest, id, "total", s.CreatedAt.String())
	return err
}
