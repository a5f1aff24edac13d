package claude

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A call is a tool call that has yet to finish.
type call struct {
	name string
	// editedFile is set for an edit, and input for one of todoTools.
	editedFile string
	input      json.RawMessage
}

// partsOf returns the writer of a subagent's text, or with "" of the agent's own.
func (c *conversation) partsOf(parent string) *agentcli.Parts {
	if c.parts[parent] == nil {
		c.parts[parent] = &agentcli.Parts{Emit: func(body runtimes.Body) { c.turn.EmitUnder(parent, body) }}
	}
	return c.parts[parent]
}

func (c *conversation) onMessage(l line, m messageLine) {
	parent := l.Parent
	if slices.Contains(c.forks, m.AgentID) {
		parent = m.AgentID
	}
	if m.Kind != "" {
		if parent == "" {
			c.apiError = m.apiError
		}
		return
	}
	for _, b := range m.Message.Content {
		switch {
		case b.Type == "text" && l.Type == "assistant":
			c.onText(parent, m.Message, b.Text)
		case b.Type == "text" && m.HookFeedback != nil:
			c.noteHook(b.Text)
		case b.Type == "thinking":
			c.partsOf(parent).Complete(agentcli.Reasoning, m.Message.ID, b.Thinking)
		case strings.HasSuffix(b.Type, "tool_use"): // With a prefix, the API runs it.
			c.onToolUse(parent, b)
		case strings.HasSuffix(b.Type, "tool_result"):
			c.onToolResult(parent, b)
		}
	}
}

func (c *conversation) onText(parent string, m message, text string) {
	if m.Model == synthetic {
		if c.gauge.emptied {
			return // A compaction repeats the output of the commands that it keeps.
		}
		text = transcript.StripColours(text)
	}
	if parent == "" {
		c.lastText = text
	}
	c.partsOf(parent).Complete(agentcli.Text, m.ID, text)
}

func (c *conversation) onToolUse(parent string, b block) {
	c.partsOf(parent).Break()
	if slices.Contains(todoTools, b.Name) {
		c.calls[b.ID] = call{name: b.Name, input: b.Input}
		return
	}
	input := agentcli.As[toolInput](b.Input)
	c.calls[b.ID] = call{name: b.Name, editedFile: input.editedFile(b.Name)}
	preview := input.preview(b.Name, c.turn.Dir)
	c.turn.EmitUnder(parent, runtimes.ToolStarted{ID: b.ID, Name: b.Name, Input: b.Input, Preview: preview})
}

func (c *conversation) onToolResult(parent string, b block) {
	started := c.calls[b.ToolUseID]
	delete(c.calls, b.ToolUseID)
	switch {
	case b.IsError:
	case slices.Contains(todoTools, started.name):
		c.onTodoResult(parent, started.name, started.input)
	case started.editedFile != "" && !c.isPlanFile(started.editedFile):
		c.changed = append(c.changed, started.editedFile)
	}
	finished := b.result()
	if started.name == "Agent" && strings.HasPrefix(finished.Output, "Async agent launched") {
		finished.Output = "The subagent works in the background." // The rest is instructions for the model.
	}
	c.turn.Emit(finished) // The run drops the finish of a call that it never saw start.
}

func (c *conversation) isPlanFile(path string) bool {
	return repo.Holds(filepath.Join(configDir(c.turn.Setup), "plans"), path)
}

// onTaskStarted stands in for the tool call of a subagent that a command such as /review starts.
func (c *conversation) onTaskStarted(l taskLine) {
	if l.ToolUseID != "" || l.Type != "local_agent" || c.turn.Command == "" {
		return
	}
	c.forks = append(c.forks, l.ID)
	input, _ := json.Marshal(map[string]string{"description": l.Description})
	preview := runtimes.Preview{Summary: l.Description}
	c.turn.Emit(runtimes.ToolStarted{ID: l.ID, Name: "Agent", Input: input, Preview: preview})
}

func (c *conversation) finishForks(failed bool) {
	for _, id := range c.forks {
		c.turn.Emit(runtimes.ToolFinished{ID: id, Error: failed})
	}
}
