package fingerprint

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Set finds the secrets of some prints. It is safe for concurrent use, and a nil
// Set finds nothing.
type Set struct {
	hasher *Hasher
	// groups has those of each class, the shortest window first.
	groups [anything + 1][]*group
}

// A group is the prints that one rolling hash serves.
type group struct {
	window int
	// power is the weight of the byte that leaves the window.
	power  uint64
	starts [256]bool
	prints []Print
}

// Set returns the set of prints that the hasher made.
func (h *Hasher) Set(prints []Print) *Set {
	s := &Set{hasher: h}
	for _, p := range prints {
		if p.Length > 0 && p.Class <= anything {
			g := s.group(p.Class, min(p.Length, maxWindow))
			g.starts[p.Start>>24] = true
			g.prints = append(g.prints, p)
		}
	}
	return s
}

func (s *Set) group(c class, window int) *group {
	byWindow := func(g *group, window int) int { return g.window - window }
	i, found := slices.BinarySearchFunc(s.groups[c], window, byWindow)
	if !found {
		g := &group{window: window, power: 1}
		for range window {
			g.power *= s.hasher.base
		}
		s.groups[c] = slices.Insert(s.groups[c], i, g)
	}
	return s.groups[c][i]
}

type span struct{ start, end int }

// A search is one pass over a text.
type search struct {
	hasher *Hasher
	text   string
	found  []span
	// open is the first place where more text could complete a secret.
	open int
	// summed is the latest candidate, and sum is its sum.
	summed, sum string
}

// Replace puts what replace returns in the place of each secret, or of several that
// overlap. Unless the text is final, it stops where more text could complete a
// secret, and returns that rest.
func (s *Set) Replace(text string, final bool, replace func(secret string) string) (clean, rest string) {
	if s == nil {
		return text, ""
	}
	x := search{hasher: s.hasher, text: text, open: len(text)}
	for c, groups := range s.groups {
		if len(groups) > 0 {
			x.scan(class(c), groups)
		}
	}
	stop := len(text)
	if !final {
		stop = x.open
		for 0 < stop && stop < len(text) && x.open-stop < utf8.UTFMax && !utf8.RuneStart(text[stop]) {
			stop--
		}
	}
	var out strings.Builder
	copied := 0
	for _, secret := range merged(x.found) {
		if secret.end > stop {
			stop = min(stop, secret.start)
			break
		}
		out.WriteString(text[copied:secret.start])
		out.WriteString(replace(text[secret.start:secret.end]))
		copied = secret.end
	}
	if copied == 0 {
		return text[:stop], text[stop:]
	}
	out.WriteString(text[copied:stop])
	return out.String(), text[stop:]
}

func merged(spans []span) (whole []span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	for _, s := range spans {
		if last := len(whole) - 1; last >= 0 && s.start < whole[last].end {
			whole[last].end = max(whole[last].end, s.end)
		} else {
			whole = append(whole, s)
		}
	}
	return whole
}

// scan looks in each run of the class that is long enough. It reads a window from
// its end, so that one byte of another class lets it skip the rest.
func (x *search) scan(c class, groups []*group) {
	text := x.text
	shortest := groups[0].window
	longest := groups[len(groups)-1].window
	for start := 0; start+shortest <= len(text); {
		first := start + shortest
		for first > start && classOf[text[first-1]] <= c {
			first--
		}
		if first > start {
			start = first
			continue
		}
		end := start + shortest
		for end < len(text) && classOf[text[end]] <= c {
			end++
		}
		for _, g := range groups {
			if g.window <= end-start {
				x.roll(g, start, end)
			}
		}
		start = end + 1
	}
	tail := len(text)
	for tail > 0 && len(text)-tail < longest-1 && classOf[text[tail-1]] <= c {
		tail--
	}
	x.open = min(x.open, tail)
}

func (x *search) roll(g *group, start, end int) {
	text := x.text
	digits := &x.hasher.digits
	base := x.hasher.base
	hash := x.hasher.roll(text[start : start+g.window])
	for i := start; ; i++ {
		if g.starts[hash>>56] {
			x.confirm(g, top(hash), i, end)
		}
		if i+g.window == end {
			return
		}
		hash = hash*base + (digits[text[i+g.window]] - digits[text[i]]*g.power)
	}
}

func (x *search) confirm(g *group, hash uint32, start, runEnd int) {
	for _, p := range g.prints {
		switch end := start + p.Length; {
		case p.Start != hash:
		case end <= runEnd && x.sumOf(x.text[start:end]) == p.Sum:
			x.found = append(x.found, span{start: start, end: end})
		case end > runEnd && runEnd == len(x.text):
			x.open = min(x.open, start)
		}
	}
}

// sumOf spares the hashing where a secret that repeats itself is a candidate at every place.
func (x *search) sumOf(candidate string) string {
	if candidate != x.summed {
		x.summed = candidate
		x.sum = x.hasher.sum(candidate)
	}
	return x.sum
}
