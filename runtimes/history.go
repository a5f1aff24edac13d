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
	found := historyReader{session: s, page: page, messages: []HistoryMessage{}, tools: map[string]string{}}
	reader := transcript.Of(s.runtime.Runtime)
	id := s.NativeID()
	if reader == nil || id == "" {
		return found.messages, nil
	}
	sources, listErr := reader.Sources(ctx, transcript.Place{Environ: s.setup.Environ, Projects: []string{s.setup.Dir}})
	for _, source := range transcript.Distinct(sources) {
		if !strings.Contains(source.Name, id[:min(8, len(id))]) {
			continue
		}
		for batch, err := range reader.Read(ctx, source, nil) {
			if err != nil {
				return nil, err
			}
			if batch.NativeID != id {
				break
			}
			listErr = nil
			found.add(batch.Messages)
		}
	}
	return found.messages, listErr
}

// A historyReader collects the messages of one page.
type historyReader struct {
	session  *Session
	page     HistoryPage
	messages []HistoryMessage
	count    int
	tools    map[string]string // Names by call id.
}

func (h *historyReader) add(batch []transcript.Message) {
	for _, m := range batch {
		if m.Subagent != "" {
			continue
		}
		h.count++
		if m.Tool != "" {
			h.tools[m.CallID] = h.session.Redact(m.Tool)
		}
		at := time.UnixMilli(m.At).UTC()
		if at.Before(h.page.Since) {
			continue
		}
		m.Redact(h.session.redactor)
		h.messages = append(h.messages, HistoryMessage{
			ID: strconv.Itoa(h.count), Role: Role(m.Kind.Role()), Text: m.Text, ToolName: h.tools[m.CallID],
			Timestamp: at, Redacted: strings.Contains(m.Text, redact.Mark),
		})
	}
	if h.page.Limit > 0 {
		h.messages = slices.Delete(h.messages, 0, max(0, len(h.messages)-h.page.Limit))
	}
}
