package edits

import (
	"iter"
	"strings"
	"unicode"
)

// Key is what a line is compared by: its text without white space, so that a line stays
// the same when it is indented or formatted. It is "" for a trivial line.
func Key(line string) string {
	if isTrivial(line) {
		return ""
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '\ufeff' {
			return -1
		}
		return r
	}, line)
}

// Keys yields the keys of a text's lines, but for the trivial ones.
func Keys(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(text) {
			if key := Key(line); key != "" && !yield(key) {
				return
			}
		}
	}
}

// Keys yields those of every line that the edit shows, before and after.
func (e Edit) Keys() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, hunk := range e.Hunks {
			for key := range Keys(hunk.Before + "\n" + hunk.After) {
				if !yield(key) {
					return
				}
			}
		}
	}
}

// isTrivial holds for a line that anyone might have written: one with no more than
// punctuation and keywords, such as "}", "} else {" or "return nil".
func isTrivial(line string) bool {
	size := 0
	for word := range strings.FieldsFuncSeq(line, isBetweenWords) {
		if !isKeyword(word) {
			size += len(word)
		}
		if size > 1 {
			return false
		}
	}
	return true
}

func isBetweenWords(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func isKeyword(word string) bool {
	switch word {
	case "if", "else", "then", "fi", "do", "done", "esac", "begin", "end", "try", "catch", "except", "finally",
		"return", "break", "continue", "pass", "default", "import", "const", "var", "endif",
		"err", "nil", "null", "None", "true", "false", "True", "False", "div", "span":
		return true
	}
	return false
}
