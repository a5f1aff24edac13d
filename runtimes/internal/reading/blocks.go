package reading

import (
	"cmp"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A Block is a part of a message, as the Messages API and the agents that follow it spell it.
type Block struct {
	Type, Text, Thinking, Think string
	// ID, Name, and Input or Arguments are those of a call.
	ID, Name         string
	Input, Arguments transcript.Raw
}

// AddReply adds a block of the model's.
func (block *Block) AddReply(b *transcript.Batch) {
	switch block.Type {
	case "text":
		b.Say(transcript.Answer, block.Text)
	case "thinking", "think", "reasoning":
		b.Say(transcript.Reasoning, cmp.Or(block.Thinking, block.Think, block.Text))
	case "tool_use":
		Call(b, block.ID, block.Name, block.Input)
	case "toolCall":
		Call(b, block.ID, block.Name, block.Arguments)
	}
}

// TextOfBlocks is [TextOf] for a message that may also hold calls.
func TextOfBlocks(content transcript.Content[Block]) string {
	text := Text{Text: content.Text}
	for _, block := range content.Parts {
		text.Parts = append(text.Parts, struct{ Type, Text string }{Type: block.Type, Text: block.Text})
	}
	return TextOf(text)
}
