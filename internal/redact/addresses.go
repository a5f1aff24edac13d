package redact

import (
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

var (
	userBytes      = setOf(alphanumeric + "-_.%+$")
	authorityBytes = setOf(alphanumeric + "-_+.~:%=!@#$^*" + shellSyntax)
)

// findURLPassword hides the password in "user:password@host", or a token in the user's place.
func findURLPassword(s *scanner, at int) {
	start := at + len("://")
	userEnd := s.skip(start, userBytes, maxPassword)
	user := s.text[start:userEnd]
	if c := s.at(userEnd); c != ':' && c != '@' {
		return
	}
	rest := s.text[userEnd:s.skip(userEnd, authorityBytes, 2*maxPassword)]
	if strings.Contains(rest, "@sha256:") || strings.Contains(rest, "@sha512:") {
		return // An image's tag and digest.
	}
	host := strings.LastIndexByte(rest, '@')
	if host < 0 {
		return
	}
	if len(user) >= 20 && isToken(user) && allIn(user, nameBytes) && !uuid().MatchString(user) {
		s.hide(start, userEnd)
	}
	if host > 0 {
		s.hideBeforeHost(user, userEnd+1, userEnd+host, true)
	}
}

// hideBeforeHost hides the password at text[start:end], which an "@" follows.
func (s *scanner) hideBeforeHost(user string, start, end int, plainWords bool) {
	secret := s.text[start:end]
	if allIn(secret, inertBytes) {
		if secret != user && !strings.HasPrefix(secret, "x-oauth") && isPassword(secret, plainWords) {
			s.hide(start, end)
		}
		return
	}
	// The parts of a generated password are judged alone, as if the text ended at the host.
	inner := scanner{text: s.text[:end]}
	inner.hideGenerated(value{start: start})
	s.spans = append(s.spans, inner.spans...)
}

// These match a host and the byte after it, which is 0 at the end of the text.
var (
	// driverHost matches what follows the "@" for Go's MySQL driver, and in no other address.
	driverHost = lazyregexp.New(`^(tcp[46]?|unix|cloudsql)\(|^\([\w.-]+(:\d+)?\)/|^/\w+[?"'\s\x00]`)
	// serverHost matches a host with a port or a path, which an e-mail address never has.
	serverHost      = lazyregexp.New(`^([A-Za-z][\w.-]*|\d+(\.\d+){3})(:\d{2,5}\b|/\w)`)
	bareHost        = lazyregexp.New(`^([a-z][a-z\d.-]*|\d+(\.\d+){3})[\s"'\\,;\x60\x00]`)
	beforeHostBytes = setOf(alphanumeric + "-_+.~:%=!@#$^*/?" + shellSyntax)
	hostBytes       = setOf(alphanumeric + "-_.:/()?")
	// notUsers come before a colon and a name that has an "@" in it.
	notUsers = wordSet("mailto sip sips xmpp acct npm jsr pkg github gitlab git ssh docker node uses")
)

// findLoginPassword hides the password in "user:password@host" where no scheme comes first.
func findLoginPassword(s *scanner, at int) {
	if s.has(at, "://") {
		return
	}
	rest := s.text[at+1 : s.skip(at+1, beforeHostBytes, maxPassword)]
	length := strings.Index(rest, "@tcp(") // That driver takes a password as it is, slashes and all.
	if length < 0 {
		length = strings.LastIndexByte(rest[:prefixIn(rest, authorityBytes)], '@')
	}
	if length < minRandom {
		return
	}
	secret, end := rest[:length], at+1+length
	before := s.behind(at)
	lead := strings.TrimRightFunc(before, func(c rune) bool { return c < 128 && userBytes[c] })
	user := before[len(lead):]
	if user == "" || strings.HasSuffix(lead, "://") || notUsers[strings.ToLower(user)] {
		return
	}
	hostEnd := s.skip(end+1, hostBytes, maxPassword)
	host := s.text[end+1:hostEnd] + string(rune(s.at(hostEnd)))
	switch {
	case driverHost().MatchString(host):
		s.hideBeforeHost(user, at+1, end, true)
	case strings.Contains(secret, ":"): // Any login starts after that colon.
	case serverHost().MatchString(host), bareHost().MatchString(host) && !mayBeMailbox(secret):
		s.hideBeforeHost(user, at+1, end, false)
	}
}

var mailboxBytes = setOf(alphanumeric + "-_.+=%")

// mayBeMailbox reports whether a word could be the start of an e-mail address, or a user's name for ssh.
func mayBeMailbox(word string) bool {
	if !allIn(word, mailboxBytes) {
		return strings.ContainsAny(word, shellSyntax) // As in "To:<bob@example.com>", or in code.
	}
	return word == strings.ToLower(word) || !allIn(word, alphanumerics) || !isToken(word)
}

// findOraclePassword hides the password in "jdbc:oracle:thin:user/password@host".
func findOraclePassword(s *scanner, at int) {
	start := at + len("oracle:thin:")
	slash := s.skip(start, userBytes, maxPassword)
	if s.at(slash) != '/' {
		return
	}
	rest := s.text[slash+1 : s.skip(slash+1, authorityBytes, maxPassword)]
	if length := strings.LastIndexByte(rest, '@'); length > 0 {
		s.hideBeforeHost(s.text[start:slash], slash+1, slash+1+length, true)
	}
}
