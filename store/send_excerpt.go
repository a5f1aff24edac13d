package store

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/paddock-app/paddock/internal/capture"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/pack"
	"github.com/paddock-app/paddock/store/transfer"
)

// A sentCursor says how much has been sent of each run and source of a session, by their keys.
type sentCursor struct{ Runs, Sources map[int64]sentPart }

type sentPart struct {
	// Whole is the version that was sent to its end.
	Whole string `json:",omitempty"`
	// Count is how many messages of a run, or blocks of a source, need not be sent again,
	// as long as they still come to Digest.
	Count  int    `json:",omitempty"`
	Digest string `json:",omitempty"`
}

// An excerpter reads one reply, from one moment of the store.
type excerpter struct {
	ctx context.Context
	db  querier
	// room is how many more bytes the reply may take.
	room int
}

// Excerpts is the sender's side of [transfer.Sender.Fetch].
func (s *Store) Excerpts(ctx context.Context, wants []transfer.Want) (excerpts []transfer.Excerpt, err error) {
	err = s.read(ctx, "read the sessions", func(db querier) error {
		x := &excerpter{ctx: ctx, db: db, room: transfer.ReplyBytes}
		for _, want := range wants {
			excerpt, err := x.excerpt(want)
			if IsDamage(err) {
				excerpt = transfer.Excerpt{Damaged: true}
			} else if err != nil {
				return err
			}
			excerpts = append(excerpts, excerpt)
			if x.room <= 0 {
				break
			}
		}
		return nil
	})
	return excerpts, err
}

func (x *excerpter) excerpt(want transfer.Want) (transfer.Excerpt, error) {
	var key int64
	var s transfer.Session
	found, err := scan(x.ctx, x.db, []any{
		&key, &s.ID, &s.Runtime, &s.NativeID, &s.Title, &s.Name, &s.Root, &s.Dir, &s.Account,
		&s.StartedAt, &s.UpdatedAt, &s.ReadAt, &s.Titled, &s.Starred, &s.Scripted, &s.Archived,
		&s.Resumable, &s.Restricted, &s.AwaitsFork, &s.Parent, &s.LinkKind, &s.LinkUntil,
	}, `SELECT key, id, runtime, native_id, title, name, root, cwd, account,
		started_at, updated_at, read_at, titled, starred, scripted, archived,
		`+isResumable+`, id IN restricted_sessions, (`+awaitsFork+`) IS true,
		coalesce(parent, ''), coalesce(kind, ''), until
		FROM sessions s LEFT JOIN links ON child = id WHERE id = ? AND machine = ''`, want.ID)
	if !found || err != nil {
		return transfer.Excerpt{}, err
	}
	cursor := sentCursor{Runs: map[int64]sentPart{}, Sources: map[int64]sentPart{}}
	_ = json.Unmarshal([]byte(want.Cursor), &cursor) // Without one, all is sent.
	excerpt := transfer.Excerpt{Session: &s}
	// Runs come first, since the receiver leaves out of a transcript what they repeat.
	if err := x.addRuns(&excerpt, key, cursor.Runs); err != nil {
		return excerpt, err
	}
	if err := x.addSources(&excerpt, key, cursor.Sources); err != nil {
		return excerpt, err
	}
	doc, _ := json.Marshal(cursor)
	excerpt.Cursor = string(doc)
	x.room -= 4*transfer.RowBytes + len(doc)
	return excerpt, nil
}

