package redact

import (
	"bytes"
	"encoding/base64"
	"strings"
	"unicode/utf8"
)

// contextRules know the places that hold a secret with no name before it.
func contextRules() []rule {
	return []rule{
		{prefix: "://", find: findURLPassword},
		{prefix: ":", then: beforeHostBytes, reach: fromAnywhere, find: findLoginPassword},
		{prefix: "oracle:thin:", find: findOraclePassword},
		{prefix: "bearer ", anyCase: true, find: findBearer},
		{prefix: "basic ", anyCase: true, find: findBasic},
		{prefix: "authorization", anyCase: true, find: findAuthorization},
		{prefix: "cookie", anyCase: true, find: findCookies},
		{prefix: "identified by ", anyCase: true, find: findSQLPassword},
		{prefix: "hooks.slack.com/", find: findWebhook},
		{prefix: "/api/webhooks/", find: findWebhook},
		{prefix: ":AA", reach: fromAnywhere, find: findBotToken},
		{prefix: "sig=", find: findSignature},
		{prefix: "-Signature=", find: findSignature},
		{prefix: "JSESSIONID", find: findSession},
		{prefix: "PHPSESSID", find: findSession},
		{prefix: "connect.sid", find: findSession},
		{prefix: `"d":`, find: findPrivateJWK},
		{prefix: "AKIA", find: findAWSSecret},
		{prefix: "LS0tLS1CRUdJTi", reach: fromWordStart, find: findEncodedKey},
		{prefix: "mnemonic", anyCase: true, find: findMnemonic},
		keyInAddress("infura.io/v3/"), keyInAddress("alchemy.com/v2/"), keyInAddress("?code="), keyInAddress("appid="),
	}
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
	start, how := s.link(at + len("cookie"))
	if how == unlinked {
		return
	}
	for i := s.valueAt(start).start; i < at+maxToken; i += len("; ") {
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

// findSession hides the value of a web framework's session cookie, wherever it stands.
func findSession(s *scanner, at int) {
	if i, how := s.link(s.skip(at, dottedBytes, 16)); how == direct || how == firm {
		s.hideToken(s.valueAt(i), isToken)
	}
}

// keyInAddress returns a rule for a service that takes its key in the address, right after the prefix.
func keyInAddress(prefix string) rule {
	return rule{prefix: prefix, find: func(s *scanner, at int) {
		start := at + len(prefix)
		if end := s.skip(start, encodedBytes, 512); end-start >= 20 && isToken(s.text[start:end]) {
			s.hide(start, end)
		}
	}}
}

// findPrivateJWK hides the member that makes a JSON Web Key private.
func findPrivateJWK(s *scanner, at int) {
	v := s.valueAt(s.skip(at+len(`"d":`), blanks, 1))
	end := s.skip(v.start, nameBytes, 1024)
	if end-v.start >= 43 && s.at(end) == '"' && isMixedToken(s.text[v.start:end]) {
		s.hide(v.start, end)
	}
}

var fieldGap = setOf(" \t\r\n,:;|\"'")

// findAWSSecret hides the secret that follows an access key's id, as in the file that AWS gives out.
func findAWSSecret(s *scanner, at int) {
	const idLength, length = 20, 40
	idEnd := s.skip(at, variableBytes, idLength)
	if idEnd-at != idLength {
		return
	}
	start := s.skip(idEnd, fieldGap, 16)
	end := s.skip(start, base64Bytes, length+1)
	if start > idEnd && end-start == length && isRandom(s.text[start:end]) {
		s.hide(start, end)
	}
}

// findEncodedKey hides a private key in PEM that was put in base64 as a whole.
func findEncodedKey(s *scanner, at int) {
	const head = 48
	if s.skip(at, base64Bytes, head) < at+head {
		return
	}
	if header, _ := base64.StdEncoding.DecodeString(s.text[at : at+head]); bytes.Contains(header, []byte("PRIVATE")) {
		s.hide(at, s.skip(at, base64Bytes, maxToken))
	}
}
