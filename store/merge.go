package store

import (
	"bytes"
	"encoding/json"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

// unmatched is what is stored of a source, and has not come up in the read that
// began at its start. Only that can be repeated by what is read next. It is kept
// with the cursor, so that many small reads come to the same as one.
type unmatched struct {
	// Messages are ranges of places, without their ends.
	Messages [][2]int         `json:",omitempty"`
	Requests []transcript.Key `json:",omitempty"`
	// Replace is set while a new parser reads a source that has lost nothing. What is
	// unmatched at its end is what the old parser got wrong.
	Replace bool `json:",omitempty"`
}

// encode returns nil if there is nothing.
func (u unmatched) encode() any {
	if len(u.Messages) == 0 && len(u.Requests) == 0 {
		return nil
	}
	doc, _ := json.Marshal(u)
	return string(doc)
}

// A merger adds what is read of one source to what is stored of it. It holds a few
// hashes for each unmatched message, and the text only of the blocks that it is working on.
type merger struct {
	*script
	session, source int64
	replace         bool
	blocks          []*heldBlock
	byClue          clueIndex
	requests        map[transcript.Key]bool
	// waitingRequests are those of the pieces that the transaction has had so far.
	waitingRequests []transcript.Usage
	// added counts the new messages, and changed is set by any change.
	added   int
	changed bool
}

// newMerger takes all that is stored as unmatched if state is nil.
func newMerger(w *script, session, source int64, state *unmatched) *merger {
	m := &merger{
		script: w, session: session, source: source,
		requests: map[transcript.Key]bool{},
	}
	var b heldBlock
	w.each([]any{&b.key, &b.origin, &b.first, &b.count}, func() { m.blocks = append(m.blocks, new(b)) },
		`SELECT key, coalesce(origin, 0), first, count FROM blocks WHERE session = ? AND source = ? ORDER BY first`,
		session, source)
	if state == nil {
		state = &unmatched{Messages: [][2]int{{0, m.end()}}}
		for _, u := range w.storedRequests(source) {
			state.Requests = append(state.Requests, u.Key)
		}
	}
	m.replace = state.Replace
	for _, key := range state.Requests {
		m.requests[key] = true
	}
	for _, b := range m.blocks {
		m.index(b, state.Messages)
	}
	return m
}

func (m *merger) end() int {
	if len(m.blocks) == 0 {
		return 0
	}
	last := m.blocks[len(m.blocks)-1]
	return last.first + last.count
}

func (m *merger) index(b *heldBlock, ranges [][2]int) {
	for _, r := range ranges {
		for i := max(r[0]-b.first, 0); i < min(r[1]-b.first, b.count) && m.unpack(b); i++ {
			if b.candidates == nil {
				b.candidates = make([]*candidateMessage, b.count)
			}
			c := &candidateMessage{block: b, index: i, at: b.slots[i].At}
			b.candidates[i] = c
			m.byClue.add(c, cluesOf(&b.slots[i].Message))
		}
	}
	b.slots = nil
}

// reopen makes the messages from a time on unmatched again, for a read that repeats them.
func (m *merger) reopen(since int64) {
	recent := map[int64]bool{}
	var key int64
	m.each([]any{&key}, func() { recent[key] = true },
		`SELECT key FROM blocks WHERE session = ? AND source = ? AND newest >= ?`, m.session, m.source, since)
	for _, b := range m.blocks {
		if !recent[b.key] || !m.unpack(b) {
			continue
		}
		var ranges [][2]int
		for i, s := range b.slots {
			if s.At >= since && s.candidate == nil {
				ranges = append(ranges, [2]int{b.first + i, b.first + i + 1})
			}
		}
		m.index(b, ranges)
	}
}

// merge puts each new message in front of the next one that both sides have.
func (m *merger) merge(read []slot) {
	if m.replace {
		m.supersede(read)
		return
	}
	var fresh []slot
	var last *candidateMessage
	for i, c := range m.match(read) {
		if c == nil {
			fresh = append(fresh, read[i])
			continue
		}
		stored := m.slotOf(c)
		if stored.Outdated && stored.Kind == transcript.Prompt && read[i].Kind == transcript.Notice {
			m.dropRestOfSummary(c, read)
		}
		m.update(c, read[i])
		m.insertBefore(c, fresh)
		fresh, last = nil, c
	}
	if len(fresh) == 0 {
		return
	}
	// Where a session went on in two ways, each side stays together.
	if next := m.nextOpen(last); next != nil && next.at > fresh[len(fresh)-1].At {
		m.insertBefore(next, fresh)
		return
	}
	m.append(fresh)
}

// match tries the surest clue on all the messages first, so that none takes another's place.
func (m *merger) match(read []slot) []*candidateMessage {
	matches := make([]*candidateMessage, len(read))
	if len(m.byClue.entries) == 0 {
		return matches
	}
	clues := make([][clueCount]uint64, len(read))
	for i := range read {
		clues[i] = cluesOf(&read[i].Message)
	}
	for by := range clueCount {
		for i := range read {
			if matches[i] == nil {
				matches[i] = m.take(by, clues[i][by], &read[i].Message)
			}
		}
	}
	return matches
}

func (m *merger) take(by clue, hash uint64, read *transcript.Message) *candidateMessage {
	c := m.byClue.first(hash, func(c *candidateMessage) bool {
		isLast := c.block.first+c.index == m.end()-1
		return by <= sameTimeAndText || isSame(by, &m.slotOf(c).Message, read, isLast)
	})
	if c != nil {
		c.matched = true
	}
	return c
}

func (m *merger) update(c *candidateMessage, read slot) {
	stored := m.slotOf(c)
	kept := better(stored.Message, read.Message)
	if kept.Key == stored.Key && kept.Outdated == stored.Outdated && kept.Undone == stored.Undone &&
		kept.Text == stored.Text && kept.Preview == stored.Preview && bytes.Equal(kept.Input, stored.Input) {
		return
	}
	if stored.Outdated {
		stored.origin = read.origin
	}
	stored.Message = kept
	c.block.dirty = true
}

func (m *merger) insertBefore(c *candidateMessage, fresh []slot) {
	if len(fresh) > 0 {
		next := m.slotOf(c)
		next.before = append(next.before, fresh...)
		c.block.dirty = true
		m.added += len(fresh)
	}
}

// append fills up the last block, unless that is damaged.
func (m *merger) append(fresh []slot) {
	if len(m.blocks) == 0 || !m.unpack(m.blocks[len(m.blocks)-1]) {
		m.blocks = append(m.blocks, &heldBlock{})
	}
	last := m.blocks[len(m.blocks)-1]
	last.slots = append(last.slots, fresh...)
	last.dirty = true
	m.added += len(fresh)
}

// nextOpen returns the first unmatched message after another, which may be nil.
func (m *merger) nextOpen(after *candidateMessage) *candidateMessage {
	passed := after == nil
	for _, b := range m.blocks {
		for _, c := range b.candidates {
			if passed && c.isOpen() {
				return c
			}
			passed = passed || c == after
		}
	}
	return nil
}

// state is valid after flush.
func (m *merger) state() unmatched {
	state := unmatched{Replace: m.replace}
	for _, b := range m.blocks {
		for i, c := range b.candidates {
			place, last := b.first+i, len(state.Messages)-1
			if c.isOpen() && last >= 0 && state.Messages[last][1] == place {
				state.Messages[last][1]++
			} else if c.isOpen() {
				state.Messages = append(state.Messages, [2]int{place, place + 1})
			}
		}
	}
	for key := range m.requests {
		state.Requests = append(state.Requests, key)
	}
	return state
}
