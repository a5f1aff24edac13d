package store

import (
	"cmp"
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

const indexing = "index the history"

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
		return during(indexing, err)
	}
	// A little is read faster than a segment is rewritten.
	var waiting float64
	_, err = scan(ctx, s.db, []any{&waiting}, `SELECT total(size + 4096) FROM blocks WHERE slot IS NULL`)
	if err != nil || waiting <= 4*grams.SlotSize {
		return during(indexing, err)
	}
	if err := s.change(ctx, indexing, dropSparseSegments); err != nil {
		return err
	}
	segments, err := s.assignSlots(ctx)
	if err != nil {
		return during(indexing, err)
	}
	return during(indexing, s.buildSegments(ctx, segments, progress))
}

// packRuns copies the text of the runs that have ended into blocks.
func (s *Store) packRuns(ctx context.Context) error {
	type run struct{ key, session int64 }
	runs, err := query(ctx, s.db, func(r *run) []any { return []any{&r.key, &r.session} },
		`SELECT key, session FROM runs WHERE NOT packed AND status != 'running'`)
	if err != nil {
		return err
	}
	for _, r := range runs {
		blocks, err := blocksOfRun(ctx, s.db, r.key)
		if err != nil {
			return err
		}
		err = s.change(ctx, indexing, func(w *script) {
			w.insertBlocks(blockOwner{session: r.session}, 0, blocks)
			w.exec(`UPDATE runs SET packed = 1 WHERE key = ?`, r.key)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

var kindOfRole = map[runtimes.Role]transcript.Kind{
	runtimes.RoleUser:      transcript.Prompt,
	runtimes.RoleAssistant: transcript.Answer,
	runtimes.RoleReasoning: transcript.Reasoning,
	runtimes.RoleTool:      transcript.ToolResult,
	runtimes.RoleSystem:    transcript.Notice,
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
		w.exec(`UPDATE blocks SET slot = NULL WHERE slot / ? IN (SELECT value FROM json_each(?))`,
			grams.Slots, asJSON(segments))
	}
}

// dropSparseSegments drops those, but for the last, that stand mostly for text
// that has been replaced.
func dropSparseSegments(w *script) {
	var last int
	w.scan([]any{&last}, `SELECT coalesce(max(key), 0) / ? FROM filter`, grams.Pages)
	sparse, err := query(w.ctx, w.tx, single[int], `
		WITH RECURSIVE segments (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM segments WHERE n < ?1)
		SELECT n FROM segments
		WHERE n < ?1 AND EXISTS (SELECT 1 FROM filter WHERE key = n * ?2)
		AND n NOT IN (SELECT slot / ?3 FROM blocks WHERE slot NOT NULL GROUP BY 1 HAVING sum(size) > ?4)`,
		last, grams.Pages, grams.Slots, grams.Slots*grams.SlotSize/4)
	w.fail(err)
	dropSegments(w, sparse)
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
			slot++
			filled = 0
		}
		if len(segments) == 0 || filled == 0 && slot%grams.Slots == 0 {
			segments = append(segments, nil)
		}
		last := len(segments) - 1
		segments[last] = append(segments[last], placement{block: block, slot: slot})
		filled += size
		return true
	}, `SELECT key, size FROM blocks WHERE slot IS NULL ORDER BY key`)
	return segments, err
}

// buildSegments writes one round of segments while it builds the next.
func (s *Store) buildSegments(ctx context.Context, segments [][]placement, progress func(Progress)) error {
	writer, writing := errgroup.WithContext(ctx)
	writer.SetLimit(1)
	done := 0
	for round := range slices.Chunk(segments, 6) {
		filters, err := s.buildRound(writing, round)
		if err != nil {
			return cmp.Or(writer.Wait(), err)
		}
		writer.Go(func() error {
			err := s.change(writing, indexing, func(w *script) {
				for i, places := range round {
					writeSegment(w, filters[i], places)
				}
			})
			done += len(round)
			if err == nil && progress != nil && done < len(segments) {
				progress(Progress{Done: done, Total: len(segments)})
			}
			return err
		})
	}
	return writer.Wait()
}

func (s *Store) buildRound(ctx context.Context, round [][]placement) ([]*grams.Segment, error) {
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
	return filters, builders.Wait()
}

func (s *Store) buildSegment(ctx context.Context, places []placement) (*grams.Segment, error) {
	segment := &grams.Segment{Number: places[0].slot / grams.Slots}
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
		slot := place.slot % grams.Slots
		if firstID, lastID := addToSegment(segment, slot, raw); firstID != "" {
			if err := markEditsOfRun(ctx, s.db, segment, slot, firstID, lastID); err != nil {
				return nil, err
			}
		}
	}
	return segment, nil
}

func writeSegment(w *script, segment *grams.Segment, places []placement) {
	for page := range grams.Pages {
		var earlier []byte
		key := segment.Number*grams.Pages + page
		w.scan([]any{&earlier}, `SELECT bits FROM filter WHERE key = ?`, key)
		w.exec(`INSERT INTO filter VALUES (?1, ?2) ON CONFLICT DO UPDATE SET bits = ?2`,
			key, segment.Page(page, earlier))
	}
	for _, place := range places {
		w.exec(`UPDATE blocks SET slot = ? WHERE key = ?`, place.slot, place.block)
	}
}