func (x *excerpter) addRuns(excerpt *transfer.Excerpt, session int64, sent map[int64]sentPart) error {
	type run struct {
		key     int64
		version string
		transfer.Run
	}
	runs, err := query(x.ctx, x.db, func(r *run) []any {
		return []any{
			&r.key, &r.version, &r.ID, &r.Number, &r.Label, &r.Model, &r.Effort, &r.PermissionMode,
			&r.Status, &r.Owner, &r.StartedAt, &r.EndedAt,
		}
	}, `SELECT key, `+versionOfRun+`, id, number, label, model, effort, permission_mode,
		status, owner, started_at, ended_at
		FROM runs r WHERE session = ? AND status != 'running' ORDER BY number`, session)
	if err != nil {
		return err
	}
	for _, r := range runs {
		version := shortHash(r.version)
		if sent[r.key].Whole == version {
			continue
		}
		if x.room <= 0 {
			excerpt.More = true
			break
		}
		if sent[r.key].Digest == version {
			r.Skipped = sent[r.key].Count
		} else if err := x.readOutcome(&r.Run, r.key); err != nil {
			return err
		}
		if err := x.readMessages(&r.Run, r.key); err != nil {
			return err
		}
		sent[r.key] = sentPart{Whole: version}
		if count := r.Skipped + len(r.Messages); count < r.Total {
			sent[r.key] = sentPart{Count: count, Digest: version}
			excerpt.More = true
		}
		excerpt.Runs = append(excerpt.Runs, r.Run)
	}
	return nil
}

func (x *excerpter) readOutcome(run *transfer.Run, key int64) (err error) {
	run.Usage, err = query(x.ctx, x.db, func(u *transfer.Usage) []any {
		return []any{
			&u.At, &u.Model, &u.Input, &u.Output, &u.CacheRead, &u.CacheWrite, &u.CacheWrite1h, &u.Reasoning,
			&u.CostUSD, &u.CostSource,
		}
	}, `SELECT at, model, input, output, cache_read, cache_write, cache_write_1h, reasoning,
		cost_usd, coalesce(cost_source, '') FROM usage WHERE run = ? ORDER BY rowid`, key)
	if err != nil {
		return err
	}
	_, err = scan(x.ctx, x.db, []any{&run.Result, &run.OutputIsLastText},
		`SELECT doc, output_is_last_text FROM results WHERE run = ? AND octet_length(doc) < ?`,
		key, transfer.MessageBytes/2)
	x.room -= transfer.RowBytes*(1+len(run.Usage)) + len(run.Result)
	return err
}

func (x *excerpter) readMessages(run *transfer.Run, key int64) error {
	keys, err := query(x.ctx, x.db, single[int64], `SELECT key FROM messages WHERE run = ? ORDER BY key`, key)
	if err != nil {
		return err
	}
	run.Total = len(keys)
	for _, key := range keys[min(max(run.Skipped, 0), len(keys)):] {
		var m transfer.Message
		_, err := scan(x.ctx, x.db, []any{&m.Role, &m.Kind, &m.ParentID, &m.At, &m.Detail, &m.Text},
			`SELECT role, kind, parent_id, at, detail, `+textOfMessage+` FROM messages m WHERE key = ?`, key)
		if err == nil && m.Role == runtimes.RoleUser {
			m.Images, err = imagesOf(x.ctx, x.db, strconv.FormatInt(key, 10))
		}
		if err != nil {
			return err
		}
		shortenRecorded(&m)
		run.Messages = append(run.Messages, m)
		x.room -= m.Size()
		if x.room <= 0 {
			break
		}
	}
	return nil
}

// shortenRecorded cuts a message that no reply could hold.
func shortenRecorded(m *transfer.Message) {
	if m.Size() <= transfer.MessageBytes {
		return
	}
	m.Text = []byte(capture.Clip(string(m.Text), transfer.MessageBytes/2))
	for m.Size() > transfer.MessageBytes && len(m.Images) > 0 {
		m.Images = m.Images[:len(m.Images)-1]
	}
	if m.Size() > transfer.MessageBytes {
		var detail Detail
		_ = json.Unmarshal(m.Detail, &detail)
		m.Detail, _ = json.Marshal(Detail{ToolName: detail.ToolName, CallID: detail.CallID, Failed: detail.Failed})
	}
}

