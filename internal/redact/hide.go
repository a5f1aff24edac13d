package redact

import (
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// shellSyntax can end a word, or make a shell run something.
const shellSyntax = ";&|<>()"

var (
	tokenBytes = setOf(alphanumeric + "-_+/.~:%")
	padding    = setOf("=")
	// inertBytes can be part of a password, and mean nothing to a shell inside a word.
	inertBytes = setOf(alphanumeric + "-_+/.~:%=!@#$^*?,[]{}")
	wordBytes  = setOf(alphanumeric + "-_+/.~:%=!@#$^*?,[]{}" + shellSyntax)
)

// A value is the start of what a context says may be a secret.
type value struct {
	start int
	// quote is the quote that it opens with, or 0.
	quote byte
	// inString is set if that quote may instead close an earlier one.
	inString bool
	// code is set where a bare word may be an expression.
	code bool
}

func (s *scanner) valueAt(i int) value {
	i = s.afterColours(i)
	if c := s.at(i); (c == '\\' || c == 'b') && isQuote(s.at(i+1)) {
		i++
	}
	switch c := s.at(i); {
	case isQuote(c):
		return value{start: i + 1, quote: c}
	case c == '`': // Markdown, or a command: hideToken takes nothing that could be one.
		return value{start: i + 1, quote: c, inString: true}
	}
	return value{start: i}
}

// mayBeIssued is a quick test that most words and expressions fail.
func (s *scanner) mayBeIssued(v value) bool {
	head := s.text[v.start:s.skip(v.start, tokenBytes, sample)]
	return len(head) >= 12 && isRandom(head)
}

// isMixedToken also rules out hashes and ids, which are in one case.
func isMixedToken(text string) bool {
	return len(text) >= 20 && strings.ContainsAny(text, digits) && text != strings.ToLower(text) &&
		text != strings.ToUpper(text) && isToken(text)
}

// hideToken hides a value if it is one random token, and reports whether it did.
func (s *scanner) hideToken(v value, accept func(string) bool) bool {
	if !s.mayBeIssued(v) {
		return false
	}
	end := s.skip(v.start, tokenBytes, maxToken)
	switch next := s.at(end); {
	case next == '=':
		end = s.skip(end, padding, 2)
	case next == '(' || next == '[' && v.quote == 0:
		return false // A call or an index.
	case strings.IndexByte("!@#$^*?&", next) >= 0 && s.hideGenerated(v):
		return true
	}
	text := strings.TrimRight(s.text[v.start:end], ".:")
	if !accept(text) || (v.code || v.quote == '`') && isIdentifier(text) || isStandIn(text) {
		return false
	}
	s.hide(v.start, v.start+len(text))
	return true
}

// isIdentifier recognises the names in code that are odd enough to look random.
func isIdentifier(text string) bool {
	if strings.HasPrefix(text, "0x") && len(text) < 32 {
		return true
	}
	pairs, rare := surprises(text[:min(len(text), sample)])
	if strings.Contains(text, "_") && rare*100 < pairs*50 && len(longestPart(text)) < 16 {
		return true
	}
	if strings.Contains(text, ".") && len(longestPart(text)) < 24 {
		return rare*100 < pairs*60
	}
	return !strings.ContainsAny(text, digits) && rare*100 < pairs*45
}

// maxPassword is the longest value that may have punctuation in it.
const maxPassword = 128

// wordAt returns a value up to its first space, quote, backslash or substitution.
func (s *scanner) wordAt(v value) string {
	word := s.text[v.start:s.skip(v.start, wordBytes, maxPassword)]
	for _, substitution := range [...]string{"$(", "${", "<(", ">(", "#{", "</"} {
		word, _, _ = strings.Cut(word, substitution)
	}
	return word
}

// fillsQuotes reports whether a word is all that is in its quotes.
func (s *scanner) fillsQuotes(v value, word string) bool {
	end := v.start + len(word)
	if s.at(end) == '\\' {
		end++
	}
	return v.quote != 0 && s.at(end) == v.quote
}

// hideGenerated hides a random value with punctuation, as password managers make them.
// Outside quotes, shell syntax in it stays, and so does a part that could be a command.
func (s *scanner) hideGenerated(v value) bool {
	word := s.wordAt(v)
	if len(word) < 10 || v.quote == '`' || !isGenerated(word) {
		return false
	}
	if s.fillsQuotes(v, word) && !v.inString {
		s.hide(v.start, v.start+len(word))
		return true
	}
	if v.quote == 0 && strings.Contains(word, "&") && strings.Contains(word, "=") {
		return false // A query.
	}
	found := len(s.spans)
	word = strings.TrimRight(word, ",")
	for i := 0; i < len(word); i++ {
		part := word[i : i+prefixIn(word[i:], inertBytes)]
		if isGenerated(part) && !strings.Contains(part, "/") || i == 0 && part != "" && !v.code {
			s.hide(v.start+i, v.start+i+len(part))
		}
		i += len(part)
	}
	return len(s.spans) > found
}

// isGenerated is isRandom for a value whose punctuation leaves few pairs to judge.
func isGenerated(word string) bool {
	pairs, rare := surprises(word)
	random := rare >= 2 && rare*100 >= pairs*45 || rare >= 10 && rare*100 >= pairs*30
	return random && !isFiller(word) && !isLocation(word) && !isReference(word)
}

// hideMadeUp hides a key that a person or a framework made up, and no service issued.
func (s *scanner) hideMadeUp(v value, variable bool) {
	word := s.wordAt(v)
	if v.quote == 0 && minified().MatchString(word) {
		return
	}
	if !allIn(word, tokenBytes) && len(word) >= 20 && s.hideGenerated(v) {
		return
	}
	word = word[:prefixIn(word, inertBytes)]
	if variable && len(word) >= 12 && strings.ContainsAny(word, digits) && v.quote != '`' && isPassword(word, false) {
		s.hide(v.start, v.start+len(word))
	}
}

// hidePassword hides a value that a person may have chosen.
func (s *scanner) hidePassword(v value, plainWords bool) {
	whole := s.wordAt(v)
	mayBeCommand := v.quote == '`' && (!s.fillsQuotes(v, whole) || !chosen().MatchString(whole))
	if len(whole) == maxPassword || mayBeCommand {
		s.hideToken(v, isToken)
		return
	}
	word := whole[:prefixIn(whole, inertBytes)]
	if v.quote == 0 && minified().MatchString(whole) {
		return
	}
	if v.code && (isExpression(whole) || !strings.ContainsAny(whole, digits) && !isToken(whole)) {
		return
	}
	if word != whole && s.hideGenerated(v) {
		return
	}
	if v.quote == 0 {
		word = strings.TrimRight(word, ",.:]}")
	} else if !s.fillsQuotes(v, word) && !isGenerated(word) {
		return // A sentence, or a template.
	}
	if isPassword(word, plainWords) {
		s.hide(v.start, v.start+len(word))
	}
}

// minified matches code with no spaces in it, which makes an assignment look like a variable's.
var minified = lazyregexp.New(`^=|^!\w{1,2}\b|^[\w$]+\??\.[A-Za-z_$][A-Za-z_]*(\W|$)|` +
	`^[\w$]{1,3}[(,;)}\[]|,[\w$.]+=|^[a-z_]+\[\w+\]`)

// oneIdentifier matches a name with a number in the middle, such as base64Prefix.
var oneIdentifier = lazyregexp.New(`^[a-z]+([A-Z][a-z]+)*\d+([A-Z][a-z]{2,})+$`)

// isExpression recognises code such as user.pass2, args[1] and (next *Token2).
func isExpression(word string) bool {
	if pairs, rare := surprises(word); rare >= 5 && rare*100 >= pairs*55 {
		return false
	}
	return strings.HasPrefix(word, "0x") || oneIdentifier().MatchString(word) ||
		strings.ContainsAny(word, ".,;()[]{}<>") || strings.IndexAny(word, "*&!$@-") == 0
}
