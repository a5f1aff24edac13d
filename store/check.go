package store

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/grams"
	"github.com/paddock-app/paddock/store/internal/pack"
)

// Check reads the whole store, and describes each kind of damage that it finds.
func (s *Store) Check(ctx context.Context) (problems []string, _ error) {
	problems, err := s.check(ctx, checkPages, checkReferences, checkBlocks, checkValues, checkRunText, checkFilter)
	if err == nil && len(problems) == 0 && !s.readOnly {
		_ = os.Remove(s.damageMark()) // There is usually none.
	}
	if len(problems) > 0 {
		s.noteDamage(ErrDamaged)
	}
	return problems, err
}

// A Health is what can be said of a store in a moment.
type Health int

// The answers of [Store.QuickCheck].
const (
	Sound Health = iota
	Damaged
	// PartlyChecked is for a large store in which no damage has been met so far.
	PartlyChecked
)

// QuickCheck reads a small store whole, and a large one for a moment.
func (s *Store) QuickCheck(ctx context.Context) (Health, error) {
	const small, moment = 16 << 20, 200 * time.Millisecond
	if _, err := os.Stat(s.damageMark()); err == nil {
		return Damaged, nil
	}
	limited := ctx
	if info, err := os.Stat(s.path); err == nil && info.Size() > small {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, moment)
		defer cancel()
	}
	problems, err := s.check(limited, checkPages, checkBlocks, checkValues)
	switch {
	case len(problems) > 0:
		s.noteDamage(ErrDamaged)
		return Damaged, nil
	case limited.Err() != nil:
		return PartlyChecked, ctx.Err()
	}
	return Sound, err
}

// requireSound is for a copy, whose filter does not matter.
func (s *Store) requireSound(ctx context.Context) error {
	problems, err := s.check(ctx, checkPages, checkReferences, checkBlocks, checkValues)
	if len(problems) > 0 {
		return fmt.Errorf("%w: %s", ErrDamaged, problems[0])
	}
	return err
}

// A checker describes the damage of one kind.
type checker func(ctx context.Context, db querier) (problems []string, _ error)

func (s *Store) check(ctx context.Context, checkers ...checker) ([]string, error) {
	problems := []string{}
	for _, find := range checkers {
		err := s.read(ctx, "check the database", func(db querier) error {
			found, err := find(ctx, db)
			problems = append(problems, found...)
			return err
		})
		if err != nil && !IsDamage(err) {
			return problems, err
		}
		if err != nil && len(problems) == 0 { // Otherwise it has met what is known already.
			problems = append(problems, "A part of the file can't be read.")
		}
	}
	return problems, nil
}

// checkPages names the damaged tables, which takes a second pass only if there are any.
func checkPages(ctx context.Context, db querier) (problems []string, _ error) {
	if sound, err := isIntact(ctx, db, "1"); sound || err != nil {
		return nil, err
	}
	tables, err := readSchema(ctx, db)
	for _, t := range tables {
		if sound, err := isIntact(ctx, db, quoted(t.name)); err != nil {
			return problems, err
		} else if !sound {
			problems = append(problems, "Damaged pages hold "+contentsOf(t.name)+".")
		}
	}
	if len(problems) == 0 {
		problems = append(problems, "The file's own list of pages is damaged.")
	}
	return problems, err
}

// isIntact takes the name of a table, or the number of faults at which to stop.
func isIntact(ctx context.Context, db querier, argument string) (bool, error) {
	// Not through each, since ctx must be able to interrupt this one long step.
	rows, err := db.QueryContext(ctx, `PRAGMA integrity_check(`+argument+`)`)
	var verdict string
	if err == nil {
		defer rows.Close()
		if rows.Next() {
			err = rows.Scan(&verdict)
		}
		err = errors.Join(err, rows.Err(), ctx.Err())
	}
	if IsDamage(err) {
		return false, nil
	}
	return verdict == "ok", err
}

func checkReferences(ctx context.Context, db querier) (problems []string, _ error) {
	names, err := query(ctx, db, single[string], `SELECT DISTINCT "table" FROM pragma_foreign_key_check`)
	for _, name := range names {
		problems = append(problems, "Rows that belong to nothing are among "+contentsOf(name)+".")
	}
	return problems, err
}

func checkBlocks(ctx context.Context, db querier) ([]string, error) {
	keys, err := unreadableBlocks(ctx, db)
	if len(keys) == 0 {
		return nil, err
	}
	return []string{fmt.Sprintf("Blocks of messages that can't be unpacked: %d.", len(keys))}, err
}

