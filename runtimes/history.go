package runtimes

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A HistoryMessage is one part of a conversation as the agent itself recorded it.
type HistoryMessage struct {
	// ID is the message's place in the transcript, from 1.
	ID   string `json:"id"`
	Role Role   `json:"role"`
	// Text is, for a tool, its command or input, and in the next message its output.
	Text      string    `json:"text"`
	ToolName  string    `json:"toolName"`
	Timestamp time.Time `json:"timestamp"`
	// Redacted is set where a secret was taken out of the text.
	Redacted bool `json:"redacted"`
}

// A HistoryPage picks the latest Limit messages from Since on. Its zero value
// picks all.
type HistoryPage struct {
	Since time.Time
	Limit int
}

// History reads the agent's own transcript of the session, oldest message first.
// It is redacted, leaves subagents out, and is empty where the agent has none.
// Nothing is written or locked.
//
// opencode's database is read through the [database/sql] driver "sqlite3", so the
// program must import github.com/mattn/go-sqlite3, or package store.
func (s *Session) History(ctx context.Context, page HistoryPage) ([]HistoryMessage, error) {
	messages, reader, id := []HistoryMessage{}, transcript.Of(s.runtime.Runtime), s.NativeID()
	if reader == nil || id == "" {
		return messages, nil
	}
	sources, listErr := reader.Sources(ctx, transcript.Place{Environ: s.setup.Environ, Projects: []string{s.setup.Dir}})
	count, tools := 0, map[string]string{}
	for _, source := range transcript.Distinct(sources) {
		if !strings.Contains(source.Name, id[:min(8, len(id))]) {
			continue
		}
		for batch, err := range reader.Read(ctx, source, nil) {
			if err != nil {
				return nil, err
			} else if batch.NativeID != id {
				break
			}
			listErr = nil
			for _, m := range slices.DeleteFunc(batch.Messages, func(m transcript.Message) bool { return m.Subagent != "" }) {
				if count++; m.Tool != "" {
					tools[m.CallID] = m.Tool
				}
				if at := time.UnixMilli(m.At).UTC(); !at.Before(page.Since) {
					text := s.Redact(m.Text)
					messages = append(messages, HistoryMessage{strconv.Itoa(count), Role(m.Kind.Role()), text, tools[m.CallID], at, strings.Contains(text, redact.Mark)})
				}
			}
			if page.Limit > 0 {
				messages = slices.Delete(messages, 0, max(0, len(messages)-page.Limit))
			}
		}
	}
	return messages, listErr
}
