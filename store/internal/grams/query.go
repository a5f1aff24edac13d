package grams

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// A Query is terms that must all occur.
type Query struct{ terms [][]byte }

// term is a phrase in quotes, whose end may be yet to be typed, or else a word.
var term = lazyregexp.New(`["“„]([^"“”]+)(?:["“”](?:[\s\pZ]|$)|$)|[^\s\pZ]+`)

// Parse takes any text. Quotes around words make a phrase, and are text elsewhere.
func Parse(text string) (q Query) {
	for _, found := range term().FindAllStringSubmatch(text, -1) {
		q.terms = append(q.terms, fold(nil, []byte(cmp.Or(found[1], found[0]))))
	}
	return q
}

// Empty reports whether there is nothing to look for.
func (q Query) Empty() bool { return len(q.terms) == 0 }

// A Matcher checks texts against a query, one at a time.
type Matcher struct {
	Query
	folded []byte
}

// Match reports whether the text has every term.
func (m *Matcher) Match(text []byte) bool {
	m.folded = fold(m.folded, text)
	return !slices.ContainsFunc(m.terms, func(term []byte) bool { return find(m.folded, term) < 0 })
}

// Snippet returns one line from around the first term of the text that has just
// matched, and where terms start and end in it, counted in runes.
func (m *Matcher) Snippet(text []byte) (snippet string, marks [][2]int) {
	const before, after = 40, 120
	text = norm.NFC.Bytes(text)
	first := utf8.RuneCount(m.folded[:max(0, find(m.folded, m.terms[0]))])
	start := skipRunes(text, first-before)
	end := start + skipRunes(text[start:], min(first, before)+utf8.RuneCount(m.terms[0])+after)

	window := []rune(string(text[start:end]))
	marked := make([]bool, len(window))
	folded := foldRunes(make([]byte, 0, end-start), text[start:end])
	for _, term := range m.terms {
		for at := 0; ; at++ {
			next := find(folded[at:], term)
			if next < 0 {
				break
			}
			at += next
			from := utf8.RuneCount(folded[:at])
			for i := range utf8.RuneCount(term) {
				marked[from+i] = true
			}
		}
	}
	line := make([]rune, 0, len(window)+1)
	if start > 0 {
		line = append(line, '…')
	}
	for i, r := range window {
		if unicode.IsSpace(r) {
			r = ' '
			if !marked[i] && (len(line) == 0 || line[len(line)-1] == ' ') {
				continue
			}
		}
		line = append(line, r)
		if marked[i] && i > 0 && marked[i-1] {
			marks[len(marks)-1][1]++
		} else if marked[i] {
			marks = append(marks, [2]int{len(line) - 1, len(line)})
		}
	}
	snippet = string(line)
	if end < len(text) {
		snippet = strings.TrimRight(snippet, " ") + "…"
	}
	return snippet, marks
}

// skipRunes returns the offset of the nth rune, or the end.
func skipRunes(text []byte, n int) (offset int) {
	for ; n > 0 && offset < len(text); n-- {
		_, size := utf8.DecodeRune(text[offset:])
		offset += size
	}
	return offset
}
