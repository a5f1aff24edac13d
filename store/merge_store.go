package store

import (
	"cmp"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/importer"
	"github.com/paddock-app/paddock/store/internal/pack"
)

// merged says what came of a source in another store.
type merged struct{ messages, damagedBlocks int }

// A storeMerger takes one source over from another store, as if that were a copy of its file.
type storeMerger struct {
	*sourceWriter
	from     querier
	redactor *redact.Redactor
	// names has those of the other store's sources that get another here, by their key.
	names map[int64]string
	// theirs is the source's key in the other store.
	theirs, session int64
	job             *job
}

// mergeSource adds what another store has of one of its sources to a session of this
// one, by the rule of an import. Twice is the same as once. The session's runs must be in.
func (m *storeMerger) mergeSource(theirs, session int64) (result merged) {
	m.theirs = theirs
	m.job = &job{Job: importer.Job{IsCopy: true}}
	m.job.Key = m.ourSource(theirs)
	m.scan([]any{&m.session},
		`UPDATE sources SET session = coalesce(session, ?) WHERE key = ? RETURNING session`, session, m.job.Key)
	m.job.merger = newMerger(m.script, m.session, m.job.Key, nil)

	type block struct{ key, origin int64 }
	blocks, err := query(m.ctx, m.from, func(b *block) []any { return []any{&b.key, &b.origin} },
		`SELECT key, coalesce(origin, 0) FROM blocks
		WHERE session = (SELECT session FROM sources WHERE key = ?1) AND source = ?1 ORDER BY first`, theirs)
	m.fail(err)
	batch := &transcript.Batch{More: true}
	var origin int64
	size := 0
	for _, b := range blocks {
		messages, err := pack.Unpack(m.blob(`SELECT data FROM block_data WHERE block = ?`, b.key))
		if err != nil {
			result.damagedBlocks++
			continue
		}
		if b.origin != origin || size > importer.CommitAt/pack.BlockSize {
			m.addBatch(batch, origin)
			batch = &transcript.Batch{More: true}
			origin = b.origin
			size = 0
		}
		batch.Messages = append(batch.Messages, messages...)
		size++
	}
	m.addBatch(batch, origin)
	m.addBatch(m.usageAndUndone(), 0)
	result.messages = m.job.merger.added
	return result
}

// blob returns nil for what can't be read.
func (m *storeMerger) blob(statement string, key int64) (data []byte) {
	if each(m.ctx, m.from, []any{&data}, func() bool { return false }, statement, key) != nil {
		return nil
	}
	return data
}

func (m *storeMerger) usageAndUndone() *transcript.Batch {
	spans, err := query(m.ctx, m.from, func(s *transcript.Span) []any { return []any{&s.From.At, &s.To.At} },
		`SELECT since, until FROM undone WHERE source = ?`, m.theirs)
	m.fail(err)
	usage := pack.AppendRequests(nil, m.blob(`SELECT data FROM requests WHERE source = ?`, m.theirs))
	return &transcript.Batch{More: true, Usage: usage, TakenBack: spans}
}

// ourSource finds or makes the row here. A new one that an old parser read keeps its
// stamp, which tells the next import whether its file is the same.
func (m *storeMerger) ourSource(theirs int64) (ours int64) {
	var runtime, name string
	var stamp transcript.Stamp
	var found, outdated, restricted bool
	m.fail(each(m.ctx, m.from, []any{&found, &runtime, &name, &stamp.Size, &stamp.Modified, &outdated, &restricted},
		func() bool { return false },
		`SELECT 1, runtime, name, iif(outdated, size, -1), modified, outdated, restricted
			FROM sources WHERE key = ?`, theirs))
	if !found {
		return noOrigin
	}
	m.scan([]any{&ours}, `INSERT INTO sources (runtime, name, size, modified, outdated, restricted)
		VALUES (?, ?, ?, ?, ?, ?6) ON CONFLICT DO UPDATE SET restricted = restricted OR ?6 RETURNING key`,
		runtime, cmp.Or(m.names[theirs], name), stamp.Size, stamp.Modified, outdated, restricted)
	return ours
}

func (m *storeMerger) addBatch(batch *transcript.Batch, origin int64) {
	batch.Redact(m.redactor)
	p := newPiece(importer.Pack(batch), m.job)
	p.restored = true
	if origin != 0 { // These steps are their owner's here too, unless a source has them already.
		p.origin = m.ourSource(origin)
		m.claim(p.origin, p.Steps, p.Usage)
	}
	m.add(p, m.session)
}

// mergeSteps comes after the last mergeSource. It takes over the steps that have no
// message or request, such as those of format 2's prompts.
func (m *storeMerger) mergeSteps() {
	ours := map[int64]int64{}
	var theirs int64
	var keys string
	m.fail(each(m.ctx, m.from, []any{&theirs, &keys}, func() bool {
		if ours[theirs] == 0 {
			ours[theirs] = m.ourSource(theirs)
		}
		m.exec(`INSERT OR IGNORE INTO steps SELECT value, ? FROM json_each(?)`, ours[theirs], keys)
		return m.err == nil
	}, `SELECT source, json_group_array(key) FROM steps GROUP BY source`))
}