func unreadableBlocks(ctx context.Context, db querier) (keys []int64, _ error) {
	var key int64
	var data sql.RawBytes
	var raw []byte
	err := each(ctx, db, []any{&key, &data}, func() bool {
		var damage error
		raw, damage = pack.Inflate(raw, data)
		if damage != nil {
			keys = append(keys, key)
		}
		return true
	}, `SELECT key, data FROM blocks LEFT JOIN block_data ON block = key`)
	return keys, err
}

// zeroedEnd holds for a value whose last page was zeroed, which SQLite can't notice.
const zeroedEnd = `substr(data, -256) = zeroblob(256)`

// badValues picks, by table, the rows whose own content shows that they are damaged.
var badValues = map[string]string{
	"messages": isNotJSON("detail", "object"),
	"sessions": isNotJSON("standing", "object"),
	"saved":    `NOT json_valid(doc)`,
	"results":  `NOT json_valid(doc)`,
	"picks":    isNotJSON("apis", "array"),
	"queued":   `NOT json_valid(images) OR substr(CAST(text AS BLOB), -256) = zeroblob(256)`,
	"settings": `instr(CAST(value AS BLOB), x'00')`,
	"images":   zeroedEnd,
	"requests": zeroedEnd,

	"comparisons":        `NOT json_valid(doc)`,
	"comparison_entries": `NOT json_valid(doc)`,
}

// isNotJSON holds where a column has neither JSON of that type nor null.
func isNotJSON(column, jsonType string) string {
	return fmt.Sprintf(`iif(json_valid(%[1]s), json_type(%[1]s) NOT IN ('%[2]s', 'null'), true)`, column, jsonType)
}

func checkValues(ctx context.Context, db querier) (problems []string, _ error) {
	for _, name := range slices.Sorted(maps.Keys(badValues)) {
		found, err := query(ctx, db, single[int], `SELECT 1 FROM `+name+` WHERE `+badValues[name]+` LIMIT 1`)
		if err != nil {
			return problems, err
		}
		if len(found) > 0 {
			problems = append(problems, "Values that can't be read are among "+contentsOf(name)+".")
		}
	}
	return problems, nil
}

// checkRunText finds a text whose last page was zeroed by its copy, which has a checksum.
func checkRunText(ctx context.Context, db querier) (problems []string, _ error) {
	keys, err := query(ctx, db, single[int64],
		`SELECT message FROM chunks WHERE substr(CAST(text AS BLOB), -1) = x'00'`)
	if err != nil || len(keys) == 0 {
		return nil, err
	}
	slices.Sort(keys)
	err = eachRunCopy(ctx, db, func(key int64, copied transcript.Message) {
		if _, found := slices.BinarySearch(keys, key); !found {
			return
		}
		texts, _ := query(ctx, db, single[string], `SELECT `+textOfMessage+` FROM messages m WHERE key = ?`, key)
		if len(texts) == 1 && texts[0] != copied.Text {
			problems = []string{"Values that can't be read are among " + contentsOf("chunks") + "."}
		}
	})
	return problems, err
}

// checkFilter builds each segment again. A bit that is missing would hide hits in silence.
func checkFilter(ctx context.Context, db querier) ([]string, error) {
	segments, err := query(ctx, db, single[int],
		`SELECT DISTINCT slot / ? FROM blocks WHERE slot NOT NULL`, grams.Slots)
	if err != nil {
		return nil, err
	}
	for _, n := range segments {
		whole, err := segmentIsWhole(ctx, db, n)
		if err != nil {
			return nil, err
		}
		if !whole {
			return []string{"The search index is incomplete."}, nil
		}
	}
	return nil, nil
}

func segmentIsWhole(ctx context.Context, db querier, n int) (bool, error) {
	segment := &grams.Segment{Number: n}
	var slot, page, whole int
	var data sql.RawBytes
	var raw []byte
	if err := each(ctx, db, []any{&slot, &data}, func() bool {
		raw, _ = pack.Inflate(raw, data) // checkBlocks reports that.
		addToSegment(segment, slot%grams.Slots, raw)
		return true
	}, `SELECT slot, data FROM blocks CROSS JOIN block_data ON block = key WHERE slot / ? = ?`,
		grams.Slots, n); err != nil {
		return false, err
	}
	err := each(ctx, db, []any{&page, &data}, func() bool {
		if bytes.Equal(segment.Page(page, data), data) {
			whole++
		}
		return true
	}, `SELECT key - ?1, bits FROM filter WHERE key >= ?1 AND key < ?1 + ?2`, n*grams.Pages, grams.Pages)
	return whole == grams.Pages, err
}
