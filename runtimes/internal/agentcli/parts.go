package agentcli

import (
	"strconv"

	"github.com/paddock-app/paddock/runtimes"
)

// A Kind is one of the two kinds of text that a model writes.
type Kind int

// The kinds.
const (
	Text Kind = iota
	Reasoning
)

// Parts turns an agent's text into deltas. Agents stream a block and then send it
// whole; a block that never arrives whole was retried, and its successor replaces
// it. Parts is not safe for concurrent use.
type Parts struct {
	Emit func(runtimes.Body)

	count int
	parts [2]part
	// last is the part that a further block of the same message goes on with.
	last *part
	// continues is set from Continue until the next text.
	continues bool
}

type part struct {
	id, message string
	streaming   bool
	// earlier is the text from earlier messages, which a retry does not replace.
	earlier string
}

// Stream emits a piece of the block that the given message is writing.
func (p *Parts) Stream(kind Kind, message, text string) {
	if text == "" {
		return
	}
	current := &p.parts[kind]
	delta := runtimes.TextDelta{Text: text, Replace: current.streaming && current.message != message}
	switch {
	case kind == Text && p.continues:
		p.continues = false
	case delta.Replace:
		delta.Text = current.earlier + text
	case !current.streaming && (p.last != current || current.message != message):
		p.count++
		*current = part{id: "p" + strconv.Itoa(p.count)}
	}
	current.message = message
	current.streaming = true
	p.last = current
	delta.PartID = current.id
	if kind == Reasoning {
		p.Emit(runtimes.ReasoningDelta(delta))
	} else {
		p.Emit(delta)
	}
}

// Complete ends a block, and emits its text if none of it was streamed.
func (p *Parts) Complete(kind Kind, message, text string) {
	current := &p.parts[kind]
	if !current.streaming || current.message != message {
		p.Stream(kind, message, text)
	}
	current.streaming = false
}

// Break makes later text a new part, as it is after a tool call.
func (p *Parts) Break() {
	p.last = nil
	p.continues = false
}

// Interrupt ends the blocks that are still being written. They stay as far as they came,
// and later text is a new part and no retry.
func (p *Parts) Interrupt() {
	p.parts[Text].streaming = false
	p.parts[Reasoning].streaming = false
	p.Break()
}

// Continue makes the next message's text go on with the last block, which has the given text.
// It does nothing if anything has followed that block.
func (p *Parts) Continue(text string) {
	if current := &p.parts[Text]; p.last == current && !current.streaming && !p.continues {
		current.earlier += text
		p.continues = true
	}
}
