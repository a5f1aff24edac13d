package redact

import "strings"

// linkWords may stand between a secret's name and its value, as in "the token was reset to …".
var linkWords = wordSet(`again as be been below changed copied created found generated has here i is issued now once
	only provided received reset rotated saved set should shown successfully to updated used value was we will you`)

var (
	wordGap   = setOf(" :()*")
	lineStart = setOf(" \t\r\n")
)

// phraseLink reads the words of a sentence between a name and its value.
func (s *scanner) phraseLink(i int) (int, link) {
	const maxWords = 10
	inSubject := false // The words say what the secret is for, which may be an id.
	for range maxWords {
		start := s.skip(i, wordGap, 4)
		inSubject = inSubject && !strings.Contains(s.text[i:start], ":")
		i = s.skip(start, loginBytes, 40)
		word := s.text[start:i]
		isWhole := word != "" && wordGap[s.at(i)]
		switch {
		case isWhole && (word == "for" || word == "of"):
			inSubject = true
		case isWhole && linkWords[word]:
			inSubject = false
		case !inSubject:
			return s.onNextLine(start), loose
		case !isWhole:
			return 0, unlinked
		}
	}
	return 0, unlinked
}

// onNextLine passes over the end of a line, and over the start of a block in YAML or Markdown.
// It returns i unless the next line has a single word, which is then no field of its own.
func (s *scanner) onNextLine(i int) int {
	end := i
	if c := s.at(i); c == '|' || c == '>' {
		end = s.skip(i+1, dash, 1)
	}
	if c := s.at(end); c != '\n' && c != '\r' {
		return i
	}
	start := s.skip(end, lineStart, 40)
	if s.has(start, "```") {
		start = s.skip(s.skip(start+len("```"), alphanumerics, 10), lineStart, 40)
	}
	v := s.valueAt(start)
	after := s.skip(v.start, encodedBytes, maxToken)
	if c := s.at(after); after-v.start < 20 || c != v.quote && c != '\n' && c != '\r' && c != 0 {
		return i
	}
	if word := strings.TrimRight(s.text[v.start:after], "="); strings.Contains(word, "=") || !isToken(word) {
		return i
	}
	return start
}

var (
	dash         = setOf("-")
	encodedBytes = setOf(alphanumeric + "-_+/.~=")
	lowerBytes   = setOf(alphanumeric[len(digits+capitals):])
)

// wordsAt returns the end of the lower-case words at i that have from shortest to longest letters, and their number.
func (s *scanner) wordsAt(i, shortest, longest int) (end, count int) {
	const maxWords = 25
	for end = i; count < maxWords; i++ {
		start := i
		i = s.skip(i, lowerBytes, longest)
		if i-start < shortest || alphanumerics[s.at(i)] {
			break
		}
		end = i
		count++
		if s.at(i) != ' ' {
			break
		}
	}
	return end, count
}

// findMnemonic hides the words from which a wallet's keys are made.
func findMnemonic(s *scanner, at int) {
	i, how := s.link(s.skip(at+len("mnemonic"), nameBytes, 8))
	if how != firm && how != direct {
		return
	}
	start := s.valueAt(i).start
	if end, count := s.wordsAt(start, 3, 8); count >= 12 && count%3 == 0 {
		s.hide(start, end)
	}
}

// hideAppPassword hides four groups of four letters, as Google issues them.
func (s *scanner) hideAppPassword(v value) bool {
	end, count := s.wordsAt(v.start, 4, 4)
	if count != 4 || !isRandom(strings.ReplaceAll(s.text[v.start:end], " ", "")) {
		return false
	}
	s.hide(v.start, end)
	return true
}

var colourBytes = setOf(digits + ";")

// afterColours passes over a terminal's colour codes.
func (s *scanner) afterColours(i int) int {
	for range 4 {
		if s.at(i) != '\x1b' || s.at(i+1) != '[' {
			break
		}
		end := s.skip(i+2, colourBytes, 16)
		if s.at(end) != 'm' {
			break
		}
		i = end + 1
	}
	return i
}
