package opencode

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// An entry is a row of opencode 2's table session_message, whose type says which fields it has.
type entry struct {
	Text    string
	Files   []struct{ Name string }
	Content []entryPart
	Model   struct{ ID, ProviderID string }
	Error   struct{ Message string }
	Summary string

	// These are of a command that the user ran.
	Command string
	Exit    int
	Output  struct{ Output string }
}

type entryPart struct {
	Type, Text, ID, Name string
	State                struct {
		Status   string
		Input    json.RawMessage
		Content  []struct{ Text string }
		Error    struct{ Message string }
		Metadata struct {
			Exit  int
			Files []struct{ File, Patch string }
		}
	}
}

func addEntry(b *transcript.Batch, id, kind string, doc []byte) {
	var e entry
	if !agentcli.Decode(doc, &e) {
		b.Unreadable++
		return
	}
	m := agentcli.As[message](doc) // The time, tokens and cost are as in opencode 1.
	m.Role = kind
	m.ModelID, m.ProviderID = e.Model.ID, e.Model.ProviderID
	switch kind {
	case "user":
		prompt := e.Text
		for _, file := range e.Files {
			prompt += "\n[" + cmp.Or(file.Name, "file") + "]"
		}
		m.step(b, prompt)
		b.Say(transcript.Prompt, strings.TrimSpace(prompt))
	case "assistant":
		m.step(b, "")
		for _, part := range e.Content {
			part.asStored().addTo(b)
		}
		b.Say(transcript.Failure, e.Error.Message)
		m.bill(b)
	case "compaction":
		m.step(b, "")
		if e.Summary != "" {
			b.Say(transcript.Notice, summarised+e.Summary)
		}
		m.bill(b)
	case "shell":
		m.step(b, e.Command)
		input, _ := json.Marshal(agentcli.Object{"command": e.Command})
		b.Call(id, "shell", input, transcript.Preview{Command: e.Command})
		b.Result(id, e.Output.Output, e.Exit != 0)
	}
}

// asStored returns the part as opencode 1 has it.
func (p entryPart) asStored() storedPart {
	state := toolState{Status: p.State.Status, Input: p.State.Input, Error: p.State.Error.Message}
	if state.Status == "streaming" { // Its input is not yet whole.
		return storedPart{}
	}
	var output []string
	for _, content := range p.State.Content {
		output = append(output, content.Text)
	}
	state.Output, state.Metadata.Exit = strings.Join(output, "\n"), p.State.Metadata.Exit
	for _, file := range p.State.Metadata.Files {
		state.Metadata.Diff += file.Patch
	}
	return storedPart{Type: p.Type, Text: p.Text, Tool: p.Name, CallID: p.ID, State: state}
}
