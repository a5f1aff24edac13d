package grams

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// find is bytes.Index, and several times as fast for a term that starts with a common letter.
func find(text, term []byte) int {
	if len(term) < 2 {
		return bytes.Index(text, term)
	}
	for at := 0; ; at++ {
		skipped, isLikely := skipToLikely(text[at:], term)
		at += skipped
		if isLikely && !bytes.HasPrefix(text[at:], term) {
			continue
		}
		if i := bytes.Index(text[at:], term); i >= 0 {
			return at + i
		}
		return -1
	}
}

// skipToLikely returns the first place that has the term's first, middle and last byte, or else
// one near the text's end. It tests 16 places at once, and calls nothing, so that its
// loop stays in the processor's registers.
func skipToLikely(text, term []byte) (at int, isLikely bool) {
	last := len(term) - 1
	middle := last / 2
	firsts := uint64(term[0]) * eachByte
	middles := uint64(term[middle]) * eachByte
	lasts := uint64(term[last]) * eachByte
	for ; at+last+16 <= len(text); at += 16 {
		a0, a1 := wordsAt(text, at)
		b0, b1 := wordsAt(text, at+middle)
		c0, c1 := wordsAt(text, at+last)
		low := firstZero((a0 ^ firsts) | (b0 ^ middles) | (c0 ^ lasts))
		high := firstZero((a1 ^ firsts) | (b1 ^ middles) | (c1 ^ lasts))
		if (low|high)&highBits == 0 {
			continue
		}
		if low&highBits != 0 {
			return at + bits.TrailingZeros64(low&highBits)/8, true
		}
		return at + 8 + bits.TrailingZeros64(high&highBits)/8, true
	}
	return at, false
}

// firstZero sets the high bit of a word's first zero byte, and of none before it.
func firstZero(word uint64) uint64 { return (word - eachByte) &^ word }

func wordsAt(text []byte, at int) (first, second uint64) {
	part := text[at : at+16 : at+16]
	return binary.LittleEndian.Uint64(part), binary.LittleEndian.Uint64(part[8:])
}
