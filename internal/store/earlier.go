package store

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/paddock-app/paddock/runtimes"
)

// maxForks bounds a chain of forks, which a damaged store could close to a ring.
const maxForks = 8

// Conversation is [Store.Messages] for a whole session, after the messages that it
// inherits if it is a fork.
func (s *Store) Conversation(ctx context.Context, sessionID string) ([]Message, error) {
	return s.conversation(ctx, sessionID, maxForks)
}

func (s *Store) conversation(ctx context.Context, sessionID string, forks int) ([]Message, error) {
	own, err := s.Messages(ctx, sessionID, Page{})
	if err != nil || forks == 0 {
		return own, err
	}
	var parent string
	var forkedAt int64
	if err := each(ctx, s.db, []any{&parent, &forkedAt}, func() bool { return false },
		`SELECT parent, started_at FROM links JOIN sessions ON id = child WHERE child = ? AND kind = ?`, sessionID, Fork,
	); err != nil || parent == "" {
		return own, err
	}
	inherited, err := s.conversation(ctx, parent, forks-1)
	inherited = slices.DeleteFunc(inherited, func(m Message) bool { return m.Timestamp.UnixMilli() > forkedAt })
	return append(inherited, own...), err
}

// Earlier has what was imported too. A tool call is one message, in the place of its start.
func (l *runLog) Earlier(ctx context.Context) ([]runtimes.Message, error) {
	stored, err := l.store.Conversation(ctx, l.sessionID)
	if err != nil {
		return nil, err
	}
	earlier := []runtimes.Message{}
	calls := map[string]int{} // Places in earlier, by call id.
	for _, m := range stored {
		switch {
		case m.Subagent != "" || m.RunID == l.runID:
		case m.Kind == KindToolCall:
			call := &runtimes.ToolCall{ID: m.CallID, Name: m.ToolName, Input: m.Input, Error: true}
			if !json.Valid(call.Input) {
				call.Input = json.RawMessage("{}")
			}
			calls[m.CallID] = len(earlier)
			earlier = append(earlier, runtimes.Message{Role: runtimes.RoleTool, Text: "The call did not finish.", Tool: call})
		case m.Kind == KindToolResult:
			if place, started := calls[m.CallID]; started {
				earlier[place].Text, earlier[place].Tool.Error = m.Text, m.Failed
			}
		case m.Role == runtimes.RoleUser || m.Role == runtimes.RoleAssistant:
			said := runtimes.Message{Role: m.Role, Text: m.Text}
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
