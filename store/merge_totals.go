package store

import (
	"cmp"
	"slices"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

// withTotal is for an agent whose total starts from zero on each resume. It adds one that was
// read to the stored ones, of which there is one for each start. A total that falls is a new
// start. The times tell that from an old copy of the file.
func withTotal(stored []transcript.Usage, read transcript.Usage) []transcript.Usage {
	slices.SortStableFunc(stored, func(a, b transcript.Usage) int { return cmp.Compare(a.At, b.At) })
	next := slices.IndexFunc(stored, func(u transcript.Usage) bool { return u.At > read.At })
	if next < 0 {
		next = len(stored)
	} else if countsOn(stored[next], read) {
		return stored
	}
	if next > 0 {
		before := &stored[next-1]
		if countsOn(read, *before) {
			read.Key = before.Key
			*before = read
			return stored
		}
		if before.At == read.At {
			return stored
		}
	}
	read.Key += transcript.Key(len(stored))
	return append(stored, read)
}

// countsOn reports whether a total can have grown out of an earlier one.
func countsOn(later, earlier transcript.Usage) bool {
	return later.Input >= earlier.Input && later.Output >= earlier.Output
}
