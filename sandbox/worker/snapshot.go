package worker

import (
	"bytes"
	"slices"
)

const pageSize = 4 << 10

var blankPage [pageSize]byte

// A snapshot is a copy of a guest's memory, in pages. Most are blank, and those are
// all the same page, which stays in the processor's cache.
type snapshot [][]byte

func snapshotOf(memory []byte) (s snapshot) {
	for page := range slices.Chunk(memory, pageSize) {
		if bytes.Equal(page, blankPage[:]) {
			s = append(s, blankPage[:])
		} else {
			s = append(s, bytes.Clone(page))
		}
	}
	return s
}

func (s snapshot) size() int { return len(s) * pageSize }

// restore writes only the pages that differ. A call changes few, and on some
// processors one large copy takes longer than the call.
func (s snapshot) restore(memory []byte) {
	for i, saved := range s {
		if page := memory[i*pageSize:][:pageSize]; !bytes.Equal(page, saved) {
			copy(page, saved)
		}
	}
}
