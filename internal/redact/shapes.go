package redact

import "strings"

// A match is a secret at text[start:end]; end is 0 where there is none. It is
// open if more text could change the verdict.
type match struct {
	start, end int
	open       bool
}

// A matcher looks for a secret at the very start of text, which follows prev.
type matcher func(prev byte, text string) match

func literal(secret string) matcher {
	return func(_ byte, text string) match {
		if strings.HasPrefix(text, secret) {
			return match{end: len(secret)}
		}
		return match{open: strings.HasPrefix(secret, text)}
	}
}

// maxBody bounds how far a shape reaches, and so how much a Stream holds back.
const maxBody = 16 << 10

// A shape is a kind of credential that starts with a fixed prefix. Looking only
// where a prefix occurs is about a hundred times faster than regular expressions.
type shape struct {
	prefix string
	// label marks a prefix that announces the secret and stays in the text.
	label bool
	// body judges the text after the prefix.
	body func(text string) match
}

var shapes = []shape{
	{prefix: "sk-ant-", body: token(16, "-_")},
	{prefix: "sk-", body: mixedToken(20, "-_")},
	{prefix: "sk_live_", body: token(16, "")},
	{prefix: "rk_live_", body: token(16, "")},
	{prefix: "AIza", body: token(30, "-_")},
	{prefix: "ya29.", body: token(30, "-_")},
	{prefix: "gsk_", body: token(30, "")},
	{prefix: "xai-", body: token(30, "")},
	{prefix: "hf_", body: token(30, "")},
	{prefix: "npm_", body: token(30, "")},
	{prefix: "ghp_", body: token(30, "")},
	{prefix: "gho_", body: token(30, "")},
	{prefix: "ghu_", body: token(30, "")},
	{prefix: "ghs_", body: token(30, "")},
	{prefix: "ghr_", body: token(30, "")},
	{prefix: "github_pat_", body: token(30, "_")},
	{prefix: "glpat-", body: token(20, "-_")},
	{prefix: "xoxb-", body: token(20, "-")},
	{prefix: "xoxp-", body: token(20, "-")},
	{prefix: "AKIA", body: token(16, "")},
	{prefix: "ASIA", body: mixedToken(16, "")},
	{prefix: "eyJ", body: webToken},
	{prefix: "-----BEGIN ", body: privateKey},
	{prefix: "Bearer ", label: true, body: mixedToken(20, "-_.~+/=")},
	{prefix: "_KEY=", label: true, body: assigned},
	{prefix: "_TOKEN=", label: true, body: assigned},
	{prefix: "_SECRET=", label: true, body: assigned},
	{prefix: "_PASSWORD=", label: true, body: assigned},
	{prefix: "://", label: true, body: urlPassword},
}

func (s shape) match(prev byte, text string) match {
	if isAlphanumeric(prev) && isAlphanumeric(s.prefix[0]) {
		return match{} // The middle of a word, such as "task-".
	}
	body, ok := strings.CutPrefix(text, s.prefix)
	if !ok {
		return match{open: strings.HasPrefix(s.prefix, text)}
	}
	m := s.body(body[:min(len(body), maxBody)])
	m.open = m.open && len(body) < maxBody
	if m.end > 0 {
		m.end += len(s.prefix)
		if s.label {
			m.start += len(s.prefix)
		}
	}
	return m
}

// token matches at least n letters, digits and extra characters.
func token(n int, extra string) func(string) match {
	return func(text string) match {
		end := 0
		for end < len(text) && (isAlphanumeric(text[end]) || strings.IndexByte(extra, text[end]) >= 0) {
			end++
		}
		m := match{open: end == len(text)}
		if end >= n {
			m.end = end
		}
		return m
	}
}

// mixedToken also wants a digit, which tells a key from a hyphenated name.
func mixedToken(n int, extra string) func(string) match {
	find := token(n, extra)
	return func(text string) match {
		m := find(text)
		if !strings.ContainsAny(text[:m.end], "0123456789") {
			m.end = 0
		}
		return m
	}
}

// assigned matches a variable's value, as in a .env file, inside its quotes if any.
func assigned(text string) match {
	value := text
	if strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "'") {
		value = text[1:]
	}
	if strings.HasPrefix(value, "/") {
		return match{} // The path of a file.
	}
	m := mixedToken(16, "-_+/=")(value)
	if quote := len(text) - len(value); m.end > 0 {
		m.start, m.end = quote, m.end+quote
	}
	return m
}

func webToken(text string) match {
	m := token(30, "-_.")(text)
	if !strings.Contains(text[:m.end], ".eyJ") {
		m.end = 0
	}
	return m
}

// privateKey matches a PEM block to its footer, or as far as it goes.
func privateKey(text string) match {
	const dashes, footer = "-----", "PRIVATE KEY-----"
	header := token(0, " ")(text)
	if header.open || (header.end > 0 && strings.HasPrefix(dashes, text[header.end:])) {
		return match{open: true}
	}
	if !strings.Contains(text[:header.end], "PRIVATE KEY") {
		return match{}
	}
	if i := strings.Index(text[header.end:], footer); i >= 0 {
		return match{end: header.end + i + len(footer)}
	}
	m := token(64, "-+/=\r\n")(text[header.end:])
	if m.end > 0 {
		m.end += header.end
	}
	m.open = true
	return m
}

// urlPassword matches the password in "user:password@host".
func urlPassword(text string) match {
	end := strings.IndexAny(text, "@/?#\"'<> \t\r\n")
	if end < 0 {
		return match{open: true}
	}
	colon := strings.IndexByte(text[:end], ':')
	if text[end] != '@' || colon < 0 || colon+1 == end || strings.ContainsAny(text[colon+1:colon+2], "${") {
		return match{}
	}
	return match{start: colon + 1, end: end}
}

func isAlphanumeric(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
