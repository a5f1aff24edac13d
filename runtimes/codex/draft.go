package codex

import "github.com/paddock-app/paddock/runtimes/internal/agentcli"

// A draft is the message that the model is writing. Codex splits one that proposes
// a plan into two items, whose deltas take turns. They are joined again here, or
// each would count as a retry of the other.
type draft struct {
	id    string
	items map[string]string // Their ids, by type.
	ended bool
}

func (s *items) streamText(itemType, id, delta string) {
	if s.schema.Rewrites {
		return // The answer can be put back into the user's schema only when it is whole.
	}
	d := &s.draft
	if known := d.items[itemType]; d.items == nil || d.ended || known != "" && known != id {
		*d = draft{id: id, items: map[string]string{}}
	}
	d.items[itemType] = id
	s.parts.Stream(agentcli.Text, d.id, delta)
}

func (s *items) completeText(it item) {
	if d := &s.draft; it.ID != "" && d.items[it.Type] == it.ID {
		d.ended = true
		it.ID, it.Text = d.id, ""
	}
	s.parts.Complete(agentcli.Text, it.ID, s.schema.Restore(it.Text))
}