func (x *excerpter) addSources(excerpt *transfer.Excerpt, session int64, sent map[int64]sentPart) error {
	type source struct {
		key     int64
		version string
		transfer.Source
	}
	sources, err := query(x.ctx, x.db, func(s *source) []any { return []any{&s.key, &s.version, &s.Runtime, &s.Name} },
		`SELECT key, `+versionOfSource+`, runtime, name FROM sources o WHERE session = ? AND size != ? ORDER BY key`,
		session, previewSize)
	if err != nil {
		return err
	}
	for _, s := range sources {
		version := shortHash(s.version, s.Name)
		if sent[s.key].Whole == version {
			continue
		}
		if x.room <= 0 {
			excerpt.More = true
			break
		}
		part, err := x.readBlocks(&s.Source, session, s.key, sent[s.key])
		if err == nil && s.Ends {
			part.Whole = version
			err = x.readRequests(&s.Source, s.key)
		}
		if err != nil {
			return err
		}
		sent[s.key] = part
		excerpt.More = excerpt.More || !s.Ends
		excerpt.Sources = append(excerpt.Sources, s.Source)
	}
	return nil
}

type sentBlock struct {
	key, count, size int
	isCopy           bool
	origin           transfer.Origin
}

func digestOfBlocks(blocks []sentBlock) string {
	var heads []byte
	for _, b := range blocks {
		heads = fmt.Appendln(heads, b.key, b.count, b.size)
	}
	return shortHash(string(heads))
}

// readBlocks goes on after the blocks that were sent. If any of those has changed, it starts again.
func (x *excerpter) readBlocks(source *transfer.Source, session, key int64, sent sentPart) (sentPart, error) {
	blocks, err := query(x.ctx, x.db, func(b *sentBlock) []any {
		return []any{&b.key, &b.count, &b.size, &b.isCopy, &b.origin.SessionID, &b.origin.Runtime, &b.origin.Name}
	}, `SELECT b.key, count, b.size, origin NOT NULL, coalesce(s.id, ''), coalesce(o.runtime, ''), coalesce(o.name, '')
		FROM blocks b LEFT JOIN sources o ON o.key = origin LEFT JOIN sessions s ON s.key = o.session
		WHERE b.session = ? AND source = ? ORDER BY first`, session, key)
	if err != nil {
		return sent, err
	}
	next := sent.Count
	if next < 0 || next >= len(blocks) || digestOfBlocks(blocks[:next]) != sent.Digest {
		next = 0
	}
	source.Restart = next == 0
	for ; next < len(blocks) && x.room > 0; next++ {
		head := blocks[next]
		var block transfer.Block
		_, err := scan(x.ctx, x.db, []any{&block.Data}, `SELECT data FROM block_data WHERE block = ?`, head.key)
		if err == nil && head.size > transfer.MessageBytes {
			block.Data, err = shortenBlock(block.Data)
		}
		if err != nil {
			return sent, err
		}
		if head.isCopy {
			block.Origin = &head.origin
		}
		source.Blocks = append(source.Blocks, block)
		x.room -= head.size + head.count*transfer.RowBytes
	}
	source.Ends = next == len(blocks)
	if source.Ends {
		next = max(next-1, 0)
	}
	return sentPart{Count: next, Digest: digestOfBlocks(blocks[:next])}, nil
}

// shortenBlock takes one that no reply could hold. Such a block has one message.
func shortenBlock(data []byte) ([]byte, error) {
	messages, err := pack.Unpack(data)
	if err != nil || len(messages) != 1 {
		return nil, ErrDamaged
	}
	m := &messages[0]
	m.Text = capture.Clip(m.Text, transfer.MessageBytes/2)
	m.Input = nil
	m.Preview = transcript.Preview{}
	return pack.Blocks(messages)[0].Data, nil
}

func (x *excerpter) readRequests(source *transfer.Source, key int64) (err error) {
	source.Undone, err = query(x.ctx, x.db, func(s *transcript.Span) []any { return []any{&s.From.At, &s.To.At} },
		`SELECT since, until FROM undone WHERE source = ?`, key)
	if err == nil {
		_, err = scan(x.ctx, x.db, []any{&source.Requests}, `SELECT data FROM requests WHERE source = ?`, key)
	}
	x.room -= transfer.RowBytes*(1+len(source.Undone)) + len(source.Requests)
	return err
}
