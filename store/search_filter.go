package store

import (
	"context"
	"database/sql"
	"encoding/binary"
	"math"
	"slices"

	"github.com/paddock-app/paddock/store/internal/grams"
)

// possibleSlots has a zero byte for each slot that the filter rules out.
func possibleSlots(ctx context.Context, db querier, wanted []grams.Gram) ([]byte, error) {
	count, err := countSegments(ctx, db)
	if err != nil {
		return nil, err
	}
	masks := slices.Repeat([]uint64{math.MaxUint64}, count)
	for _, gram := range wanted {
		if err := narrowSlots(ctx, db, gram, masks); err != nil {
			return nil, err
		}
	}
	return slotsOf(masks), nil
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

// narrowSlots clears, in the mask of each segment, the slots that lack a gram.
func narrowSlots(ctx context.Context, db querier, gram grams.Gram, masks []uint64) error {
	var places []int
	for segment, mask := range masks {
		if mask != 0 {
			places = append(places, placeOf(segment, gram.In(segment)))
		}
	}
	return readProbes(ctx, db, places, grams.WordSize, func(segment int, word sql.RawBytes) {
		masks[segment] &= binary.LittleEndian.Uint64(word)
	})
}

const offsetBits = 16

// placeOf packs the key of a probe's page and its offset into one number.
func placeOf(segment int, probe grams.Probe) int {
	return (segment*grams.Pages+probe.Page)<<offsetBits | probe.Offset
}

// readProbes visits so many bytes at each place.
func readProbes(ctx context.Context, db querier, places []int, size int, visit func(int, sql.RawBytes)) error {
	var key int
	var bits sql.RawBytes
	return each(ctx, db, []any{&key, &bits}, func() bool {
		visit(key/grams.Pages, bits)
		return true
	}, `SELECT filter.key, substr(bits, value % (1 << ?1) + 1, ?2)
		FROM json_each(?3) CROSS JOIN filter ON filter.key = value >> ?1`, offsetBits, size, asJSON(places))
}
