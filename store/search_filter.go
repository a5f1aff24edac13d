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
	count, err := query(ctx, db, single[int], `SELECT coalesce(max(key) / ? + 1, 0) FROM filter`, grams.Pages)
	if err != nil {
		return nil, err
	}
	masks := slices.Repeat([]uint64{math.MaxUint64}, count[0])
	for _, gram := range wanted {
		if err := narrowSlots(ctx, db, gram, masks); err != nil {
			return nil, err
		}
	}
	possible := make([]byte, len(masks)*grams.Slots)
	for segment, mask := range masks {
		for slot := range grams.Slots {
			possible[segment*grams.Slots+slot] = byte(mask >> slot & 1)
		}
	}
	return possible, nil
}

// narrowSlots clears, in the mask of each segment, the slots that lack a gram.
func narrowSlots(ctx context.Context, db querier, gram grams.Gram, masks []uint64) error {
	const offsetBits = 16
	places := []int{}
	for segment, mask := range masks {
		if mask != 0 {
			probe := gram.In(segment)
			places = append(places, (segment*grams.Pages+probe.Page)<<offsetBits|probe.Offset)
		}
	}
	var key int
	var word sql.RawBytes
	return each(ctx, db, []any{&key, &word}, func() bool {
		masks[key/grams.Pages] &= binary.LittleEndian.Uint64(word)
		return true
	}, `SELECT filter.key, substr(bits, value % (1 << ?1) + 1, ?2)
		FROM json_each(?3) CROSS JOIN filter ON filter.key = value >> ?1`, offsetBits, grams.WordSize, asJSON(places))
}
