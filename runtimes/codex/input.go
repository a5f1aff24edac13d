package codex

import (
	"slices"

	"github.com/google/uuid"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// A sentMessage has gone to Codex, and is not yet part of its conversation.
type sentMessage struct {
	id string
	// The run's own prompt is the input without an ID.
	inputs []runtimes.Input
}

func (c *conversation) accept(input runtimes.Input) (accepted bool) {
	c.locked(func() {
		accepted = !c.over
		if accepted {
			c.inputs = append(c.inputs, input)
		}
	})
	return accepted
}

// send adds the inputs to a call's parameters, as one message, and makes the call.
func (c *conversation) send(method string, params agentcli.Object, inputs []runtimes.Input, result any) error {
	inputs = slices.Clone(inputs)
	for i, input := range inputs {
		if input.Expand {
			continue
		}
		var err error
		if inputs[i].Text, err = c.literal(input.Text); err != nil {
			return err
		}
	}
	message := sentMessage{id: uuid.NewString(), inputs: inputs}
	params["input"] = inputItems(inputs...)
	if len(inputs) > 0 {
		params["clientUserMessageId"] = message.id
		c.mu.Lock()
		c.unread = append(c.unread, message)
		c.mu.Unlock()
	}
	err := c.rpc.Call(method, params, result)
	if err != nil {
		c.takeUnread(message.id)
	}
	return err
}

// takeUnread removes a message and returns its inputs.
func (c *conversation) takeUnread(id string) []runtimes.Input {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.unread, func(message sentMessage) bool { return message.id == id })
	if i < 0 {
		return nil
	}
	inputs := c.unread[i].inputs
	c.unread = slices.Delete(c.unread, i, i+1)
	return inputs
}

// onUserMessage is called when Codex has recorded a message in the thread.
func (c *conversation) onUserMessage(id string) {
	c.items.parts.Interrupt() // With some models, Codex cuts its answer off to read the message.
	for _, input := range c.takeUnread(id) {
		if input.ID == "" {
			c.locked(func() { c.promptRead = true })
		} else {
			c.turn.InputRead(input.ID)
		}
	}
}
