package blame

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/edits"
	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// mostLookups is for how many of the latest changes the session is read for what an edit leaves out.
const mostLookups = 200

// A resolver goes through the changes from the oldest.
type resolver struct {
	Blame
	file *file
	// copies are by path.
	copies map[string]*copyState
}

// copyState is what the changes so far show of one copy of a file.
type copyState struct {
	// lines has those that it holds, and when each was last seen.
	lines map[string]time.Time
	// pending is the latest whole version, if it is newer than lines.
	pending   []string
	pendingAt time.Time
	// whole has the keys that were certainly whole lines.
	whole map[string]bool
}

// resolve gives each change its hunks.
func (b Blame) resolve(ctx context.Context, f *file, history []*change) error {
	r := resolver{Blame: b, file: f, copies: map[string]*copyState{}}
	for i, c := range history {
		state := r.copies[c.place.path]
		if state == nil {
			state = &copyState{lines: map[string]time.Time{}, whole: map[string]bool{}}
			r.copies[c.place.path] = state
		}
		if c.run != nil {
			c.hunks = []hunk{c.run.hunk}
			c.run.calls = indexCalls(c.run.edits)
			state.pending, state.pendingAt = c.run.hunk.after, c.run.endedAt
			continue
		}
		state.catchUp()
		if err := r.resolveCall(ctx, c, state, i >= len(history)-mostLookups); err != nil {
			return err
		}
		for _, h := range c.hunks {
			state.apply(h, c.at)
		}
	}
	leaveOutOthers(history)
	leaveOutMoves(history)
	return nil
}

func (s *copyState) catchUp() {
	if s.pending != nil {
		clear(s.lines)
	}
	for _, key := range s.pending {
		s.lines[key] = s.pendingAt
		s.whole[key] = true
	}
	s.pending = nil
}

func (s *copyState) apply(h hunk, at time.Time) {
	for _, key := range h.removed {
		delete(s.lines, key)
	}
	for _, key := range h.after {
		s.lines[key] = at
	}
}

func (r resolver) resolveCall(ctx context.Context, c *change, state *copyState, mayLookUp bool) error {
	around := surroundings{ctx: ctx, store: r.store, call: c.call, isRead: !mayLookUp}
	edit := c.call.Edit
	if len(edit.Hunks) == 0 {
		edit = edits.InAnswer(around.answer(), edit.Path)
	}
	for _, part := range edit.Hunks {
		switch {
		case edit.Overwrites:
			c.hunks = append(c.hunks, state.overwrite(part.After, &around))
			if edit.Whole {
				clear(state.lines)
			}
		case part.Partial:
			c.hunks = append(c.hunks, r.widen(part, state, &around)...)
		default:
			c.hunks = append(c.hunks, compare(keysOf(part.Before), keysOf(part.After)))
		}
		state.noteWhole(part)
	}
	return around.err
}

func (s *copyState) noteWhole(part edits.Hunk) {
	text := part.After
	if part.Partial {
		_, text, _ = strings.Cut(text[:strings.LastIndexByte(text, '\n')+1], "\n")
	}
	for key := range edits.Keys(text) {
		s.whole[key] = true
	}
}

var saysCreated = lazyregexp.New(`(?i)^(?:\w+ ){0,3}(?:created|creating)\b`)

// overwrite takes the lines that the file is known to have had as kept, however often the new text has them.
func (s *copyState) overwrite(text string, around *surroundings) hunk {
	had := maps.Clone(s.lines)
	if saysCreated().MatchString(around.call.Output) {
		clear(had)
	} else if read, at := around.lastRead(); read != nil {
		maps.DeleteFunc(had, func(_ string, seen time.Time) bool { return seen.Before(at) })
		for key := range read {
			had[key] = at
		}
	}
	h := hunk{after: keysOf(text)}
	for _, key := range h.after {
		_, isOld := had[key]
		h.isNew = append(h.isNew, !isOld)
	}
	return h
}

// widen completes the first and last line of a replacement from the file, where it began or
// ended inside them. If in doubt it takes the replacement as whole lines.
func (r resolver) widen(part edits.Hunk, state *copyState, around *surroundings) []hunk {
	const shortest, shortestEverywhere, mostPlaces = 4, 8, 1000
	before, after := keysOf(part.Before), keysOf(part.After)
	asGiven := []hunk{compare(before, after)}
	if len(after) == 0 || len(part.After) < shortest {
		return asGiven
	}
	limit := 2
	if part.Everywhere && len(part.After) >= shortestEverywhere {
		limit = mostPlaces
	} else if r.file.has(after[0]) && r.file.has(after[len(after)-1]) {
		return asGiven
	}
	places := r.file.around(part.After, limit)
	if len(places) == limit {
		return asGiven
	}
	var hunks []hunk
	for _, place := range places {
		wideBefore := keysOf(place.head + part.Before + place.tail)
		wideAfter := keysOf(place.head + part.After + place.tail)
		if state.bearsOut(before, wideBefore, around) && !state.predates(after, wideAfter) {
			hunks = append(hunks, compare(wideBefore, wideAfter))
		}
	}
	if len(hunks) == 0 {
		return asGiven
	}
	return hunks
}

// bearsOut is false if the file is known not to have had the wider lines. Somebody has then
// added to the line since the edit.
func (s *copyState) bearsOut(given, wider []string, around *surroundings) bool {
	for _, key := range wider {
		if _, wasThere := s.lines[key]; wasThere || slices.Contains(given, key) {
			continue
		}
		isWholeLine := func(old string) bool { return s.whole[old] && !slices.Contains(wider, old) }
		if slices.ContainsFunc(given, isWholeLine) {
			return false
		}
		if read, _ := around.lastRead(); read != nil && !read[key] && !s.hasPartOf(key) {
			return false
		}
	}
	return true
}

// hasPartOf allows for an earlier replacement in the same line, which could not be widened.
func (s *copyState) hasPartOf(line string) bool {
	for key := range s.lines {
		if !s.whole[key] && strings.Contains(line, key) {
			return true
		}
	}
	return false
}

// predates reports whether a line that has a replacement's text was there before the replacement.
func (s *copyState) predates(given, wider []string) bool {
	if len(given) != 1 || len(wider) != 1 {
		return false
	}
	_, wasThere := s.lines[wider[0]]
	return wasThere
}
