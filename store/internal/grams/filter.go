// Package grams finds substrings in any letter case, and tells where not to look.
//
// Text is spread over slots. Each gram in a slot sets one bit of it, so a slot that
// lacks a bit of a query can't hold that query. A [Segment] keeps 64 slots transposed:
// one word answers for all of them.
//
// The folding, the grams, the hash and the sizes are part of the store's format.
package grams

import "unicode/utf8"

const (
	// Slots is how many a segment has.
	Slots = 64
	// SlotSize is how much text a slot takes before it says yes too often.
	SlotSize = 64 << 10

	// Pages is how many rows a segment is kept as. Each just fits a page of the database.
	Pages        = 96
	wordsPerPage = 1016
	// WordSize is the length of what a [Probe] points to.
	WordSize = 8
	pageSize = wordsPerPage * WordSize
)

// A Gram is 4 or 6 bytes of a text, in its high bytes. Its low byte tells its kind.
type Gram uint64

const (
	shortKind = 4
	// longCopies is how many bits a gram of 6 bytes sets. It is all that tells a word of
	// 6 letters from others, and one bit would say yes to a third of the slots.
	longCopies = 3
)

// eachGram visits the grams of a folded text. They are the runs of 4 and of 6 bytes inside
// words and, for phrases, two runs of 6 bytes across the start of each word. Any part of the
// text has only grams that the whole has.
func eachGram(text []byte, visit func(Gram)) {
	var window Gram
	inWord := 0
	for i, c := range text {
		window = window<<8 | Gram(c)
		if c <= ' ' {
			inWord = 0
			continue
		}
		inWord++
		if inWord >= 4 && utf8.RuneStart(text[i-3]) {
			visit(window<<32 | shortKind)
		}
		switch {
		case inWord >= 6 && utf8.RuneStart(text[i-5]):
			for n := range Gram(longCopies) {
				visit(window<<16 | n)
			}
		case i >= 5 && (inWord == 2 || inWord == 3):
			visit(window << 16)
		}
	}
}

// word differs from segment to segment. Else a rare gram that shares its bit with a common
// one would do so everywhere.
func (g Gram) word(segment int) uint64 {
	mixed := uint64(g) ^ uint64(segment)<<8 //nolint:gosec // It is not negative.
	return ((mixed ^ mixed>>29) * 0x9e3779b97f4a7c15 >> 32) * (Pages * wordsPerPage) >> 32
}

// A Probe is a place in a segment. The word there is little-endian, and a slot can match
// only if its bit is set.
type Probe struct{ Page, Offset int }

// In returns where a segment has the gram.
func (g Gram) In(segment int) Probe {
	word := int(g.word(segment)) //nolint:gosec // It is an index.
	return Probe{Page: word / wordsPerPage, Offset: word % wordsPerPage * WordSize}
}

// Grams returns what to look for, the most telling first. Terms of fewer than 4 bytes have none.
// The first so many are essential: few slots have all of those by chance.
func (q Query) Grams() (wanted []Gram, essential int) {
	const enoughOfAKind, leastEssential = 16, 9
	// Another gram tells more than another copy of the same, which may be a common one.
	var byKind [shortKind + 1][]Gram
	for _, term := range q.terms {
		eachGram(term, func(g Gram) { byKind[g&0xff] = append(byKind[g&0xff], g) })
	}
	for _, grams := range byKind {
		wanted = append(wanted, spread(grams, enoughOfAKind)...)
	}
	return wanted, max(leastEssential, min(len(byKind[0]), enoughOfAKind))
}

// spread picks up to n from all over the list.
func spread(grams []Gram, n int) []Gram {
	if len(grams) <= n {
		return grams
	}
	picked := make([]Gram, n)
	for i := range picked {
		picked[i] = grams[i*(len(grams)-1)/(n-1)]
	}
	return picked
}
