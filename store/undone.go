package store

import (
	"context"
	"slices"
	"time"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

// undoneTimes has, by session id, when the turns took place that the user took back.
// A source's own messages carry a mark. This is for the session's runs and other sources.
type undoneTimes map[string][]undoneTime

type undoneTime struct {
	source int64
	span
	// runs is widened to the whole of the runs that it touches, since Paddock stores a
	// prompt a moment before the agent does.
	runs span
}

func (s *Store) undoneTimes(ctx context.Context, db querier) (undoneTimes, error) {
	return undoneTimesWhere(ctx, db, "true")
}

func undoneTimesWhere(ctx context.Context, db querier, condition string, args ...any) (undoneTimes, error) {
	times := undoneTimes{}
	var id string
	var t undoneTime
	const touched = `FROM runs WHERE session = s.key AND started_at <= until AND ended_at >= since`
	err := each(ctx, db, []any{&id, &t.source, &t.from, &t.to, &t.runs.from, &t.runs.to}, func() bool {
		times[id] = append(times[id], t)
		return true
	}, `SELECT s.id, source, since, until,
		coalesce((SELECT min(started_at) `+touched+`), since), coalesce((SELECT max(ended_at) `+touched+`), until)
		FROM undone CROSS JOIN sources o ON o.key = source CROSS JOIN sessions s ON s.key = o.session
			WHERE `+condition, args...)
	return times, err
}

// has takes the source 0 for a message of a run.
func (u undoneTimes) has(sessionID string, source int64, at time.Time) bool {
	return slices.ContainsFunc(u[sessionID], func(t undoneTime) bool {
		if source == 0 {
			return t.runs.has(at.UnixMilli())
		}
		return source != t.source && t.has(at.UnixMilli())
	})
}

// takeBack marks what was read before, from a step on.
func (m *merger) takeBack(from transcript.Position) {
	inStep := false
	for _, b := range slices.Backward(m.blocks) {
		if !m.unpack(b) {
			continue
		}
		for i := range slices.Backward(b.slots) {
			s := &b.slots[i]
			if s.candidate.isOpen() {
				continue
			}
			if s.Key != from.Key && (inStep || s.At < from.At) {
				return
			}
			inStep = s.Key == from.Key
			b.dirty = b.dirty || !s.Undone
			s.Undone = true
		}
	}
}

// markErased is for a source that has gone on without some of its turns. Those that lie
// before all that it still has may have been lost in another way, and so may a copy's.
func (m *merger) markErased() {
	var hasCopies bool
	m.scan([]any{&hasCopies}, `SELECT 1 FROM copies WHERE source = ? LIMIT 1`, m.source)
	if hasCopies {
		return
	}
	afterKept, inErasedTurn := false, false
	for _, b := range m.blocks {
		if b.candidates == nil {
			afterKept, inErasedTurn = true, false
		}
		for _, c := range b.candidates {
			if !c.isOpen() {
				afterKept, inErasedTurn = true, false
				continue
			}
			s := m.slotOf(c)
			inErasedTurn = inErasedTurn || afterKept && s.Kind == transcript.Prompt
			if inErasedTurn && !s.Undone {
				s.Undone = true
				b.dirty = true
			}
		}
	}
}
