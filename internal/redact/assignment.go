package redact

import (
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// maxToken bounds a value, and so how much a Stream holds back.
const maxToken = 16 << 10

// nameRules look for a value after each word that can make a name secret.
func nameRules() []rule {
	var rules []rule
	words := []string{
		"key", "token", "secret", "pass", "pwd", "_pw", "_pat", "psk", "auth", "cred", "jwt", "bindpw", "rootpw",
	}
	for _, word := range words {
		rules = append(rules, rule{prefix: word, anyCase: true, reach: afterPrefix, find: findAssignment})
	}
	return rules
}

// A link is how a name is joined to its value.
type link int

const (
	unlinked link = iota
	// loose is a space, a comma, a bracket or "is", which prose and code are full of.
	loose
	// firm is a colon or an equals sign.
	firm
	// direct is NAME=value or --name value, where a bare word is no expression.
	direct
)

// findAssignment hides the value of a secret's name, in any of the common notations.
func findAssignment(s *scanner, at int) {
	const maxName = 40
	nameEnd := s.skip(at, nameBytes, maxName)
	i, how := s.link(nameEnd)
	if how == unlinked {
		return
	}
	v := s.valueAt(i)
	if length := s.skip(v.start, wordBytes, minRandom) - v.start; length < minRandom {
		if length == 4 && how != loose && s.hasWord(at, "pass") {
			s.hideAppPassword(v)
		}
		return
	}
	nameStart := at
	for nameStart > max(0, at-maxName) && nameBytes[s.previous(nameStart)] {
		nameStart--
	}
	name := s.text[nameStart:nameEnd]
	if how == loose && s.at(nameEnd) == ' ' && i == s.skip(nameEnd, blanks, 40) && strings.HasPrefix(name, "-") {
		how = direct
	}
	if how == loose && !s.mayBeIssued(v) {
		if !s.looseTakesPassword(name, nameEnd, v) {
			return
		}
		how = firm
	}
	found := kindOf(name)
	if found == harmless || name == "PASS" && how != direct { // The latter is a test's verdict.
		return
	}
	before := s.behind(at)
	before = before[:max(0, len(before)-(at-nameStart))]
	if found == someKey {
		found = kindOfKey(name, before, how)
	}
	v.code = how != direct && v.quote == 0
	v.inString = v.quote != 0 && strings.Count(before+s.text[nameStart:v.start-1], string(v.quote))%2 == 1
	s.hideAssigned(name, found, how, v)
}

// hideAssigned picks the test that a value must pass, by its name and notation.
func (s *scanner) hideAssigned(name string, found kind, how link, v value) {
	// An environment variable's value is a secret even if a person made it up.
	variable := how == direct && allIn(name, variableBytes)
	switch {
	case found == harmless:
	case found == password && how != loose && name != "PWD" &&
		(len(name) > len("pass") || how == direct || v.quote != 0):
		isPhrase := strings.Count(s.wordAt(v), "-") >= 2 && (how == direct || v.quote != 0) && len(name) > len("pass")
		s.hidePassword(v, isPhrase || variable && !passwordWords[strings.ToLower(name)])
	case found == someKey:
		s.hideToken(v, isMixedToken)
	case !s.hideToken(v, isToken) && how != loose && (variable || v.quote != 0):
		s.hideMadeUp(v, variable)
	}
}

// kindOfKey judges a name that ends in "key" by what is around it.
func kindOfKey(name, before string, how link) kind {
	bare := len(strings.Trim(name, "-_")) == len("key")
	near := strings.ToValidUTF8(before[max(0, len(before)-16):], "")
	if earlier := words(near); bare && len(earlier) > 0 {
		qualifier := earlier[len(earlier)-1]
		if end := before[len(before)-1]; (end == ' ' || end == '.') && secretKeys[qualifier] {
			return token // As in "API key" and "api.key".
		}
	}
	inQuery := strings.HasSuffix(before, "?") || strings.HasSuffix(before, "&")
	switch {
	case how == direct && (inQuery || allIn(name, variableBytes) || name == "--key"):
		return token
	case bare || how == loose:
		return harmless
	}
	return someKey
}

var (
	nameClosers  = setOf("\"'`\\]*")
	alternatives = setOf(" |?)")
	spacing      = setOf(" \t*")
	lineSpace    = setOf(" \t\r\n")
)

// link reads what follows a name, and returns where the value starts.
func (s *scanner) link(nameEnd int) (int, link) {
	nameEnd = s.afterColours(nameEnd)
	closed := s.afterColours(s.skip(nameEnd, nameClosers, 3))
	i := s.skip(closed, blanks, 40)
	switch c := s.at(i); {
	case c == '=' && i == nameEnd && s.at(i+1) != '>' && !blanks[s.at(i+1)]:
		return i + 1, direct
	case c == ':' && i == nameEnd && s.at(i+1) == '-': // A shell's default.
		return i + 2, direct
	case c == '%' && s.has(i, "%3D"):
		return i + len("%3D"), direct
	case c == '=' || c == ':' || c == '?' && s.at(i+1) == '=':
		i++
		if next := s.at(i); next == '=' || next == '>' {
			i++
		}
		return s.onNextLine(s.afterType(s.skip(s.afterColours(i), spacing, 40))), firm
	case s.has(i, "</key>"): // A property list.
		i = s.skip(i+len("</key>"), lineSpace, 40)
		if s.has(i, "<string>") {
			return i + len("<string>"), firm
		}
		return 0, unlinked
	case closed > nameEnd && s.has(i, ").fill("): // A browser's test.
		return i + len(").fill("), firm
	case c == '|' || c == '?' || c == ')' && closed > nameEnd: // A table's cell, or a default.
		i = s.skip(i, alternatives, 8)
		if s.has(i, "or ") {
			i += len("or ")
		}
		return i, loose
	case c == '>' && i == closed:
		return i + 1, firm // An XML element.
	case c == '(' && i == nameEnd, c == ',' && closed > nameEnd:
		i = s.skip(i+1, blanks, 1)
		if isQuote(s.at(i)) {
			return i, loose
		}
		return s.valueField(i)
	case c == '\n' || c == '\r' || closed > nameEnd && c == 'v':
		return s.valueField(i)
	case i == closed:
		return 0, unlinked
	}
	return s.spacedLink(i)
}

// spacedLink reads on after a name and a space.
func (s *scanner) spacedLink(i int) (int, link) {
	switch c := s.at(i); {
	case isDigit(c) && s.at(i+1) == ':':
		return s.skip(i+2, spacing, 4), firm
	case c == 0xe2 && (s.has(i, "│") || s.has(i, "→") || s.has(i, "›")): // A table's cell, or a prompt.
		return s.skip(i+len("│"), spacing, 40), loose
	}
	if after := s.afterType(i); after != i {
		return after, firm
	}
	return s.phraseLink(i)
}

// afterType passes over the type in a declaration such as `key: string = "…"`.
func (s *scanner) afterType(i int) int {
	for _, name := range [...]string{"string = ", "str = ", "&str = "} {
		if s.hasWord(i, name) {
			return i + len(name)
		}
	}
	return i
}

// valueField reads the second half of a pair such as name: TOKEN, value: ….
func (s *scanner) valueField(i int) (int, link) {
	i = s.skip(s.skip(i, lineSpace, 40), nameClosers, 2)
	if !s.hasWord(i, "value") {
		return 0, unlinked
	}
	i = s.skip(i+len("value"), nameClosers, 2)
	if c := s.at(i); c != ':' && c != '=' {
		return 0, unlinked
	}
	return s.skip(i+1, blanks, 2), firm
}

// chosen matches a password as people make them: a long word, a number, and perhaps a sign.
var chosen = lazyregexp.New(`^[A-Za-z][A-Za-z\d]{4,}[a-z](\d{3,4}[!@#$*]?|\d{1,2}[!@#$*])[.,]?$`)

// looseTakesPassword recognises such a password in prose, setPassword("…"), ("DB_PASSWORD", "…")
// and SQL's PASSWORD '…'.
func (s *scanner) looseTakesPassword(name string, nameEnd int, v value) bool {
	word := s.wordAt(v)
	hasDigit := strings.ContainsAny(word, digits)
	if !hasDigit && v.quote == 0 || kindOf(name) != password {
		return false
	}
	if v.quote == 0 || v.quote == '`' {
		return len(name) > len("pass") && chosen().MatchString(word)
	}
	if hasDigit && strings.ContainsAny(word, "!@#") || chosen().MatchString(word) {
		return true
	}
	if s.at(nameEnd) == '(' {
		return strings.HasPrefix(name, "set") || strings.HasPrefix(name, "with")
	}
	return allIn(name, variableBytes) && (name == "PASSWORD" || strings.Contains(name, "_"))
}
