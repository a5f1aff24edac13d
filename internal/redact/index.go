package redact

import (
	"math"
	"slices"
	"strings"
)

// An index rules most places out with three look-ups.
type index struct {
	// starts has a group's bit at each of the first three bytes of its rules.
	starts [3][256]uint64
	// further is the same for the next two bytes, and has every bit of a prefix that ends sooner.
	further [2][256]uint64
	groups  [64][]rule
	// shares has, for each group and each of the three places, how common its bytes are in all.
	shares [64][3]int
	// heads is starts for the first two bytes, with the rules of each reach apart.
	heads [3][2][256]uint64
}

func (x *index) add(r rule) {
	group, shares := x.groupFor(r)
	x.shares[group] = shares
	for i := range x.starts {
		r.mark(&x.starts[i], i, group)
	}
	for i := range x.further {
		r.mark(&x.further[i], len(x.starts)+i, group)
	}
	if r.reach != afterPrefix { // Those rules match in one case only.
		r.mark(&x.heads[r.reach][0], 0, group)
		r.mark(&x.heads[r.reach][1], 1, group)
	}
	x.groups[group] = append(slices.Clip(x.groups[group]), r) // Copies of x share the old slice.
}

// groupFor returns the group in which a rule lets the least further text through, and its shares then.
// A group matches every mix of its rules' bytes.
func (x *index) groupFor(r rule) (best int, bestShares [3]int) {
	const newGroup = 3000 // What it is worth to keep a group free.
	product := func(shares [3]int) int { return shares[0] * shares[1] * shares[2] }
	least := math.MaxInt
	for group, before := range x.shares {
		after := before
		for i := range after {
			if i >= len(r.prefix) {
				after[i] = allText
			} else if c := r.prefix[i]; x.starts[i][c]&(1<<group) == 0 {
				after[i] += commonness(c)
			}
		}
		cost := product(after) - product(before)
		if product(before) == 0 {
			cost += newGroup
		}
		if cost < least {
			least, best, bestShares = cost, group, after
		}
	}
	return best, bestShares
}

const allText = 1000

// commonness is roughly how often a byte occurs in allText bytes of code and prose.
func commonness(c byte) int {
	switch {
	case c == ' ':
		return 100
	case strings.IndexByte("aeinorst", c) >= 0:
		return 45
	case strings.IndexByte("cdfhlmpu", c) >= 0:
		return 20
	case isLower(c) || !alphanumerics[c]:
		return 7
	}
	return 3
}

// mark sets a group's bit at each byte that the rule takes at a place in its prefix.
func (r rule) mark(table *[256]uint64, place, group int) {
	if place >= len(r.prefix) {
		for c := range table {
			if r.then == nil || r.then[c] {
				table[c] |= 1 << group
			}
		}
		return
	}
	c := r.prefix[place]
	table[c] |= 1 << group
	if r.anyCase && isLower(c) {
		table[c-'a'+'A'] |= 1 << group
	}
}

// with returns an index that has more rules, and leaves x as it is.
func (x *index) with(rules []rule) *index {
	if len(rules) == 0 {
		return x
	}
	more := *x
	for _, r := range rules {
		more.add(r)
	}
	return &more
}

// next returns the first place from i on where a rule may apply, and the groups to
// try there. The last two bytes are too few to tell, and give no groups.
func (x *index) next(text string, i int) (int, uint64) {
	first := &x.starts[0]
	second := &x.starts[1]
	third := &x.starts[2]
	for ; i+8 <= len(text); i += 4 {
		t := text[i : i+8]
		if first[t[0]]&second[t[1]]&third[t[2]]|first[t[1]]&second[t[2]]&third[t[3]]|
			first[t[2]]&second[t[3]]&third[t[4]]|first[t[3]]&second[t[4]]&third[t[5]] == 0 {
			continue
		}
		for j := range 4 {
			groups := first[t[j]] & second[t[j+1]] & third[t[j+2]] & x.further[0][t[j+3]] & x.further[1][t[j+4]]
			if groups != 0 {
				return i + j, groups
			}
		}
	}
	for ; i+3 <= len(text); i++ {
		if groups := first[text[i]] & second[text[i+1]] & third[text[i+2]]; groups != 0 {
			return i, groups
		}
	}
	return i, 0
}

// mayStart reports whether a text's last one or two bytes can begin the prefix of a rule with that reach.
func (x *index) mayStart(tail string, of reach) bool {
	groups := x.heads[of][0][tail[0]]
	if len(tail) > 1 {
		groups &= x.heads[of][1][tail[1]]
	}
	return groups != 0
}
