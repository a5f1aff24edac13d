package grams

import (
	"encoding/binary"
	"math/bits"
)

// A Segment is the filter of 64 slots. It starts empty.
type Segment struct {
	// Number is its place among the segments.
	Number int

	// bits has a row for each slot, which fits the processor's cache. [Segment.Page] transposes them.
	bits   [Slots][Pages * wordsPerPage / 64]uint64
	folded []byte
}

// Add notes the grams of a text in a slot. It finds what eachGram finds, but a stretch at a
// time, since the processor can't predict where words end.
func (s *Segment) Add(slot int, text []byte) {
	s.folded = append(fold(s.folded, text), make([]byte, stretchSize)...)
	row, number := &s.bits[slot], s.Number
	set := func(g Gram) {
		word := g.word(number)
		row[word/64] |= 1 << (word % 64)
	}
	for rest := s.folded; len(rest) > stretchSize; rest = rest[stride:] {
		part := (*stretch)(rest)
		short, long, across := part.gramStarts()
		for ; short != 0; short &= short - 1 {
			set(part.gramAt(short, 4) | shortKind)
		}
		for ; long != 0; long &= long - 1 {
			gram := part.gramAt(long, 6) // A loop over longCopies would not be unrolled.
			set(gram)
			set(gram | 1)
			set(gram | 2)
		}
		for ; across != 0; across &= across - 1 {
			set(part.gramAt(across, 6))
		}
	}
}

const (
	stretchSize = 64
	// stride is the part of a stretch in which grams may start. The rest is for their ends.
	stride = stretchSize - 8
)

// A stretch is as much text as has a bit for each byte in one word.
type stretch [stretchSize]byte

// gramStarts has a bit for each byte at which a gram starts, by the gram's kind.
func (s *stretch) gramStarts() (short, long, across uint64) {
	var inWord, inRune uint64
	for i := 0; i < stretchSize; i += 8 {
		bytes := binary.LittleEndian.Uint64(s[i:])
		inWord |= gatherHighBits(bytes&^highBits+(0x7f-' ')*eachByte|bytes) << i
		inRune |= gatherHighBits(bytes&^(bytes<<1)) << i
	}
	const inStride = 1<<stride - 1
	two := inWord & (inWord >> 1)
	short = two & (two >> 2) &^ inRune & inStride
	long = short & (two >> 4)
	across = (two >> 4) &^ (two >> 2) & inStride
	return short, long, across
}

// gatherHighBits packs the high bit of each byte into the lowest byte.
func gatherHighBits(bytes uint64) uint64 { return (bytes & highBits) * 0x0002040810204081 >> 56 }

// gramAt returns so many bytes from the first of the starts.
func (s *stretch) gramAt(starts uint64, size int) Gram {
	unused := 64 - 8*size
	return Gram(binary.BigEndian.Uint64(s[bits.TrailingZeros64(starts):]) >> unused << unused)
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
