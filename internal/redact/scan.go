package redact

import (
	"math/bits"
	"strings"
)

// A span is a secret at text[start:end].
type span struct {
	start, end int
	// known is set if its value was given, and not guessed.
	known bool
	// named is set in the value of a JSON field with a secret's name, which is no script.
	named bool
}

// A rule looks for secrets wherever its prefix occurs. That is about a hundred times
// faster than regular expressions.
type rule struct {
	// prefix has three bytes or more, unless then is set.
	prefix string
	// then has the bytes that may follow the prefix, as far as the index looks. It only saves time.
	then *byteSet
	// anyCase is for a prefix in lower case that also matches in upper case.
	anyCase bool
	// find adds spans that start at the prefix or later. It reads only through the
	// scanner's methods, which note when more text could change its verdict.
	find func(s *scanner, at int)
	// known is set if the prefix is itself a secret.
	known bool
	reach reach
}

// A reach says whether a rule may hide its own prefix. A Stream can show the first
// bytes of a prefix at once if it may not.
type reach int

const (
	afterPrefix reach = iota
	// fromWordStart hides the prefix only where it starts a word.
	fromWordStart
	// fromAnywhere is also for a prefix so short that the secret starts in the first three bytes.
	fromAnywhere
)

// maxBehind is how far a rule may look back, and so how much a Stream remembers.
const maxBehind = 160

// A scanner applies rules to one text.
type scanner struct {
	text  string
	spans []span
	// open is set when a rule has tried to read past the end.
	open bool
	// long is the latest span. Guessing again deep inside it would take quadratic time.
	long span
}

// all starts over on a whole text.
func (s *scanner) all(rules *index, text string) []span {
	*s = scanner{text: text}
	s.scan(rules, 0, true)
	return s.spans
}

// scan looks for secrets from i on. Unless the text is final, it stops at the first
// place that more text could change its mind about, and returns that place.
func (s *scanner) scan(rules *index, i int, final bool) int {
	for {
		at, groups := rules.next(s.text, i)
		if groups == 0 && final {
			return len(s.text)
		} else if groups == 0 {
			return at
		}
		found := len(s.spans)
		hidden := s.long.start <= at && at+maxBehind < s.long.end
		s.open = false
		for ; groups != 0; groups &= groups - 1 {
			s.apply(rules.groups[bits.TrailingZeros64(groups)], at, hidden)
		}
		if s.open && !final {
			s.spans = s.spans[:found]
			return at
		}
		if len(s.spans) > found && !hidden {
			s.long = s.spans[len(s.spans)-1]
		}
		i = at + 1
	}
}

func (s *scanner) apply(group []rule, at int, onlyKnown bool) {
	for i := range group {
		if r := &group[i]; (r.known || !onlyKnown) && s.matches(at, r) {
			r.find(s, at)
		}
	}
}

// settled returns how far the text is safe to show after a scan that stopped at i.
func (s *scanner) settled(rules *index, i int) int {
	for ; i < len(s.text) && len(s.text)-i < len(rules.starts); i++ {
		tail := s.text[i:]
		if rules.mayStart(tail, fromAnywhere) || !alphanumerics[s.previous(i)] && rules.mayStart(tail, fromWordStart) {
			break
		}
	}
	return i
}

func (s *scanner) matches(at int, r *rule) bool {
	if r.anyCase {
		return s.hasWord(at, r.prefix)
	}
	return s.has(at, r.prefix)
}

func (s *scanner) hide(start, end int) { s.spans = append(s.spans, span{start: start, end: end}) }

// at returns a byte, or 0 past the end.
func (s *scanner) at(i int) byte {
	if i >= len(s.text) {
		s.open = true
		return 0
	}
	return s.text[i]
}

func (s *scanner) has(i int, prefix string) bool {
	rest := s.text[min(i, len(s.text)):]
	if len(rest) < len(prefix) {
		s.open = s.open || strings.HasPrefix(prefix, rest)
		return false
	}
	return rest[:len(prefix)] == prefix
}

// hasWord is has for a prefix in lower case, which matches in either case.
func (s *scanner) hasWord(i int, prefix string) bool {
	for j := range len(prefix) {
		if lower(s.at(i+j)) != prefix[j] {
			return false
		}
	}
	return true
}

// skip returns the end of the run of at most limit bytes of a set that starts at i.
func (s *scanner) skip(i int, set *byteSet, limit int) int {
	end := i + limit
	for text := s.text[:min(end, len(s.text))]; i < len(text) && set[text[i]]; {
		i++
	}
	s.open = s.open || i < end && i >= len(s.text)
	return i
}

// behind returns the line before a rule's prefix, as far as a rule may look.
func (s *scanner) behind(at int) string {
	before := s.text[max(0, at-maxBehind):at]
	return before[strings.LastIndexByte(before, '\n')+1:]
}

// previous returns the byte before a rule's prefix. The start of the text, an escape
// such as \n or %20, and a terminal's colour code count as a space.
func (s *scanner) previous(at int) byte {
	if at == 0 || at > 1 && s.text[at-2] == '\\' && strings.IndexByte("nrt", s.text[at-1]) >= 0 {
		return ' '
	}
	before := s.text[max(0, at-20):at]
	if n := len(before); n >= 3 && before[n-3] == '%' && (before[n-2:] == "20" || before[n-2:] == "3D") {
		return ' '
	}
	code, mayBeColour := strings.CutSuffix(before, "m")
	if mayBeColour && strings.HasSuffix(strings.TrimRight(code, digits+";"), "\x1b[") {
		return ' '
	}
	return s.text[at-1]
}

// A byteSet never holds 0, which stands for the end of the text.
type byteSet [256]bool

func setOf(members string) *byteSet {
	var set byteSet
	for i := range len(members) {
		set[members[i]] = true
	}
	return &set
}

const (
	digits       = "0123456789"
	capitals     = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	alphanumeric = digits + capitals + "abcdefghijklmnopqrstuvwxyz"
)

var (
	alphanumerics = setOf(alphanumeric)
	nameBytes     = setOf(alphanumeric + "-_")
	blanks        = setOf(" \t")
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isQuote(c byte) bool { return c == '"' || c == '\'' }

func lower(c byte) byte {
	if isUpper(c) {
		return c - 'A' + 'a'
	}
	return c
}

// prefixIn returns how many bytes at the start of text are in a set.
func prefixIn(text string, set *byteSet) int {
	n := 0
	for n < len(text) && set[text[n]] {
		n++
	}
	return n
}

func allIn(text string, set *byteSet) bool { return prefixIn(text, set) == len(text) }

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
