package store

import (
	"context"
	"database/sql"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/paddock-app/paddock/store/internal/grams"
)

// A slotFilter tells which slots can't have a query's grams. It reads a segment only when
// it is asked to, and rules out nothing in the others.
type slotFilter struct {
	grams     []grams.Gram
	essential int
	// masks has, for each segment, a bit for each slot that may match.
	masks  []uint64
	isRead []bool
}

func newSlotFilter(ctx context.Context, db querier, query grams.Query) (*slotFilter, error) {
	count, err := countSegments(ctx, db)
	if err != nil {
		return nil, err
	}
	f := &slotFilter{masks: slices.Repeat([]uint64{math.MaxUint64}, count), isRead: make([]bool, count)}
	f.grams, f.essential = query.Grams()
	return f, nil
}

// readNewest reads the segments of so many of the newest blocks that end in a span. It returns
// the part of the span in which those end.
func (f *slotFilter) readNewest(ctx context.Context, db querier, ends span, blocks int) (span, error) {
	var count int
	var oldest int64
	var segments []int
	_, err := scan(ctx, db, []any{&count, &oldest, fromJSON{&segments}},
		`SELECT count(*), coalesce(min(newest), 0), json_group_array(DISTINCT coalesce(slot / ?, -1)) FROM (
			SELECT newest, slot FROM blocks INDEXED BY blocks_by_time
			WHERE newest BETWEEN ? AND ? ORDER BY newest DESC LIMIT ?
		)`, grams.Slots, ends.from, ends.to, blocks)
	if err != nil {
		return ends, err
	}
	if count == blocks {
		ends.from = oldest
	}
	return ends, f.read(ctx, db, segments)
}

// read clears, in the mask of each of the segments, the slots that lack a gram.
func (f *slotFilter) read(ctx context.Context, db querier, segments []int) error {
	segments = slices.DeleteFunc(segments, func(n int) bool { return n < 0 || n >= len(f.masks) || f.isRead[n] })
	slices.Sort(segments)
	for _, segment := range segments {
		f.isRead[segment] = true
	}
	for i, gram := range f.grams {
		var places []int
		for _, segment := range segments {
			// A last slot that has the essential grams is likely a hit, and further probes would be wasted.
			if left := bits.OnesCount64(f.masks[segment]); left > 1 || left == 1 && i < f.essential {
				places = append(places, placeOf(segment, gram.In(segment)))
			}
		}
		if len(places) == 0 {
			break
		}
		err := readProbes(ctx, db, places, grams.WordSize, func(segment int, word sql.RawBytes) {
			f.masks[segment] &= binary.LittleEndian.Uint64(word)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func countSegments(ctx context.Context, db querier) (count int, err error) {
	_, err = scan(ctx, db, []any{&count}, `SELECT coalesce(max(key) / ? + 1, 0) FROM filter`, grams.Pages)
	return count, err
}

// slotsOf turns each segment's mask into a byte for each of its slots.
func slotsOf(masks []uint64) []byte {
	slots := make([]byte, len(masks)*grams.Slots)
	for segment, mask := range masks {
		for slot := range grams.Slots {
			slots[segment*grams.Slots+slot] = byte(mask >> slot & 1)
		}
	}
	return slots
}

const offsetBits = 16

// placeOf packs the key of a probe's page and its offset into one number.
func placeOf(segment int, probe grams.Probe) int {
	return (segment*grams.Pages+probe.Page)<<offsetBits | probe.Offset
}

// readProbes visits so many bytes at each place.
func readProbes(ctx context.Context, db querier, places []int, size int, visit func(int, sql.RawBytes)) error {
	var key int
	var words sql.RawBytes
	return each(ctx, db, []any{&key, &words}, func() bool {
		visit(key/grams.Pages, words)
		return true
	}, `SELECT filter.key, substr(bits, value % (1 << ?1) + 1, ?2)
		FROM json_each(?3) CROSS JOIN filter ON filter.key = value >> ?1`, offsetBits, size, asJSON(places))
}
