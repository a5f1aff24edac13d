package store

// This file has the only cases in which an import removes a message: an earlier release's
// parser made it of something that the source still has.

// supersede puts a new parser's messages, in their order, in the place of the old one's.
func (m *merger) supersede(read []slot) {
	var fresh []slot
	first := m.nextOpen(nil)
	for i, c := range m.match(read) {
		s := read[i]
		if c != nil {
			stored := m.slotOf(c)
			if !stored.Outdated || hidesSecret(stored.Text, s.Text) {
				s.Message = better(stored.Message, s.Message)
			}
			stored.dropped = true
			c.block.dirty = true
		}
		fresh = append(fresh, s)
	}
	if first != nil {
		m.insertBefore(first, fresh)
	} else if len(fresh) > 0 {
		m.append(fresh)
	}
}

// dropUnmatched ends a read with Replace.
func (m *merger) dropUnmatched() {
	for _, b := range m.blocks {
		for _, c := range b.candidates {
			if c.isOpen() && m.slotOf(c).Outdated {
				m.slotOf(c).dropped = true
				b.dirty = true
			}
		}
	}
}

// dropRestOfSummary is for a summary that an old parser took for a prompt. What it stored
// with the same time are the turns that the agent repeated there, which the new one has once.
func (m *merger) dropRestOfSummary(summary *candidateMessage, read []slot) {
	if read[0].At == read[len(read)-1].At { // This source has no times to go by.
		return
	}
	for _, b := range m.blocks {
		for _, c := range b.candidates {
			if c.isOpen() && c.at == summary.at && m.slotOf(c).Outdated && m.slotOf(c).CallID == "" {
				m.slotOf(c).dropped = true
				b.dirty = true
			}
		}
	}
}
