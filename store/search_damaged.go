package store

import (
	"context"
	"errors"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/pack"
)

// searchAroundDamage starts a search again that has met damage. It uses no filter, and
// reads each run and block by itself, so that one which fails costs no other.
func (s *Store) searchAroundDamage(ctx context.Context, x *searcher) error {
	x.hits, x.span = []Hit{}, x.Search.span()
	err := eachReadableKey(ctx, s.db, "runs", func(key int64) error { return x.searchOneRun(ctx, s.db, key) })
	if err != nil {
		return err
	}
	condition, args := x.where()
	return eachReadableKey(ctx, s.db, "blocks", func(key int64) error {
		fields := func(c *candidate) []any { return c.fields(&c.session.source, &c.first, &c.data) }
		found, err := query(ctx, s.db, fields,
			`SELECT `+candidateColumns+`, coalesce(source, 0), first, (SELECT data FROM block_data WHERE block = b.key)
			FROM blocks b CROSS JOIN sessions s ON s.key = b.session WHERE b.key = ? AND `+notACopy+` AND `+condition,
			append([]any{key}, args...)...)
		if len(found) == 0 {
			return err
		}
		return x.check(found[0])
	})
}

// searchOneRun passes over a run that has blocks. It reads no table that it can do without.
func (x *searcher) searchOneRun(ctx context.Context, db querier, key int64) error {
	condition, args := x.where()
	found, err := query(ctx, db, func(c *candidate) []any { return c.fields() },
		`SELECT `+candidateColumns+` FROM runs r CROSS JOIN sessions s ON s.key = r.session
		WHERE r.key = ? AND NOT packed AND `+condition, append([]any{key}, args...)...)
	if len(found) == 0 {
		return err
	}
	var messages []transcript.Message
	var m transcript.Message
	var role runtimes.Role
	err = each(ctx, db, []any{&m.ID, &role, &m.At, &m.Text}, func() bool {
		m.Kind = kindOfRole[role]
		messages = append(messages, m)
		return true
	}, `SELECT key, role, at, `+textOfMessage+` FROM messages m WHERE run = ? AND `+inHistory+` ORDER BY key`,
		key)
	c := found[0]
	for _, block := range pack.Blocks(messages) {
		c.data = block.Data
		err = errors.Join(err, x.check(c))
		c.first += block.Count
	}
	return err
}

// eachReadableKey visits a table's rows in order, and passes over damage, also in visit.
func eachReadableKey(ctx context.Context, db querier, table string, visit func(key int64) error) error {
	// A damaged page is stepped over key by key. Only a hole that no page could fill is leapt.
	const keysOnAPage, farthestLeap = 2048, 1 << 40
	var next int64
	failures := 0
	step := int64(1)
	for step < farthestLeap {
		keys, err := query(ctx, db, single[int64], `SELECT rowid FROM `+table+` NOT INDEXED WHERE rowid >= ?`, next)
		for _, key := range keys {
			if err := visit(key); err != nil && !IsDamage(err) {
				return err
			}
			next = key + 1
			failures = 0
			step = 1
		}
		if !IsDamage(err) {
			return err
		}
		failures++
		if failures > keysOnAPage {
			step *= 2
		}
		next += step
	}
	return nil
}
