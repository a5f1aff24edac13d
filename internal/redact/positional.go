package redact

import "strings"

// positionalRules know the notations in which only its position makes a value a password.
func positionalRules() []rule {
	return []rule{
		{prefix: "login", anyCase: true, find: findLoginCall},
		{prefix: "logon", anyCase: true, find: findLoginCall},
		{prefix: "auth", anyCase: true, find: findLoginCall},
		{prefix: "credential", anyCase: true, find: findLoginCall},
		{prefix: ":5432:", find: findPgpassLine},
		keyAfter("Fernet("), keyAfter("hmac.new("), keyAfter("Bot("), keyAfter("APIClient("),
		passwordAmong("jwt.sign(", 1), passwordAmong("jwt.verify(", 1), passwordAmong("Hmac(", 1),
		passwordAmong("jwt.encode(", 1), passwordAmong("jwt.decode(", 1), passwordAmong("WiFi.begin(", 1),
		passwordAmong("getConnection(", 2), passwordAmong("mysqli(", 2), passwordAmong("mysqli_connect(", 2),
	}
}

var (
	loginCalls    = wordSet("login logon auth authenticate authentication credential credentials")
	userNameBytes = setOf(alphanumeric + "-_.@+$\\\"'")
)

// findLoginCall hides the second of two arguments, as in login("bot", "…") and auth=(user, "…").
func findLoginCall(s *scanner, at int) {
	i := s.skip(at, alphanumerics, len("authentication"))
	if c := s.at(i); c != '(' && c != '=' || !loginCalls[strings.ToLower(s.text[at:i])] {
		return
	}
	if s.at(i) == '=' {
		i++
	}
	if s.at(i) != '(' {
		return
	}
	comma := s.skip(i+1, userNameBytes, maxPassword)
	if comma == i+1 || s.at(comma) != ',' {
		return
	}
	if v := s.valueAt(s.skip(comma+1, blanks, 1)); isQuote(v.quote) {
		s.hidePassword(v, false)
	}
}

var pgpassFieldBytes = setOf(alphanumeric + "-_.*")

// findPgpassLine hides the last field of host:port:database:user:password.
func findPgpassLine(s *scanner, at int) {
	i := at + len(":5432:")
	for range 2 {
		end := s.skip(i, pgpassFieldBytes, 64)
		if s.at(end) != ':' || allIn(s.text[i:end], hexDigits) { // That is a port, or a part of an IPv6 address.
			return
		}
		i = end + 1
	}
	s.hidePassword(value{start: i}, false)
}

// keyAfter returns a rule for a call whose next argument is a key.
func keyAfter(call string) rule {
	return rule{prefix: call, find: func(s *scanner, at int) {
		if v := s.valueAt(s.skip(at+len(call), blanks, 1)); isQuote(v.quote) {
			s.hideToken(v, isToken)
		}
	}}
}

// passwordAmong returns a rule for a call that has a password after some simple arguments.
func passwordAmong(call string, earlier int) rule {
	return rule{prefix: call, find: func(s *scanner, at int) {
		i := at + len(call)
		for range earlier {
			i = s.skip(i, simpleArgumentBytes, maxPassword)
			if s.at(i) != ',' {
				return
			}
			i = s.skip(i+1, blanks, 1)
		}
		if v := s.valueAt(i); isQuote(v.quote) {
			s.hidePassword(v, false)
		}
	}}
}

var simpleArgumentBytes = setOf(alphanumeric + "-_.@+$:/\"'")
