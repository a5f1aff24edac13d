package grams

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// BM25's constants: how soon more of a term stops counting, and how much a text's length does.
const (
	saturation   = 1.2
	lengthWeight = 0.75
	usualLength  = 400
)

// Score says how well the text that has just matched fits the query. It is BM25 without the
// terms' rarity, since every hit has every term. A term counts for less inside a longer
// word, and terms that stand together as they were typed count double.
func (m *Matcher) Score() float64 {
	length := 1 - lengthWeight + lengthWeight*float64(len(m.folded))/usualLength
	score := 0.0
	for _, term := range m.terms {
		count, isWord := occurrences(m.folded, term)
		weight := count * (saturation + 1) / (count + saturation*length)
		if !isWord {
			weight /= 2
		}
		score += weight
	}
	if len(m.terms) > 1 && find(m.folded, bytes.Join(m.terms, []byte(" "))) >= 0 {
		score *= 2
	}
	return score
}

// HighestScore is what no text's [Matcher.Score] exceeds.
func (q Query) HighestScore() float64 {
	score := float64(len(q.terms)) * (saturation + 1)
	if len(q.terms) > 1 {
		score *= 2
	}
	return score
}

// occurrences also reports whether any of them is a whole word.
func occurrences(text, term []byte) (count float64, isWord bool) {
	isLetter := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for at := 0; len(term) > 0; count++ {
		i := find(text[at:], term)
		if i < 0 {
			break
		}
		start := at + i
		at = start + len(term)
		isWord = isWord || !isLetter(utf8.DecodeLastRune(text[:start])) && !isLetter(utf8.DecodeRune(text[at:]))
	}
	return count, isWord
}
