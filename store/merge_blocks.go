package store

import (
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/pack"
)

// A heldBlock is a stored block that a merger may unpack, edit and pack again.
type heldBlock struct {
	key, origin  int64
	first, count int
	// candidates has one for each message, or is nil if none was unmatched.
	candidates []*candidateMessage
	// slots is set while the block is unpacked.
	slots []slot
	dirty bool
}

// A candidateMessage is a stored message that the read may yet come to.
type candidateMessage struct {
	block   *heldBlock
	index   int
	at      int64
	matched bool
}

func (c *candidateMessage) isOpen() bool { return c != nil && !c.matched }

// A slot is a message on its way into a block.
type slot struct {
	transcript.Message
	origin    int64
	candidate *candidateMessage
	// before are the new messages that go in front of it.
	before  []slot
	dropped bool
}

// unpack reports false for a damaged block, which is left as it is for a repair.
func (m *merger) unpack(b *heldBlock) bool {
	if b.slots != nil {
		return true
	}
	messages, err := m.unpackBlock(b.key)
	if err != nil || len(messages) != b.count {
		return false
	}
	b.slots = make([]slot, b.count)
	for i, message := range messages {
		b.slots[i] = slot{Message: message, origin: b.origin}
		if b.candidates != nil {
			b.slots[i].candidate = b.candidates[i]
		}
	}
	return true
}

// slotOf returns a spare slot once the script has failed.
func (m *merger) slotOf(c *candidateMessage) *slot {
	if !m.unpack(c.block) {
		m.fail(pack.ErrDamaged)
		return &slot{}
	}
	return &c.block.slots[c.index]
}

// flush writes the blocks that have changed, and lets go of all text.
func (m *merger) flush() {
	var blocks []*heldBlock
	place := 0
	for _, b := range m.blocks {
		parts := []*heldBlock{b}
		if b.dirty {
			m.changed = true
			m.exec(`DELETE FROM blocks WHERE key = ?`, b.key)
			parts = m.repack(b.slots, place)
		} else if b.first != place {
			b.first = place
			m.exec(`UPDATE blocks SET first = ? WHERE key = ?`, place, b.key)
		}
		b.slots = nil
		for _, part := range parts {
			place += part.count
		}
		blocks = append(blocks, parts...)
	}
	m.blocks = blocks
}

// repack begins a new block wherever the origin changes.
func (m *merger) repack(edited []slot, place int) (held []*heldBlock) {
	var slots []slot
	for _, s := range edited {
		slots = append(slots, s.before...)
		if !s.dropped {
			slots = append(slots, s)
		} else {
			s.candidate.matched = true
		}
	}
	for len(slots) > 0 {
		owner := blockOwner{session: m.session, source: m.source, origin: slots[0].origin}
		var messages []transcript.Message
		for i := 0; i < len(slots) && slots[i].origin == owner.origin; i++ {
			messages = append(messages, slots[i].Message)
		}
		blocks := pack.Blocks(messages)
		for i, key := range m.insertBlocks(owner, place, blocks) {
			b := &heldBlock{key: key, origin: owner.origin, first: place, count: blocks[i].Count}
			b.adopt(slots[:b.count])
			held = append(held, b)
			slots = slots[b.count:]
			place += b.count
		}
	}
	return held
}

func (b *heldBlock) adopt(slots []slot) {
	b.candidates = make([]*candidateMessage, len(slots))
	for i, s := range slots {
		if s.candidate != nil {
			s.candidate.block, s.candidate.index = b, i
			b.candidates[i] = s.candidate
		}
	}
}
