package store

import (
	"bytes"
	"compress/gzip"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/grams"
	"github.com/paddock-app/paddock/store/internal/pack"
)

// rewrite changes rows a few at a time, so that no run waits long to write. A row may
// have changed since it was found, so change reads it again.
func (x *scrubber) rewrite(ctx context.Context, keys []int64, change func(w *script, key int64)) error {
	for some := range slices.Chunk(keys, 64) {
		if err := x.changing(); err != nil {
			return err
		}
		if err := x.store.change(ctx, "take a secret out of the history", func(w *script) {
			for _, key := range some {
				change(w, key)
			}
		}); err != nil {
			return err
		}
	}
	return nil
}

// messages joins each message's chunks, since a secret may lie across them.
func (x *scrubber) messages(ctx context.Context) error {
	var found []int64
	var key int64
	var text string
	if err := each(ctx, x.store.db, []any{&key, &text}, func() bool {
		if x.all.String(text) != text {
			found = append(found, key)
		}
		return true
	}, `SELECT key, `+textOfMessage+` FROM messages m`); err != nil {
		return err
	}
	return x.rewrite(ctx, found, func(w *script, key int64) {
		w.scan([]any{&text}, `SELECT `+textOfMessage+` FROM messages m WHERE key = ?`, key)
		if deleted, _ := w.exec(`DELETE FROM chunks WHERE message = ?`, key); deleted > 0 {
			w.exec(`INSERT INTO chunks (message, text) VALUES (?, ?)`, key, x.all.String(text))
		}
	})
}

func (x *scrubber) blocks(ctx context.Context) error {
	var checking errgroup.Group
	checking.SetLimit(pack.Workers())
	var mu sync.Mutex
	var found []int64
	var key int64
	var data []byte
	err := each(ctx, x.store.db, []any{&key, &data}, func() bool {
		key, data := key, data
		check := func() error {
			if x.blockHolds(data) {
				mu.Lock()
				defer mu.Unlock()
				found = append(found, key)
			}
			return nil
		}
		checking.Go(func() error { return transcript.Safely(check) })
		return true
	}, `SELECT block, data FROM block_data`)
	if err := errors.Join(err, checking.Wait()); err != nil {
		return err
	}
	return x.rewrite(ctx, found, x.rewriteBlock)
}

// blockHolds is quick, and may err towards yes. It passes over a damaged block, of which
// nothing can be read.
func (x *scrubber) blockHolds(data []byte) bool {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	s.raw, _ = pack.Inflate(s.raw, data)
	if text := string(s.raw); x.all.String(text) != text {
		return true
	}
	for _, record := range pack.Records(s.raw) {
		input := record.Input()
		if x.mayBeEscaped && bytes.IndexByte(input, '\\') >= 0 && !bytes.Equal(x.all.JSON(input), input) {
			return true
		}
	}
	return false
}

func (x *scrubber) cleanBlock(data []byte) (messages []transcript.Message, changed bool) {
	messages, _ = pack.Unpack(data)
	for i, before := range messages {
		m := &messages[i]
		m.Redact(x.all)
		isSame := m.Text == before.Text && m.Tool == before.Tool && m.Preview == before.Preview &&
			bytes.Equal(m.Input, before.Input)
		changed = changed || !isSame
	}
	return messages, changed
}

func (x *scrubber) rewriteBlock(w *script, key int64) {
	var owner blockOwner
	var first int
	var slot sql.Null[int]
	var data []byte
	w.scan([]any{&owner.session, &owner.source, &owner.origin, &first, &slot, &data},
		`SELECT session, coalesce(source, 0), coalesce(origin, 0), first, slot, data
		FROM blocks JOIN block_data ON block = key WHERE key = ?`, key)
	messages, changed := x.cleanBlock(data)
	if !changed {
		return
	}
	w.exec(`DELETE FROM blocks WHERE key = ?`, key)
	w.insertBlocks(owner, first, pack.Blocks(messages))
	if slot.Valid { // The filter would let the secret be pieced together.
		dropSegments(w, []int{slot.V / grams.Slots})
	}
}

