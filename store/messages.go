package store

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes"
)

// A Message is one part of a stored conversation.
type Message struct {
	ID        string        `json:"id"`
	RunID     string        `json:"runId,omitempty"`
	Role      runtimes.Role `json:"role"`
	Kind      Kind          `json:"kind"`
	Text      string        `json:"text"`
	Timestamp time.Time     `json:"timestamp"`
	// Redacted is set where a secret was taken out of the text.
	Redacted bool `json:"redacted"`
	// ImageCount says how many images [Store.Images] has for the message.
	ImageCount int `json:"imageCount,omitempty"`
	Detail
}

// A Kind tells the messages of one role apart.
type Kind string

// The kinds.
const (
	KindText       Kind = "text"
	KindToolCall   Kind = "tool_call" // The text is its command, else its input.
	KindToolResult Kind = "tool_result"
	KindDenial     Kind = "denial"
	KindNotice     Kind = "notice"
	KindError      Kind = "error"
)

// Detail is what some kinds of message have besides their text.
type Detail struct {
	ToolName string `json:"toolName"`
	// CallID ties a result or a denial to its call.
	CallID string          `json:"callId,omitempty"`
	Input  json.RawMessage `json:"input,omitempty"`
	runtimes.Preview
	Failed bool   `json:"failed,omitempty"`
	Code   string `json:"code,omitempty"`
	Fix    string `json:"fix,omitempty"`
}

// A Page picks the latest Limit messages from Since on. Its zero value picks all.
type Page struct {
	Since time.Time
	Limit int
}

const textOfMessage = `coalesce((SELECT group_concat(text, '' ORDER BY key) FROM chunks WHERE message = m.key), '')`

// Messages returns a session's messages in the order in which they began.
func (s *Store) Messages(ctx context.Context, sessionID string, page Page) ([]Message, error) {
	if page.Limit <= 0 {
		page.Limit = -1
	}
	messages, err := query(ctx, s, func(m *Message) []any {
		return []any{&m.ID, &m.RunID, &m.Role, &m.Kind, &m.Text, millis{&m.Timestamp}, &m.ImageCount, fromJSON{&m.Detail}}
	}, `SELECT key, coalesce((SELECT id FROM runs WHERE key = m.run), ''), role, kind, `+textOfMessage+`, at,
		(SELECT count(*) FROM images WHERE message = m.key), detail
		FROM messages m WHERE session = (SELECT key FROM sessions WHERE id = ?) AND at >= ? ORDER BY key DESC LIMIT ?`,
		sessionID, page.Since.UnixMilli(), page.Limit)
	for i := range messages {
		messages[i].Redacted = strings.Contains(messages[i].Text, redact.Mark)
	}
	slices.Reverse(messages)
	return messages, err
}

// Images returns the images that came with a message.
func (s *Store) Images(ctx context.Context, messageID string) ([]runtimes.Image, error) {
	return query(ctx, s, func(i *runtimes.Image) []any { return []any{&i.MediaType, &i.Data} },
		`SELECT media_type, data FROM images WHERE message = ? ORDER BY key`, messageID)
}
