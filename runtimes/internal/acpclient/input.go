package acpclient

import "github.com/paddock-app/paddock/runtimes"

func (c *client) accept(input runtimes.Input) (accepted bool) {
	c.locked(func() {
		accepted = !c.over
		if accepted {
			c.inputs = append(c.inputs, input)
		}
	})
	select {
	case c.wake <- struct{}{}:
	default:
	}
	return accepted
}

// followUp sends text as a further prompt once every other has its answer, unless
// the run has failed or was cancelled by then.
func (c *client) followUp(text string) {
	c.locked(func() { c.followUps = append(c.followUps, text) })
}

// markRead notes that the first n prompts are part of the agent's conversation.
// The first of all is the run's own.
func (c *client) markRead(n int) {
	var ids []string
	c.locked(func() {
		for ; c.read < min(n, len(c.sent)); c.read++ {
			ids = append(ids, c.sent[c.read])
		}
	})
	for _, id := range ids {
		c.turn.InputRead(id)
	}
}

// stored notes that the agent has saved the oldest prompt that was still unread.
func (c *client) stored() {
	read := 0
	c.locked(func() { read = c.read })
	c.markRead(read + 1)
}
