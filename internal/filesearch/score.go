package filesearch

import (
	"slices"
	"strings"
)

// How a word matches a path, from the weakest. A better kind beats any number of points.
const (
	scatteredInPath = (iota + 1) << 12
	scatteredInName
	insideName
	startsName
	wholeName
)

// Points for where a word's letters fall.
const (
	atWordStart = 8
	adjacent    = 7
	perGap      = -3
)

// A word is a part of a query, whose letters a path must have in order.
type word struct {
	text    string
	letters []string
	latest  []int // For the path in hand, the last offset that each letter can have.
}

func newWord(text string) word {
	letters := strings.Split(text, "")
	return word{text: text, letters: letters, latest: make([]int, len(letters))}
}

// score returns 0 if the path does not match.
func (w *word) score(f *file) int {
	if !w.fits(f.folded) {
		return 0
	}
	if strings.Contains(w.text, "/") {
		return w.scoreAsPath(f)
	}
	name := strings.TrimSuffix(f.folded[f.name:], "/")
	rest, isPrefix := strings.CutPrefix(name, w.text)
	switch {
	case isPrefix && rest == "":
		return wholeName + 1
	case isPrefix && rest[0] == '.':
		return wholeName
	case isPrefix:
		return startsName
	case w.latest[0] < f.name:
		return scatteredInPath + w.points(f, 0)
	case strings.Contains(name, w.text):
		return insideName + w.points(f, f.name)
	}
	return scatteredInName + w.points(f, f.name)
}

// scoreAsPath prefers what is directly in the folder that the word names.
func (w *word) scoreAsPath(f *file) int {
	if !strings.Contains(f.folded, w.text) { // This is much faster than LastIndex.
		return scatteredInPath + w.points(f, 0)
	}
	at := strings.LastIndex(f.folded, w.text)
	switch {
	case at+len(w.text) < f.name:
		return scatteredInName
	case at == 0:
		return wholeName
	case f.folded[at-1] == '/':
		return startsName
	}
	return insideName
}

// fits reports whether the path has the letters in order, and fills in w.latest.
func (w *word) fits(folded string) bool {
	end := len(folded)
	for i, letter := range slices.Backward(w.letters) {
		end--
		for end >= 0 && !hasAt(folded, end, letter) {
			end--
		}
		if end < 0 {
			return false
		}
		w.latest[i] = end
	}
	return true
}

// points places each letter next to the one before, else at the start of a word, else as
// early as it can, always leaving room for the rest.
func (w *word) points(f *file, from int) (points int) {
	for i, letter := range w.letters {
		at := from
		if i > 0 && hasAt(f.folded, from, letter) {
			points += adjacent
		} else {
			at = w.place(f, i, from)
			points += perGap
		}
		if startsWord(f.path, at) {
			points += atWordStart
		}
		from = at + len(letter)
	}
	return points
}

func (w *word) place(f *file, i, from int) int {
	letter := w.letters[i]
	first := from + strings.Index(f.folded[from:], letter)
	for at := first; at <= w.latest[i]; at++ {
		if hasAt(f.folded, at, letter) && startsWord(f.path, at) {
			return at
		}
	}
	return first
}

func hasAt(text string, at int, letter string) bool {
	return text[at] == letter[0] && (len(letter) == 1 || strings.HasPrefix(text[at:], letter))
}

func startsWord(path string, at int) bool {
	if at == 0 {
		return true
	}
	switch before := path[at-1]; before {
	case '/', '_', '-', '.', ' ':
		return true
	default:
		return 'a' <= before && before <= 'z' && 'A' <= path[at] && path[at] <= 'Z'
	}
}
