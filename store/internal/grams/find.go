package grams

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// find is bytes.Index, and about three times as fast for a term that starts with a common letter.
// It tests the term's first, middle and last byte at eight places at once.
func find(text, term []byte) int {
	if len(term) < 2 {
		return bytes.Index(text, term)
	}
	last := len(term) - 1
	middle := last / 2
	firsts := uint64(term[0]) * eachByte
	middles := uint64(term[middle]) * eachByte
	lasts := uint64(term[last]) * eachByte
	at := 0
	for ; at+last+8 <= len(text); at += 8 {
		differences := wordAt(text, at) ^ firsts
		differences |= wordAt(text, at+middle) ^ middles
		differences |= wordAt(text, at+last) ^ lasts
		// Each zero byte gets a bit. So may the byte after one, which only costs a comparison.
		for zeros := (differences - eachByte) &^ differences & highBits; zeros != 0; zeros &= zeros - 1 {
			if start := at + bits.TrailingZeros64(zeros)/8; bytes.HasPrefix(text[start:], term) {
				return start
			}
		}
	}
	if i := bytes.Index(text[at:], term); i >= 0 {
		return at + i
	}
	return -1
}

func wordAt(text []byte, at int) uint64 { return binary.LittleEndian.Uint64(text[at : at+8]) }
