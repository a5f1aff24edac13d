// Package grams finds substrings in any letter case, and tells where not to look.
//
// Text is spread over slots. Each run of 4 and of 6 bytes in a slot sets one bit
// of it, so a slot that lacks a bit of a query can't hold that query. A [Segment]
// keeps 64 slots transposed: one word answers for all of them.
//
// The folding, the hash and the sizes are part of the store's format.
package grams

import "encoding/binary"

const (
	// Slots is how many a segment has.
	Slots = 64
	// SlotSize is how much text a slot takes before it says yes too often.
	SlotSize = 64 << 10

	// Pages is how many rows a segment is kept as. Each just fits a page of the database.
	Pages        = 128
	wordsPerPage = 1016
	// WordSize is the length of what a [Probe] points to.
	WordSize = 8
	pageSize = wordsPerPage * WordSize
)

// A Segment is the filter of 64 slots. Its zero value is empty.
type Segment struct {
	words  [Pages * wordsPerPage]uint64
	buffer []byte
}

// hash takes a gram in the high bytes of its argument.
func hash(gram uint64) uint64 {
	return ((gram ^ gram>>29) * 0x9e3779b97f4a7c15 >> 32) * (Pages * wordsPerPage) >> 32
}

func hash4(window uint64) uint64 { return hash(window<<32 | 4) }
func hash6(window uint64) uint64 { return hash(window << 16) }

// Add notes a text in a slot.
func (s *Segment) Add(slot int, text []byte) {
	s.buffer = fold(s.buffer, text)
	var window uint64
	bit := uint64(1) << slot
	for _, c := range s.buffer {
		window = window<<8 | uint64(c)
		s.words[hash4(window)] |= bit
		s.words[hash6(window)] |= bit
	}
}

// Page returns one page, merged with an earlier form of it if there is one.
func (s *Segment) Page(n int, earlier []byte) []byte {
	page := make([]byte, pageSize)
	copy(page, earlier)
	for i, word := range s.words[n*wordsPerPage:][:wordsPerPage] {
		at := page[i*WordSize:]
		binary.LittleEndian.PutUint64(at, word|binary.LittleEndian.Uint64(at))
	}
	return page
}

// A Probe is a place in every segment. The word there is little-endian, and a
// slot can match only if its bit is set.
type Probe struct{ Page, Offset int }

// Probes returns where to look, the most telling places first. Terms of fewer than
// 4 bytes have none.
func (q Query) Probes() []Probe {
	const enough = 16
	var long, short []Probe
	probe := func(word uint64) Probe {
		return Probe{int(word / wordsPerPage), int(word%wordsPerPage) * WordSize} //nolint:gosec // It is an index.
	}
	for _, term := range q.terms {
		var window uint64
		for i, c := range term {
			window = window<<8 | uint64(c)
			if i >= 3 {
				short = append(short, probe(hash4(window)))
			}
			if i >= 5 {
				long = append(long, probe(hash6(window)))
			}
		}
	}
	return append(spread(long, enough), spread(short, enough/2)...)
}

// spread picks up to n from all over the list.
func spread(probes []Probe, n int) []Probe {
	if len(probes) <= n {
		return probes
	}
	picked := make([]Probe, n)
	for i := range picked {
		picked[i] = probes[i*(len(probes)-1)/(n-1)]
	}
	return picked
}
