// Package redact removes secrets from text: the values that it is told of, tokens
// with a vendor's prefix, and values that their context calls secret and that look
// the part. Randomness alone is never enough, since hashes and ids have it too.
package redact

import (
	"slices"
	"strings"
	"sync"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

const (
	// minSecret is the shortest value worth hiding. Shorter ones would blank out
	// ordinary words.
	minSecret = 8
	// minRandom takes its place for a value that is no word.
	minRandom = 6
)

// A Redactor is immutable and safe for concurrent use.
type Redactor struct {
	rules *index
	// guesses is unset where only known values are hidden.
	guesses bool
	mask    Mask
}

// A Mask hides secrets that it knows by other means than their values. Unless the
// text is final, it stops where more text could complete one, and returns that rest.
type Mask func(text string, final bool) (clean, rest string)

var guessRules = sync.OnceValue(func() *index {
	rules := &index{}
	for _, r := range slices.Concat(vendorRules(), contextRules(), commandRules(), positionalRules(), nameRules()) {
		rules.add(r)
	}
	return rules
})

// New returns a Redactor for the given values, and for what it can tell is a secret.
func New(secrets ...string) *Redactor {
	return &Redactor{rules: guessRules().with(literalRules(secrets)), guesses: true}
}

// Only returns a Redactor for the given values alone.
func Only(secrets ...string) *Redactor {
	return &Redactor{rules: new(index).with(literalRules(secrets))}
}

// With returns a Redactor that applies mask first. Mask may be nil.
func (r *Redactor) With(mask Mask) *Redactor {
	with := *r
	with.mask = mask
	return &with
}

func literalRules(secrets []string) []rule {
	var rules []rule
	for _, secret := range secrets {
		secret = strings.TrimSpace(secret)
		if len(secret) < minSecret && (len(secret) < minRandom || !isRandom(secret)) {
			continue
		}
		rules = append(rules, rule{prefix: secret, known: true, reach: fromAnywhere, find: func(s *scanner, at int) {
			s.spans = append(s.spans, span{start: at, end: at + len(secret), known: true})
		}})
	}
	return rules
}

// String returns text with every secret replaced by Mark.
func (r *Redactor) String(text string) string {
	text = r.masked(text)
	return replace(text, r.find(text))
}

func (r *Redactor) masked(text string) string {
	if r.mask != nil {
		text, _ = r.mask(text, true)
	}
	return text
}

// find returns the places of the secrets in a whole text.
func (r *Redactor) find(text string) []span {
	return new(scanner).all(r.rules, text)
}

// replace puts one Mark in place of spans that overlap.
func replace(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	clean, _, _ := render(text, spans, 0, len(text))
	return clean
}

// render returns text[from:to] with its spans replaced. A span may reach past to, so
// it also returns where to go on, and the spans that start at to or later.
func render(text string, spans []span, from, to int) (clean string, next int, later []span) {
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var out strings.Builder
	out.Grow(max(0, to-from))
	for len(spans) > 0 && spans[0].start < to {
		if spans[0].start >= from {
			out.WriteString(text[from:spans[0].start])
			out.WriteString(Mark)
		}
		from = max(from, spans[0].end)
		spans = spans[1:]
	}
	if from < to {
		out.WriteString(text[from:to])
	}
	return out.String(), max(from, to), spans
}
