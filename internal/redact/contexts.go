package redact

import (
	"bytes"
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// contextRules know the places that hold a secret with no name before it.
func contextRules() []rule {
	return []rule{
		{prefix: "://", find: findURLPassword},
		{prefix: "bearer ", anyCase: true, find: findBearer},
		{prefix: "basic ", anyCase: true, find: findBasic},
		{prefix: "authorization", anyCase: true, find: findAuthorization},
		{prefix: "cookie: ", anyCase: true, find: findCookies},
		{prefix: "identified by ", anyCase: true, find: findSQLPassword},
		{prefix: "hooks.slack.com/", find: findWebhook},
		{prefix: "/api/webhooks/", find: findWebhook},
		{prefix: ":AA", reach: fromAnywhere, find: findBotToken},
		{prefix: "sig=", find: findSignature},
		{prefix: "-Signature=", find: findSignature},
		{prefix: "mysql", find: findMySQLPassword},
		{prefix: "mariadb", find: findMySQLPassword},
		{prefix: "-p ", find: findPasswordFlag},
		{prefix: "-a ", find: findPasswordFlag},
		{prefix: "-u ", find: findUserFlag},
		{prefix: "--user ", find: findUserFlag},
	}
}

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
	if host == 0 {
		return
	}
	secret := rest[1:host]
	if allIn(secret, inertBytes) {
		if secret != user && !strings.HasPrefix(secret, "x-oauth") && isPassword(secret, true) {
			s.hide(userEnd+1, userEnd+host)
		}
		return
	}
	// The parts of a generated password are judged alone, as if the text ended at the host.
	inner := scanner{text: s.text[:userEnd+host]}
	inner.hideGenerated(value{start: userEnd + 1})
	s.spans = append(s.spans, inner.spans...)
}

func findBearer(s *scanner, at int) {
	s.hideToken(value{start: at + len("bearer ")}, isToken)
}

// findBasic hides base64 that decodes to "user:password".
func findBasic(s *scanner, at int) {
	start := at + len("basic ")
	end := s.skip(start, base64Bytes, 1024)
	if end-start < minSecret {
		return
	}
	login, err := base64.StdEncoding.DecodeString(s.text[start:end])
	if err == nil && bytes.Contains(login, []byte(":")) && utf8.Valid(login) && isRandom(s.text[start:end]) {
		s.hide(start, end)
	}
}

// findAuthorization hides the token after a header's scheme, whichever that is.
func findAuthorization(s *scanner, at int) {
	i, how := s.link(at + len("authorization"))
	if how == unlinked {
		return
	}
	start := s.valueAt(i).start
	if end := s.skip(start, nameBytes, 16); end > start && s.at(end) == ' ' {
		s.hideToken(value{start: end + 1}, func(text string) bool {
			return isToken(text) || len(text) >= 20 && isPassword(text, false)
		})
	}
}

var cookieBytes = setOf(alphanumeric + "-_+/.~:%=|")

// findCookies hides the random values of a Cookie header.
func findCookies(s *scanner, at int) {
	for i := at + len("cookie: "); i < at+maxToken; i += len("; ") {
		i = s.skip(i, dottedBytes, 64)
		if s.at(i) != '=' {
			return
		}
		s.hideToken(value{start: i + 1}, isToken)
		i = s.skip(i, cookieBytes, maxToken)
		if !s.has(i, "; ") {
			return
		}
	}
}

func findSQLPassword(s *scanner, at int) {
	if v := s.valueAt(at + len("identified by ")); v.quote != 0 {
		s.hidePassword(v, s.at(at) == 'I')
	}
}

var webhookBytes = setOf(alphanumeric + "-_/")

// findWebhook hides the last part of a webhook's address, and leaves its ids.
func findWebhook(s *scanner, at int) {
	start := at + len("hooks.slack.com")
	if s.at(at) == '/' {
		start = at
	}
	end := s.skip(start, webhookBytes, 256)
	start += strings.LastIndexByte(s.text[start:end], '/') + 1
	if isMixedToken(s.text[start:end]) {
		s.hide(start, end)
	}
}

// findBotToken hides what follows a Telegram bot's id.
func findBotToken(s *scanner, at int) {
	const idLength, length = 8, 35
	before := s.behind(at)
	if len(before) < idLength || !allIn(before[len(before)-idLength:], digitBytes) {
		return
	}
	if end := s.skip(at+1, nameBytes, 2*length); end-at-1 >= length-1 && end-at-1 <= length {
		s.hide(at+1, end)
	}
}

// findSignature hides what makes a signed address a credential.
func findSignature(s *scanner, at int) {
	before := s.behind(at)
	if strings.HasSuffix(before, "&") || strings.HasSuffix(before, "X-Amz") || strings.HasSuffix(before, "X-Goog") {
		s.hideToken(value{start: at + strings.IndexByte(s.text[at:], '=') + 1}, isToken)
	}
}

var argumentBytes = setOf(alphanumeric + "-_.=:/@$\"'")

// findMySQLPassword hides the password that is joined to -p.
func findMySQLPassword(s *scanner, at int) {
	i := s.skip(at, nameBytes, 20)
	if !s.has(i, " -") {
		return
	}
	for ; i < at+maxBehind && s.at(i) == ' '; i = s.skip(i+1, argumentBytes, maxBehind) {
		if s.has(i, " -p") {
			s.hidePassword(s.valueAt(i+len(" -p")), false)
			return
		}
	}
}

// takesPassword has the commands that take a password after a short flag.
var takesPassword = map[byte][]string{
	'p': {"sshpass ", " login ", "mongosh ", "mongodump ", "mongorestore "},
	'a': {"redis-cli "},
}

func findPasswordFlag(s *scanner, at int) {
	if s.previous(at) != ' ' {
		return
	}
	command := s.behind(at)
	command = command[strings.LastIndexAny(command, "|;&")+1:]
	for _, program := range takesPassword[s.at(at+1)] {
		if strings.Contains(command, program) {
			if v := s.valueAt(at + len("-p ")); !ports().MatchString(s.wordAt(v)) {
				s.hidePassword(v, false)
			}
		}
	}
}

// ports matches what -p means to docker and ssh.
var ports = lazyregexp.New(`^[\d.:]+(/[a-z]+)?$`)

var loginBytes = setOf(alphanumeric + "-_.@")

// findUserFlag hides the password in curl's -u user:password.
func findUserFlag(s *scanner, at int) {
	start := s.valueAt(at + 1 + strings.IndexByte(s.text[at:], ' ')).start
	colon := s.skip(start, loginBytes, maxPassword)
	if s.at(colon) == ':' && strings.Contains(s.behind(at), "curl") {
		s.hidePassword(value{start: colon + 1}, true)
	}
}
