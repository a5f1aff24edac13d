package store

import (
	"context"
	"encoding/json"

	"github.com/paddock-app/paddock/runtimes"
)

// Earlier has what was imported too, but not what was undone.
// A tool call is one message, in the place of its start.
func (l *runLog) Earlier(ctx context.Context) ([]runtimes.Message, error) {
	stored, err := l.store.Conversation(ctx, l.sessionID)
	if err != nil {
		return nil, err
	}
	earlier := []runtimes.Message{}
	calls := map[string]int{} // Places in earlier, by call id.
	for _, m := range stored {
		switch {
		case m.Subagent != "" || m.Undone || m.RunID == l.runID:
		case m.Kind == KindToolCall:
			call := &runtimes.ToolCall{ID: m.CallID, Name: m.ToolName, Input: m.Input, Error: true}
			if !json.Valid(call.Input) {
				call.Input = json.RawMessage("{}")
			}
			calls[m.CallID] = len(earlier)
			unfinished := runtimes.Message{Role: runtimes.RoleTool, Text: "The call did not finish.", Tool: call}
			earlier = append(earlier, unfinished)
		case m.Kind == KindToolResult:
			if place, started := calls[m.CallID]; started {
				earlier[place].Text, earlier[place].Tool.Error = m.Text, m.Failed
			}
		case m.Role == runtimes.RoleUser || m.Role == runtimes.RoleAssistant:
			said := runtimes.Message{Role: m.Role, Text: m.Text + m.replay.Mentioned}
			if m.ImageCount > 0 {
				if said.Images, err = l.store.Images(ctx, m.ID); err != nil {
					return nil, err
				}
			}
			earlier = append(earlier, said)
		}
	}
	return earlier, nil
}
