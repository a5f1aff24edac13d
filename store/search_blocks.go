package store

import (
	"context"
	"math"
)

// firstRound is how many blocks a search starts with.
const firstRound = 1024

// searchBlocks goes back in time in ever larger rounds, so that a search which soon has
// enough hits reads little of the filter.
func (x *searcher) searchBlocks(ctx context.Context, db querier) error {
	filter, err := newSlotFilter(ctx, db, x.query)
	if err != nil {
		return err
	}
	left := span{from: x.wanted().from, to: math.MaxInt64}
	for blocks := firstRound; left.from <= left.to; blocks += blocks / 3 {
		round, err := filter.readNewest(ctx, db, left, blocks)
		if err != nil {
			return err
		}
		if err := x.searchRound(ctx, db, round, slotsOf(filter.masks)); err != nil {
			return err
		}
		left = span{from: x.wanted().from, to: round.from - 1}
	}
	return nil
}

// searchRound looks in the blocks that end in a span, but for those whose slot has a zero byte.
func (x *searcher) searchRound(ctx context.Context, db querier, ends span, possible []byte) error {
	condition, args := x.where()
	var c candidate
	return each(ctx, db, c.fields(&c.session.source, &c.first, &c.newest, uncopied{&c.data}), func() bool {
		x.waiting <- c
		return c.newest >= x.wanted().from
	}, `SELECT `+candidateColumns+`, coalesce(source, 0), first, newest,
		(SELECT data FROM block_data WHERE block = b.key)
		FROM blocks b INDEXED BY blocks_by_time CROSS JOIN sessions s ON s.key = b.session
		WHERE newest BETWEEN ? AND ? AND substr(?, slot + 1, 1) IS NOT x'00' AND oldest <= ? AND kinds & ?
		AND `+notACopy+` AND `+condition+` ORDER BY newest DESC`,
		append([]any{ends.from, ends.to, possible, x.wanted().to, x.kinds}, args...)...)
}
