package grams

import "encoding/binary"

// A Segment is the filter of 64 slots. It starts empty.
type Segment struct {
	// Number is its place among the segments.
	Number int

	// bits has a row for each slot, which fits the processor's cache. [Segment.Page] transposes them.
	bits   [Slots][Pages * wordsPerPage / 64]uint64
	folded []byte
	sorter sorter
}

// Add notes the grams of a text in a slot.
func (s *Segment) Add(slot int, text []byte) {
	s.folded = fold(s.folded, text)
	row, number := &s.bits[slot], s.Number
	set := func(g Gram) {
		word := g.word(number)
		row[word/64] |= 1 << (word % 64)
	}
	s.sorter.window, s.sorter.inWord = 0, 0
	// No run across the start of a word ends in the first five bytes.
	start := min(len(s.folded), 5)
	for from, to := 0, start; from < to; from, to = to, min(to+sortedBytes, len(s.folded)) {
		short, long, across := s.sorter.sort(s.folded[from:to])
		for _, window := range short {
			set(window<<32 | shortKind)
		}
		for _, window := range long {
			for n := range Gram(longCopies) {
				set(window<<16 | n)
			}
		}
		if from == 0 {
			continue
		}
		for _, window := range across {
			set(window << 16)
		}
	}
}

// sortedBytes is how much text a sorter takes at once. A byte can count that far.
const sortedBytes = 255

// A sorter finds what eachGram finds, without a branch that depends on the text. The processor
// can't predict where words end.
type sorter struct {
	window              Gram
	inWord              uint
	short, long, across [sortedBytes + 1]Gram
}

// sort returns the last 8 bytes at each place where a gram ends, by the gram's kind.
func (s *sorter) sort(text []byte) (short, long, across []Gram) {
	window, inWord := s.window, s.inWord
	var shorts, longs, acrosses uint8
	for _, c := range text {
		window = window<<8 | Gram(c)
		inWord = (inWord + 1) * uint(oneIf(c > ' '))
		s.short[shorts], s.long[longs], s.across[acrosses] = window, window, window
		shorts += oneIf(inWord >= 4) & oneIf(window>>30&3 != continuation)
		longs += oneIf(inWord >= 6) & oneIf(window>>46&3 != continuation)
		acrosses += oneIf(inWord>>1 == 1)
	}
	s.window, s.inWord = window, inWord
	return s.short[:shorts], s.long[:longs], s.across[:acrosses]
}

// continuation is the top two bits of a byte that starts no rune.
const continuation = 0b10

// oneIf compiles to no branch.
func oneIf(condition bool) uint8 {
	if condition {
		return 1
	}
	return 0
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
