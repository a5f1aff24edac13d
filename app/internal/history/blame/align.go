package blame

import (
	"cmp"
	"slices"
)

// A sequence is the keys of some lines, with the places of each key.
type sequence struct {
	keys   []string
	places map[string][]int
}

func newSequence(keys []string) sequence {
	s := sequence{keys: keys, places: make(map[string][]int, len(keys))}
	for place, key := range keys {
		s.places[key] = append(s.places[key], place)
	}
	return s
}

func (s sequence) has(key string) bool { return len(s.places[key]) > 0 }

// A match is lines that follow each other both in a text, from start, and in a sequence, from place.
type match struct{ start, place, length int }

// mostRepeats keeps the work from growing with the square of a file's size. A line that
// is repeated more often starts no match, although it may continue one.
const mostRepeats = 32

// matches returns every match that can't be made longer, the longest first. Unlike a diff,
// they may come in any order, which is what follows moved lines.
func (s sequence) matches(text []string) (found []match) {
	reached := map[int]int{} // By place minus start, the end of the last match.
	for i, key := range text {
		places := s.places[key]
		if len(places) > mostRepeats {
			continue
		}
		for _, place := range places {
			shift := place - i
			if reached[shift] > i {
				continue
			}
			start, end := i, i+1
			for start > 0 && start+shift > 0 && text[start-1] == s.keys[start-1+shift] {
				start--
			}
			for end < len(text) && end+shift < len(s.keys) && text[end] == s.keys[end+shift] {
				end++
			}
			reached[shift] = end
			found = append(found, match{start: start, place: start + shift, length: end - start})
		}
	}
	slices.SortStableFunc(found, func(a, b match) int { return cmp.Compare(b.length, a.length) })
	return found
}

// A hunk is a part of a file after a change, without its trivial lines.
type hunk struct {
	after []string
	// isNew tells, for each line of after, whether the change wrote it.
	isNew   []bool
	removed []string
}

// compare takes a line that is anywhere in both texts as kept. Of a line that has become more
// frequent, the copies that have their old neighbours are the kept ones.
func compare(before, after []string) hunk {
	h := hunk{after: after, isNew: make([]bool, len(after))}
	start := 0
	for start < min(len(before), len(after)) && before[start] == after[start] {
		start++
	}
	before, after = before[start:], after[start:]
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	old := newSequence(before)
	isKept := make([]bool, len(after))
	isUsed := make([]bool, len(before))
	for _, m := range old.matches(after) {
		for n := range m.length {
			if !isKept[m.start+n] && !isUsed[m.place+n] {
				isKept[m.start+n] = true
				isUsed[m.place+n] = true
			}
		}
	}
	unused := map[string]int{}
	for place, key := range before {
		if !isUsed[place] {
			unused[key]++
		}
	}
	for i, key := range after {
		if !isKept[i] && unused[key] > 0 {
			unused[key]--
		} else if !isKept[i] {
			h.isNew[start+i] = true
		}
	}
	for key, count := range unused {
		h.removed = append(h.removed, slices.Repeat([]string{key}, count)...)
	}
	return h
}
