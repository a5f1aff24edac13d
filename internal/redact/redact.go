// Package redact removes secrets from text: the values that it is told of, and
// anything shaped like a well-known credential.
package redact

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

// minSecret is the shortest value worth hiding. Shorter ones would blank out
// ordinary words.
const minSecret = 8

// A Redactor is immutable and safe for concurrent use.
type Redactor struct {
	// starts has each secret's bit at each of its first three bytes, so that a scan
	// passes over most text with a few look-ups. Secrets may share a bit.
	starts      [3][256]uint64
	count       int
	byFirstByte [256][]matcher
	secrets     []string
}

func (r *Redactor) add(prefix string, find matcher) {
	for i := range r.starts {
		r.starts[i][prefix[i]] |= 1 << (r.count % 64)
	}
	r.count++
	r.byFirstByte[prefix[0]] = append(r.byFirstByte[prefix[0]], find)
}

// skip returns the next place from i on where a secret may start, or that is too
// near the end to tell.
func (r *Redactor) skip(text string, i int) int {
	first, second, third := &r.starts[0], &r.starts[1], &r.starts[2]
	for ; i+6 <= len(text); i += 4 {
		t := text[i : i+6]
		if first[t[0]]&second[t[1]]&third[t[2]]|first[t[1]]&second[t[2]]&third[t[3]]|
			first[t[2]]&second[t[3]]&third[t[4]]|first[t[3]]&second[t[4]]&third[t[5]] != 0 {
			break
		}
	}
	for i+3 <= len(text) && first[text[i]]&second[text[i+1]]&third[text[i+2]] == 0 {
		i++
	}
	return i
}

// New returns a Redactor for the given values and the well-known shapes.
func New(secrets ...string) *Redactor {
	r := Only(secrets...)
	for _, s := range shapes {
		r.add(s.prefix, s.match)
	}
	return r
}

// Only returns a Redactor for the given values alone.
func Only(secrets ...string) *Redactor {
	r := &Redactor{secrets: secrets}
	for _, s := range secrets {
		if s = strings.TrimSpace(s); len(s) >= minSecret {
			r.add(s, literal(s))
		}
	}
	return r
}

var secretName = regexp.MustCompile(`(?i)(^|[_-])(api_?key|key|token|secret|password|passwd|pat|credentials?|authorization)$`)

// IsSecret reports whether a variable or header looks as if it holds a secret.
func IsSecret(name, value string) bool {
	return secretName.MatchString(name) && !filepath.IsAbs(value)
}

var (
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// reference matches what points to a secret: $NAME, {env:NAME}, `command`, NAME.
	reference = regexp.MustCompile("^([$`{(<%~]|[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$)|\\$[{(A-Z]")
	byShape   = sync.OnceValue(func() *Redactor { return New() })
)

// IsName reports whether text can be a secret's name, and is not itself a secret.
func IsName(text string) bool {
	return len(text) <= 128 && variableName.MatchString(text) && byShape().String(text) == text
}

// IsLiteral reports whether a setting holds a secret itself, in plain text.
func IsLiteral(name, value string) bool {
	return byShape().String(value) != value || IsSecret(name, value) && len(value) >= minSecret && !reference.MatchString(value)
}

// FromEnv returns the values in a NAME=value list that look like secrets.
func FromEnv(env []string) []string {
	var secrets []string
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); IsSecret(name, value) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// String returns text with every secret replaced by Mark.
func (r *Redactor) String(text string) string {
	clean, _ := r.scan(0, text, true)
	return clean
}

// JSON redacts the strings of a valid JSON document and keeps every other byte,
// so key order and large numbers survive.
func (r *Redactor) JSON(doc json.RawMessage) json.RawMessage {
	var out json.RawMessage
	for {
		start := bytes.IndexByte(doc, '"')
		if start < 0 {
			return append(out, doc...)
		}
		end := start + 1
		for end < len(doc) && doc[end] != '"' {
			if doc[end] == '\\' {
				end++
			}
			end++
		}
		end = min(end+1, len(doc))
		out = append(append(out, doc[:start]...), r.quoted(doc[start:end])...)
		doc = doc[end:]
	}
}

func (r *Redactor) quoted(literal []byte) []byte {
	text := string(bytes.Trim(literal, `"`))
	if strings.Contains(text, `\`) {
		_ = json.Unmarshal(literal, &text) // The document is valid.
	}
	if clean := r.String(text); clean != text {
		literal, _ = json.Marshal(clean)
	}
	return literal
}

// scan redacts text, which follows the byte prev. Unless the text is final, it
// stops where more text could still complete a secret and returns that rest.
func (r *Redactor) scan(prev byte, text string, final bool) (clean, rest string) {
	var out strings.Builder
	copied, i := 0, 0
	for i < len(text) {
		if i = r.skip(text, i); i > 0 {
			prev = text[i-1]
		}
		var best match
		undecided := false
		for _, find := range r.byFirstByte[text[i]] {
			m := find(prev, text[i:])
			undecided = undecided || m.open
			if m.end > best.end {
				best = m
			}
		}
		if undecided && !final {
			break
		}
		if best.end == 0 {
			i++
			continue
		}
		out.WriteString(text[copied : i+best.start])
		out.WriteString(Mark)
		i += best.end
		copied = i
	}
	if copied == 0 {
		return text[:i], text[i:]
	}
	out.WriteString(text[copied:i])
	return out.String(), text[i:]
}

// A Stream redacts text that arrives in pieces. However the text is split, the
// output adds up to what String gives for the whole.
type Stream struct {
	redactor *Redactor
	prev     byte
	held     string
}

// Stream starts a new stream.
func (r *Redactor) Stream() *Stream { return &Stream{redactor: r} }

// Write returns what is safe to show so far, and holds back what may be the
// start of a secret.
func (s *Stream) Write(piece string) string {
	text := s.held + piece
	clean, rest := s.redactor.scan(s.prev, text, false)
	if n := len(text) - len(rest); n > 0 {
		s.prev = text[n-1]
	}
	s.held = rest
	return clean
}

// Flush returns what was held back and starts the stream anew.
func (s *Stream) Flush() string {
	clean, _ := s.redactor.scan(s.prev, s.held, true)
	s.prev, s.held = 0, ""
	return clean
}