// A textColumn is one that can hold what a user or an agent wrote. Ids and paths are
// not among them.
type textColumn struct {
	table, name string
	// condition picks the rows.
	condition string
	clean     func(string) string
}

func (x *scrubber) columns(ctx context.Context) error {
	inJSON := func(doc string) string { return redactValue(x.all, doc) }
	columns := []textColumn{
		{table: "messages", name: "detail", condition: "true", clean: inJSON},
		{table: "sessions", name: "title", condition: "true", clean: x.cleanTitle},
		{table: "sessions", name: "name", condition: "true", clean: x.cleanTitle},
		{table: "sessions", name: "standing", condition: "true", clean: inJSON},
		{table: "runs", name: "label", condition: "true", clean: x.all.String},
		{table: "runs", name: "model", condition: "true", clean: x.all.String},
		{table: "runs", name: "effort", condition: "true", clean: x.all.String},
		{table: "usage", name: "model", condition: "true", clean: x.all.String},
		{table: "results", name: "doc", condition: "true", clean: inJSON},
		{table: "queued", name: "text", condition: "true", clean: x.all.String},
		{table: "comparisons", name: "doc", condition: "true", clean: inJSON},
		{table: "comparison_entries", name: "doc", condition: "true", clean: inJSON},
		{table: "picks", name: "agent", condition: "true", clean: x.all.String},
		{table: "picks", name: "model", condition: "true", clean: x.all.String},
		{table: "picks", name: "effort", condition: "true", clean: x.all.String},
		{table: "picks", name: "apis", condition: "true", clean: inJSON},
		{table: "sources", name: "problem", condition: "true", clean: x.all.String},
		{table: "copies", name: "problem", condition: "true", clean: x.all.String},
		{table: "settings", name: "value", condition: "name != '" + printsSetting + "'", clean: inJSON},
	}
	// A variable that a run happens to have must not change what the user saved.
	if x.keys != nil {
		columns = append(columns, textColumn{
			table: "saved", name: "doc", condition: "kind != '" + KeyKind + "'", clean: x.cleanSaved,
		})
	}
	for _, c := range columns {
		if err := x.column(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

func (x *scrubber) column(ctx context.Context, c textColumn) error {
	var found []int64
	var key int64
	var text string
	selection := `SELECT rowid, ` + c.name + ` FROM ` + c.table + ` WHERE ` + c.condition
	if err := each(ctx, x.store.db, []any{&key, &text}, func() bool {
		if c.clean(text) != text {
			found = append(found, key)
		}
		return true
	}, selection); err != nil {
		return err
	}
	return x.rewrite(ctx, found, func(w *script, row int64) {
		text = ""
		w.scan([]any{&key, &text}, selection+` AND rowid = ?`, row)
		if clean := c.clean(text); clean != text {
			w.exec(`UPDATE `+c.table+` SET `+c.name+` = ? WHERE rowid = ?`, clean, row)
		}
	})
}

// redactValue keeps JSON valid.
func redactValue(r *redact.Redactor, value string) string {
	if json.Valid([]byte(value)) {
		return string(r.JSON([]byte(value)))
	}
	return r.String(value)
}

// cleanSaved also looks into a thing that was saved as bytes: a transform's code, or
// an API's compressed document.
func (x *scrubber) cleanSaved(doc string) string {
	var data []byte
	if doc[:min(len(doc), 1)] != `"` || json.Unmarshal([]byte(doc), &data) != nil {
		return redactValue(x.keys, doc)
	}
	reader, err := gzip.NewReader(bytes.NewReader(data))
	compressed := err == nil
	if compressed {
		if data, err = io.ReadAll(reader); err != nil {
			return doc
		}
	}
	clean := redactValue(x.keys, string(data))
	isModule := bytes.HasPrefix(data, []byte("\x00asm")) || !utf8.Valid(data) // Its offsets must hold.
	if isModule || clean == string(data) {
		return doc
	}
	data = []byte(clean)
	if compressed {
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		_, _ = writer.Write(data) // A buffer can't fail.
		_ = writer.Close()
		data = packed.Bytes()
	}
	changed, _ := json.Marshal(data)
	return string(changed)
}
