package blame

import (
	"cmp"
	"slices"
	"time"
)

// A ledger gives each of a file's lines to at most one change.
type ledger struct {
	file *file
	// owners are by place.
	owners []*change
	// elsewhereSince has, by place, when a line that was moved here stood in another file.
	elsewhereSince map[int]time.Time
	// removed has the lines that a later change deleted. One of these that stands alone is not the same line.
	removed map[string]bool
}

// credit returns, by place, the change that wrote each line, or nil. The changes are in the order of time.
func credit(f *file, history []*change) []*change {
	l := ledger{file: f, owners: make([]*change, len(f.keys)), elsewhereSince: map[int]time.Time{}}
	for _, c := range slices.Backward(history) {
		if c.remains != nil {
			l.noteMoved(c)
		}
	}
	l.creditAll(slices.DeleteFunc(slices.Clone(history), func(c *change) bool { return !c.reached }))
	for _, work := range likelyMerged(f, history) {
		l.creditAll(work)
	}
	return l.owners
}

func (l *ledger) creditAll(history []*change) {
	l.removed = map[string]bool{}
	for _, c := range slices.Backward(history) {
		for _, h := range c.hunks {
			l.creditHunk(c, h)
		}
		for _, key := range c.deleted {
			l.removed[key] = true
		}
	}
}

// creditHunk finds a hunk's lines in the file, the longest matches first. Lines that would
// fit two places equally well get neither.
func (l *ledger) creditHunk(c *change, h hunk) {
	if !h.addsAnyOf(l.file.sequence) {
		return
	}
	p := placing{hunk: h, isPlaced: make([]bool, len(h.after)), isUsed: map[int]bool{}}
	matches := l.file.matches(h.after)
	for len(matches) > 0 {
		first := matches[0]
		count := 1
		for count < len(matches) && matches[count].start == first.start && matches[count].length == first.length {
			count++
		}
		open := slices.DeleteFunc(slices.Clone(matches[:count]), func(m match) bool { return !p.isOpen(m, l.owners) })
		matches = matches[count:]
		for _, m := range open {
			isSure := len(open) == 1 && l.isSure(c, m)
			for _, place := range p.take(m) {
				if isSure {
					l.give(place, c)
				}
			}
		}
	}
}

// A placing pairs each line of a hunk with at most one of the file.
type placing struct {
	hunk
	isPlaced []bool
	isUsed   map[int]bool
}

// isOpen reports whether a match has a line left to pair. A new one needs a place that has no owner.
func (p placing) isOpen(m match, owners []*change) bool {
	for n := range m.length {
		i, place := m.start+n, m.place+n
		if !p.isPlaced[i] && !p.isUsed[place] && (!p.isNew[i] || owners[place] == nil) {
			return true
		}
	}
	return false
}

// take pairs what is left of a match, and returns the places of its new lines.
func (p placing) take(m match) (places []int) {
	for n := range m.length {
		i, place := m.start+n, m.place+n
		if p.isPlaced[i] || p.isUsed[place] {
			continue
		}
		p.isPlaced[i] = true
		p.isUsed[place] = true
		if p.isNew[i] {
			places = append(places, place)
		}
	}
	return places
}

func (h hunk) addsAnyOf(s sequence) bool {
	for i, key := range h.after {
		if h.isNew[i] && s.has(key) {
			return true
		}
	}
	return false
}

func (l *ledger) isSure(c *change, m match) bool {
	if c.remains != nil {
		return l.isMove(m)
	}
	return m.length > 1 || !l.removed[l.file.keys[m.place]]
}

// isMove tells lines that came from another file from those that two files have by chance.
func (l *ledger) isMove(m match) bool {
	const perLine, enough = 20, 90
	weight := 0
	for _, key := range l.file.keys[m.place:][:m.length] {
		weight += perLine + len(key)
	}
	return weight >= enough || m.length == len(l.file.keys)
}

func (l *ledger) give(place int, c *change) {
	since, wasElsewhere := l.elsewhereSince[place]
	switch {
	case l.owners[place] != nil:
	case c.remains != nil && c.remains.has(l.file.keys[place]):
	case c.remains == nil && wasElsewhere && since.Before(c.at):
	default:
		l.owners[place] = c
	}
}

// noteMoved is given the changes to other files, the latest first.
func (l *ledger) noteMoved(c *change) {
	for _, h := range c.hunks {
		for _, m := range l.file.matches(h.after) {
			if !l.isMove(m) {
				break
			}
			for place := m.place; place < m.place+m.length; place++ {
				if !c.remains.has(l.file.keys[place]) {
					l.elsewhereSince[place] = c.at
				}
			}
		}
	}
}

// likelyMerged returns the changes in each checkout whose work may have come here by way of git.
// That is where the file has at least half of the lines that they added. The best come first, so
// that of several tries at one task, the one that was kept is credited.
func likelyMerged(f *file, history []*change) [][]*change {
	type work struct {
		changes      []*change
		added, found int
	}
	var all []*work
	byCheckout := map[string]*work{}
	for _, c := range history {
		if c.reached {
			continue
		}
		w := byCheckout[c.place.top]
		if w == nil {
			w = &work{}
			byCheckout[c.place.top] = w
			all = append(all, w)
		}
		w.changes = append(w.changes, c)
		for key := range c.added() {
			w.added++
			if f.has(key) {
				w.found++
			}
		}
	}
	all = slices.DeleteFunc(all, func(w *work) bool {
		first := w.changes[0].place
		isWorktree := first.top != first.root && !first.wasMoved
		return w.found == 0 || isWorktree && 2*w.found < w.added
	})
	slices.SortStableFunc(all, func(a, b *work) int {
		return cmp.Or(cmp.Compare(b.found*a.added, a.found*b.added), cmp.Compare(b.found, a.found))
	})
	likely := make([][]*change, len(all))
	for i, w := range all {
		likely[i] = w.changes
	}
	return likely
}
