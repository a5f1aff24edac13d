package grams

import "encoding/binary"

// A Segment is the filter of 64 slots. It starts empty.
type Segment struct {
	// Number is its place among the segments.
	Number int

	// bits has a row for each slot, which fits the processor's cache. [Segment.Page] transposes them.
	bits   [Slots][Pages * wordsPerPage / 64]uint64
	folded []byte
}

// Add notes a text in a slot.
func (s *Segment) Add(slot int, text []byte) {
	s.folded = fold(s.folded, text)
	row, number := &s.bits[slot], s.Number
	eachGram(s.folded, func(g Gram) {
		word := g.word(number)
		row[word/64] |= 1 << (word % 64)
	})
}

// Page returns one page, merged with an earlier form of it if there is one.
func (s *Segment) Page(n int, earlier []byte) []byte {
	page := make([]byte, pageSize)
	copy(page, earlier)
	var words [64]uint64
	for i := range wordsPerPage {
		word := n*wordsPerPage + i
		if i == 0 || word%64 == 0 {
			for slot := range words {
				words[slot] = s.bits[slot][word/64]
			}
			transpose(&words)
		}
		at := page[i*WordSize:]
		binary.LittleEndian.PutUint64(at, words[word%64]|binary.LittleEndian.Uint64(at))
	}
	return page
}

// transpose mirrors a square of bits, by swapping ever smaller corners.
func transpose(rows *[64]uint64) {
	mask := uint64(0xffffffff)
	for size := 32; size > 0; size /= 2 {
		for start := 0; start < len(rows); start += 2 * size {
			for i := start; i < start+size; i++ {
				swapped := (rows[i]>>size ^ rows[i+size]) & mask
				rows[i] ^= swapped << size
				rows[i+size] ^= swapped
			}
		}
		mask ^= mask << (size / 2)
	}
}
