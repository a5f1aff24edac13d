// Package zed reads the threads of Zed's own agent: a compressed document in each row of its
// database. Messages have no times, and tokens are a total.
package zed

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"iter"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/paddock-app/paddock/internal/lines"
	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// New returns the source "zed".
func New() transcript.Agent {
	return transcript.Agent{ID: "zed", Name: "Zed", MayLackTokens: true, Reader: history{}}
}

type history struct{}

func databases(place transcript.Place) []transcript.Pattern {
	return reading.Patterns([]string{
		reading.XDGData.Folder(place, "zed"),
		reading.LocalAppData.Folder(place, "Zed"),
		reading.Home.Folder(place, ".var/app/dev.zed.Zed/data/zed"),
	}, "threads/threads.db")
}

func (history) Patterns(place transcript.Place) []transcript.Pattern {
	return reading.WithLogs(databases(place))
}

func (history) Sources(ctx context.Context, place transcript.Place) ([]transcript.Source, error) {
	return reading.ListRows(ctx, databases(place),
		`SELECT id, octet_length(data), coalesce(unixepoch(updated_at), 0) * 1000000000 FROM threads`)
}

type row struct {
	Summary, DataType, ParentID, FolderPaths string
	CreatedAt, UpdatedAt                     reading.Time
}

func (history) Read(ctx context.Context, source transcript.Source, _ []byte) iter.Seq2[*transcript.Batch, error] {
	return reading.ReadRows(source, func(db *sql.DB, b *transcript.Batch) error {
		const columns = "summary, data_type, parent_id, folder_paths, created_at, updated_at"
		rows, err := reading.Rows[row](ctx, db, "threads", columns, "id = ?", source.Part)
		if err != nil || len(rows) == 0 {
			return cmp.Or(err, sql.ErrNoRows)
		}
		r := rows[0]
		t, err := readThread(ctx, db, source.Part, r.DataType)
		if err != nil {
			return err
		}
		b.Title, b.Blank, b.UndoErases = r.Summary, len(t.Messages) == 0, true
		b.Dir, _, _ = strings.Cut(r.FolderPaths, "\n")
		for _, worktree := range t.InitialProjectSnapshot.WorktreeSnapshots {
			b.Dir = cmp.Or(b.Dir, worktree.WorktreePath)
		}
		if r.ParentID != "" {
			b.NativeID, b.Subagent = r.ParentID, source.Part
		}
		b.Time(cmp.Or(r.CreatedAt, t.InitialProjectSnapshot.Timestamp, r.UpdatedAt).Millis())
		t.addTo(b, source.Part, r.UpdatedAt.Millis())
		return nil
	})
}

func readThread(ctx context.Context, db *sql.DB, id, dataType string) (t thread, _ error) {
	var data []byte
	err := db.QueryRowContext(ctx, `SELECT data FROM threads WHERE id = ?`, id).Scan(&data)
	if err == nil && dataType == "zstd" {
		// Only options can fail.
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(lines.Limit))
		defer decoder.Close()
		data, err = decoder.DecodeAll(data, nil)
	}
	if err != nil {
		return t, err
	}
	if t, err = transcript.DecodeAnyCase[thread](data); err == nil && t.Messages == nil {
		err = errors.New("it has no list of messages")
	}
	return t, err
}
