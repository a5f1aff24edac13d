package reading

import (
	"slices"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

// Turns lists the prompts that the user could still go back to.
type Turns []Turn

// A Turn is the step of a prompt.
type Turn struct {
	// After is the id of the entry before it, where entries name their parents.
	After string `json:",omitempty"`
	transcript.Position
}

// Start notes the current step.
func (t *Turns) Start(b *transcript.Batch, after string) {
	*t = append(*t, Turn{After: after, Position: b.Here()})
}

// Keep takes back all but the first turns.
func (t *Turns) Keep(b *transcript.Batch, count int) {
	if 0 <= count && count < len(*t) {
		b.TakeBack((*t)[count].Position)
		*t = (*t)[:count]
	}
}

// BackTo takes back the turn that follows an entry, if there is one, and all later turns.
func (t *Turns) BackTo(b *transcript.Batch, entry string) {
	t.Keep(b, slices.IndexFunc(*t, func(turn Turn) bool { return turn.After == entry }))
}
