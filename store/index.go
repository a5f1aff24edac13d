package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/grams"
	"github.com/paddock-app/paddock/store/internal/pack"
)

// Index adds new text to the filter that spares a search from reading everything.
// It changes no result. Progress may be nil, and names no runtime.
func (s *Store) Index(ctx context.Context, progress func(Progress)) error {
	unlock, err := s.lockHistory(ctx, progress)
	if err != nil {
		return err
	}
	defer unlock()
	defer s.scrub(ctx, backgroundPatience) //nolint:errcheck // For what has become known meanwhile. It stays owed.
	if err := s.packRuns(ctx); err != nil {
		return err
	}
	// A little is read faster than a segment is rewritten.
	var due bool
	err = s.db.QueryRowContext(ctx, `SELECT total(size + 4096) > ? FROM blocks WHERE slot IS NULL`, 4*grams.SlotSize).Scan(&due)
	if err != nil || !due {
		return err
	}
	if err := s.write(ctx, "index the history", func(tx *sql.Tx) error { return dropSparseSegments(newScript(ctx, tx)) }); err != nil {
		return err
	}
	segments, err := s.assignSlots(ctx)
	if err != nil {
		return err
	}
	return s.buildSegments(ctx, segments, progress)
}

// packRuns copies the text of the runs that have ended into blocks.
func (s *Store) packRuns(ctx context.Context) error {
	runs, err := query(ctx, s.db, func(r *[2]int64) []any { return []any{&r[0], &r[1]} }, `SELECT key, session FROM runs WHERE NOT packed AND status != 'running'`)
	for _, run := range runs {
		blocks, err := blocksOfRun(ctx, s.db, run[0])
		if err == nil {
			err = s.write(ctx, "index the history", func(tx *sql.Tx) error {
				w := newScript(ctx, tx)
				w.insertBlocks(blockOwner{session: run[1]}, 0, blocks)
				w.exec(`UPDATE runs SET packed = 1 WHERE key = ?`, run[0])
				return w.err
			})
		}
		if err != nil {
			return err
		}
	}
	return err
}

var kindOfRole = map[runtimes.Role]transcript.Kind{
	runtimes.RoleUser: transcript.Prompt, runtimes.RoleAssistant: transcript.Answer, runtimes.RoleReasoning: transcript.Reasoning,
	runtimes.RoleTool: transcript.ToolResult, runtimes.RoleSystem: transcript.Notice,
}

// blocksOfRun has only what a search needs.
func blocksOfRun(ctx context.Context, db querier, run int64) ([]pack.Block, error) {
	recorded, err := recordedMessages(ctx, db, `run = ? AND `+inHistory, run)
	messages := make([]transcript.Message, len(recorded))
	for i, m := range recorded {
		messages[i] = transcript.Message{ID: m.ID, At: m.Timestamp.UnixMilli(), Kind: kindOfRole[m.Role], Text: m.Text}
	}
	return pack.Blocks(messages), err
}

// dropSegments leaves their blocks to be indexed anew.
func dropSegments(w *script, segments []int) {
	for _, segment := range segments {
		w.exec(`DELETE FROM filter WHERE key >= ? AND key < ?`, segment*grams.Pages, (segment+1)*grams.Pages)
	}
	if len(segments) > 0 {
		w.exec(`UPDATE blocks SET slot = NULL WHERE slot / ? IN (SELECT value FROM json_each(?))`, grams.Slots, asJSON(segments))
	}
}

// dropSparseSegments drops those, but for the last, that stand mostly for text
// that has been replaced.
func dropSparseSegments(w *script) error {
	var sparse []int
	var segment int
	w.each([]any{&segment}, func() { sparse = append(sparse, segment) }, `
		WITH RECURSIVE segments (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM segments WHERE n < (SELECT max(key) FROM filter) / ?1)
		SELECT n FROM segments WHERE EXISTS (SELECT 1 FROM filter WHERE key = n * ?1) AND n < (SELECT max(key) FROM filter) / ?1
		AND n NOT IN (SELECT slot / ?2 FROM blocks WHERE slot NOT NULL GROUP BY 1 HAVING sum(size) > ?3)`, grams.Pages, grams.Slots, grams.Slots*grams.SlotSize/4)
	dropSegments(w, sparse)
	return w.err
}

// A placement is a block's slot, counted across all segments.
type placement struct {
	block int64
	slot  int
}

// assignSlots returns the new blocks by segment. Small ones share a slot.
func (s *Store) assignSlots(ctx context.Context) (segments [][]placement, _ error) {
	var slot, filled, size int
	var block int64
	if err := s.db.QueryRowContext(ctx, `SELECT coalesce(max(slot) + 1, 0) FROM blocks`).Scan(&slot); err != nil {
		return nil, err
	}
	err := each(ctx, s.db, []any{&block, &size}, func() bool {
		if filled > 0 && filled+size > grams.SlotSize {
			slot, filled = slot+1, 0
		}
		if len(segments) == 0 || filled == 0 && slot%grams.Slots == 0 {
			segments = append(segments, nil)
		}
		segments[len(segments)-1], filled = append(segments[len(segments)-1], placement{block, slot}), filled+size
		return true
	}, `SELECT key, size FROM blocks WHERE slot IS NULL ORDER BY key`)
	return segments, err
}

func (s *Store) buildSegments(ctx context.Context, segments [][]placement, progress func(Progress)) error {
	done := 0
	for round := range slices.Chunk(segments, 6) {
		filters := make([]*grams.Segment, len(round))
		var builders errgroup.Group
		builders.SetLimit(pack.Workers())
		for i, places := range round {
			build := func() (err error) {
				filters[i], err = s.buildSegment(ctx, places)
				return err
			}
			builders.Go(func() error { return transcript.Safely(build) })
		}
		if err := builders.Wait(); err != nil {
			return err
		}
		if err := s.write(ctx, "index the history", func(tx *sql.Tx) error {
			w := newScript(ctx, tx)
			for i, places := range round {
				writeSegment(w, filters[i], places)
			}
			return w.err
		}); err != nil {
			return err
		}
		if done += len(round); progress != nil && done < len(segments) {
			progress(Progress{Done: done, Total: len(segments)})
		}
	}
	return nil
}

func (s *Store) buildSegment(ctx context.Context, places []placement) (*grams.Segment, error) {
	segment := new(grams.Segment)
	var raw []byte
	var data sql.RawBytes
	for _, place := range places {
		var damage error
		err := each(ctx, s.db, []any{&data}, func() bool {
			raw, damage = pack.Inflate(raw, data)
			return false
		}, `SELECT data FROM block_data WHERE block = ?`, place.block)
		if err := errors.Join(err, damage); err != nil {
			return nil, err
		}
		for _, record := range pack.Records(raw) {
			segment.Add(place.slot%grams.Slots, record.Text())
		}
	}
	return segment, nil
}

func writeSegment(w *script, segment *grams.Segment, places []placement) {
	for page := range grams.Pages {
		var earlier []byte
		key := places[0].slot/grams.Slots*grams.Pages + page
		w.scan([]any{&earlier}, `SELECT bits FROM filter WHERE key = ?`, key)
		w.exec(`INSERT INTO filter VALUES (?1, ?2) ON CONFLICT DO UPDATE SET bits = ?2`, key, segment.Page(page, earlier))
	}
	for _, place := range places {
		w.exec(`UPDATE blocks SET slot = ? WHERE key = ?`, place.slot, place.block)
	}
}
