package store

import (
	"cmp"
	"slices"
)

// A clueIndex leads from the hash of a clue to the unmatched messages that have it, in order.
// It is a sorted list, since a map of lists takes five times the memory, and a long session
// has a million clues.
type clueIndex struct {
	candidates []*candidateMessage
	entries    []clueEntry
	isSorted   bool
}

type clueEntry struct {
	hash      uint64
	candidate int32
	// passed is kept in the first entry of a hash. It counts those at the front that are matched.
	passed int32
}

func (x *clueIndex) add(c *candidateMessage, clues [clueCount]uint64) {
	for _, hash := range clues {
		if hash != 0 {
			place := int32(len(x.candidates)) //nolint:gosec // No source has 2^31 messages.
			x.entries = append(x.entries, clueEntry{hash: hash, candidate: place})
		}
	}
	x.candidates = append(x.candidates, c)
	x.isSorted = false
}

// first returns the first unmatched message that has a hash and is accepted, or nil.
func (x *clueIndex) first(hash uint64, accept func(*candidateMessage) bool) *candidateMessage {
	if !x.isSorted {
		slices.SortFunc(x.entries, func(a, b clueEntry) int {
			return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.candidate, b.candidate))
		})
		x.isSorted = true
	}
	start, found := slices.BinarySearchFunc(x.entries, hash, func(e clueEntry, hash uint64) int {
		return cmp.Compare(e.hash, hash)
	})
	if !found {
		return nil
	}
	head := &x.entries[start]
	for i := start + int(head.passed); i < len(x.entries) && x.entries[i].hash == hash; i++ {
		c := x.candidates[x.entries[i].candidate]
		if !c.matched && accept(c) {
			return c
		}
		if c.matched && i == start+int(head.passed) {
			head.passed++
		}
	}
	return nil
}
