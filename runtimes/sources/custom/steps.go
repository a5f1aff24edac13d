package custom

import (
	"strconv"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

const (
	// shortestUniqueID is the length from which a message's id is taken to be random, and no counter.
	shortestUniqueID = 20
	// openingBytes is how much of a reply tells it from another. The rest may be still to come.
	openingBytes = 64
)

// A stepNamer names the steps of one file, so that a copy has the same ones and another session has not.
type stepNamer struct {
	source, file string
	// prompt is the latest.
	prompt string
}

// next returns the parts of a message's key. Sessions may share a short id, and homes a
// file's name, so there the words must agree too.
func (n *stepNamer) next(index int, m *message) []string {
	opening := m.Text
	switch m.Role {
	case transcript.Prompt.Role():
		n.prompt = m.Text
	case transcript.ToolCall.Role(): // Its text is the output, which comes later.
		opening = m.Tool + string(m.Input)
	}
	opening = opening[:min(len(opening), openingBytes)]

	switch {
	case len(m.ID) >= shortestUniqueID:
		return []string{n.source, "id", m.ID}
	case m.ID != "":
		return []string{n.source, "id", m.ID, m.time().String(), n.prompt, opening}
	default: // Without the time, so that a transform can gain times and keep its steps.
		return []string{n.source, "file", n.file, strconv.Itoa(index), n.prompt, opening}
	}
}
