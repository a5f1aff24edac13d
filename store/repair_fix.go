package store

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/pack"
)

// fixRows is the part of a repair that knows what the rows mean, in the current format.
func (r *rescue) fixRows() {
	r.fixValues()
	r.fixBlocks()
	r.fixRunText()
	r.fixStandIns()
	r.fail(fillRoots(r.ctx, r.tx))
	// Any run may have had a secret that an import would not know. Up to format 3, the table had another name.
	if r.lostIn["restricted_sessions"] || r.lostIn["withheld"] {
		r.exec(`INSERT OR IGNORE INTO restricted_sessions
			SELECT id FROM sessions WHERE key IN (SELECT session FROM runs)`)
	}
	// The copies of runs' text are made again, from what is left.
	r.exec(`DELETE FROM blocks WHERE source IS NULL`)
	r.exec(`UPDATE runs SET packed = 0`)
	forgetProgress(r.script)
}

// emptiedValues has the statements for rows that are worth keeping without their bad value.
var emptiedValues = map[string]string{
	"messages": `UPDATE messages SET detail = '{}'`,
	"picks":    `UPDATE picks SET apis = '[]'`,
	"queued":   `UPDATE queued SET text = substr(text, 1), images = iif(json_valid(images), images, 'null')`,
	"sessions": `UPDATE sessions SET standing = '{}'`,
}

func (r *rescue) fixValues() {
	r.exec(`UPDATE messages SET detail = '{}' WHERE detail = ''`) // Those of stand-ins.
	for _, name := range slices.Sorted(maps.Keys(badValues)) {
		var keys []int64
		var key int64
		r.each([]any{&key}, func() { keys = append(keys, key) }, `SELECT rowid FROM `+name+` WHERE `+badValues[name])
		for _, key := range keys {
			r.lostIn[name] = true
			r.noteHarm(name, key)
			r.exec(cmp.Or(emptiedValues[name], `DELETE FROM `+name)+` WHERE rowid = ?`, key)
		}
	}
	r.exec(`DELETE FROM messages WHERE kind = ? AND detail = '{}'`, KindEvent) // Nothing is left of them.
}

// fixBlocks drops those that can't be unpacked, and measures the stand-ins again.
func (r *rescue) fixBlocks() {
	unreadable, err := unreadableBlocks(r.ctx, r.tx)
	r.fail(err)
	for _, key := range unreadable {
		var session int64
		r.each([]any{&session}, func() { r.harmed[session], r.lostIn["block_data"] = true, true },
			`SELECT session FROM blocks WHERE key = ? AND source NOT NULL`, key)
		r.exec(`DELETE FROM blocks WHERE key = ?`, key)
	}
	measured := map[int64]pack.Block{}
	var key int64
	var data []byte
	r.each([]any{&key, &data}, func() {
		messages, _ := pack.Unpack(data)
		whole := pack.Block{Oldest: math.MaxInt64}
		for _, b := range pack.Blocks(messages) {
			whole.Count += b.Count
			whole.Size += b.Size
			whole.Kinds |= b.Kinds
			whole.Oldest = min(whole.Oldest, b.Oldest)
			whole.Newest = max(whole.Newest, b.Newest)
		}
		measured[key] = whole
	}, `SELECT key, data FROM blocks JOIN block_data ON block = key WHERE size = 0 OR count = 0`)
	for key, b := range measured {
		r.exec(`UPDATE blocks SET count = ?, size = ?, kinds = ?, oldest = ?, newest = ? WHERE key = ?`,
			b.Count, b.Size, b.Kinds, b.Oldest, b.Newest, key)
	}
}

// fixRunText takes what a run's messages have lost from their copy in the blocks.
func (r *rescue) fixRunText() {
	r.fail(eachRunCopy(r.ctx, r.tx, func(key int64, copied transcript.Message) {
		r.exec(`UPDATE messages SET role = ?, kind = ?, at = ? WHERE key = ? AND role = ''`,
			copied.Kind.Role(), cmp.Or(kinds[copied.Kind], KindText), copied.At, key)
		text := copied.Text
		r.scan([]any{&text}, `SELECT `+textOfMessage+` FROM messages m WHERE key = ?`, key)
		if text != copied.Text && (r.lostIn["chunks"] || strings.HasSuffix(text, "\x00")) {
			r.exec(`DELETE FROM chunks WHERE message = ?`, key)
			r.exec(`INSERT INTO chunks (message, text) VALUES (?, ?)`, key, copied.Text)
		}
	}))
}

// eachRunCopy visits the copies of runs' messages that can be read.
func eachRunCopy(ctx context.Context, db querier, visit func(key int64, copied transcript.Message)) error {
	var data []byte
	return each(ctx, db, []any{&data}, func() bool {
		messages, _ := pack.Unpack(data)
		for _, m := range messages {
			if key, err := strconv.ParseInt(m.ID, 10, 64); err == nil {
				visit(key, m)
			}
		}
		return true
	}, `SELECT data FROM blocks CROSS JOIN block_data ON block = key WHERE source IS NULL`)
}

// fixStandIns fills in what the indexes could not tell of a lost row.
func (r *rescue) fixStandIns() {
	r.exec(`UPDATE runs SET status = ?, (started_at, ended_at) = (
		SELECT coalesce(min(at) - 2000, 0), coalesce(max(at) + 2000, 0) FROM messages WHERE run = runs.key AND at != 0
	) WHERE status = '' OR started_at = 0`, StatusInterrupted)
	r.exec(`UPDATE messages SET role = 'system', kind = ?,
		at = coalesce((SELECT started_at FROM runs WHERE key = run), 0) WHERE role = ''`, KindNotice)
	var keys []int64
	var key int64
	r.each([]any{&key}, func() { keys = append(keys, key) },
		`SELECT key FROM sessions WHERE started_at = 0 AND title = ''`)
	for _, key := range keys {
		r.exec(`UPDATE sessions SET title = ?2, first_prompt_at = iif(?2 = '', NULL, ?3), started_at = coalesce((
			SELECT min(at) FROM (SELECT oldest AS at FROM blocks WHERE session = ?1
		UNION SELECT started_at FROM runs WHERE session = ?1)
		), updated_at) WHERE key = ?1`, key, titleOf(r.firstPrompt(key)), int64(unknownPrompt))
	}
}

func (r *rescue) firstPrompt(session int64) (text string) {
	var data []byte
	r.scan([]any{&data}, `SELECT data FROM blocks JOIN block_data ON block = key
		WHERE session = ? ORDER BY oldest LIMIT 1`, session)
	messages, _ := pack.Unpack(data)
	for _, m := range messages {
		if m.Kind == transcript.Prompt && m.Subagent == "" {
			return m.Text
		}
	}
	r.scan([]any{&text}, `SELECT `+textOfMessage+` FROM messages m
		WHERE session = ? AND role = 'user' ORDER BY key LIMIT 1`, session)
	return text
}
