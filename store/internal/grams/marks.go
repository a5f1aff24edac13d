package grams

import (
	"encoding/binary"
	"hash/fnv"
	"math"
)

// markBits is how many bits a mark sets. They lie in words side by side, so one read answers for a segment.
const markBits = 10

// MarkSize is the length of what a mark's [Probe] points to.
const MarkSize = markBits * WordSize

// A Mark is a fact about a slot that is no part of its text, such as that it edits a file.
type Mark uint64

// MarkOf returns the mark that stands for a text.
func MarkOf(text string) Mark {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text))
	return Mark(hash.Sum64())
}

// In returns where a segment has the mark.
func (m Mark) In(segment int) Probe {
	probe := Gram(m).In(segment)
	probe.Offset = min(probe.Offset, pageSize-MarkSize)
	return probe
}

// Mark notes a mark in a slot.
func (s *Segment) Mark(slot int, mark Mark) {
	probe := mark.In(s.Number)
	first := probe.Page*wordsPerPage + probe.Offset/WordSize
	for word := first; word < first+markBits; word++ {
		s.bits[slot][word/64] |= 1 << (word % 64)
	}
}

// Marked takes what a mark's probe points to, and has a bit for each slot that may have the mark.
func Marked(words []byte) uint64 {
	slots := uint64(math.MaxUint64)
	for ; len(words) >= WordSize; words = words[WordSize:] {
		slots &= binary.LittleEndian.Uint64(words)
	}
	return slots
}
