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
		{prefix: "--body ", find: findSecretBody},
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

func findSecretBody(s *scanner, at int) {
	if strings.Contains(s.behind(at), "gh secret set ") {
		s.hidePassword(s.valueAt(at+len("--body ")), false)
	}
}
