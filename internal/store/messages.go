package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/internal/store/internal/pack"
	"github.com/paddock-app/paddock/internal/transcript"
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
	// Undone is set on a message that the user took back.
	Undone bool `json:"undone,omitempty"`
	// Redacted is set where a secret was taken out of the text.
	Redacted bool `json:"redacted"`
	// ImageCount says how many images [Store.Images] has for the message.
	ImageCount int `json:"imageCount,omitempty"`
	// Subagent is set on what a subagent said, did or was told.
	Subagent string `json:"subagent,omitempty"`
	Detail
}

// A Kind tells the messages of one role apart.
type Kind string

// The kinds.
const (
	KindText       Kind = "text"
	KindToolCall   Kind = "tool_call" // The text is its command, else the values in its input.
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

// Messages returns a session's messages in order: those of its runs, and what the
// agent's own transcript has besides. A subagent's come together, where it began.
func (s *Store) Messages(ctx context.Context, sessionID string, page Page) (messages []Message, err error) {
	err = s.read(ctx, func(db querier) error {
		recorded, err := recordedMessages(ctx, db, `session = (SELECT key FROM sessions WHERE id = ?)`, sessionID)
		if err != nil {
			return err
		}
		main, subagents, err := importedMessages(ctx, db, sessionID)
		messages = interleave(main, byRun(recorded), subagents)
		return err
	})
	messages = slices.DeleteFunc(messages, func(m Message) bool { return m.Timestamp.Before(page.Since) })
	if page.Limit > 0 {
		messages = messages[max(0, len(messages)-page.Limit):]
	}
	for i := range messages {
		messages[i].Redacted = strings.Contains(messages[i].Text, redact.Mark)
	}
	return messages, err
}

func recordedMessages(ctx context.Context, db querier, condition string, args ...any) ([]Message, error) {
	return query(ctx, db, func(m *Message) []any {
		return []any{&m.ID, &m.RunID, &m.Role, &m.Kind, &m.Text, millis{&m.Timestamp}, &m.ImageCount, fromJSON{&m.Detail}}
	}, `SELECT key, coalesce((SELECT id FROM runs WHERE key = m.run), ''), role, kind, `+textOfMessage+`, at,
		(SELECT count(*) FROM images WHERE message = m.key), detail FROM messages m WHERE `+condition+` ORDER BY key`, args...)
}

func byRun(messages []Message) (runs [][]Message) {
	for i, m := range messages {
		if i == 0 || m.RunID != messages[i-1].RunID {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], m)
	}
	return runs
}

func importedMessages(ctx context.Context, db querier, sessionID string) (main []Message, subagents [][]Message, _ error) {
	var source int64
	var first int
	var data sql.RawBytes
	var damage error
	tools, places := map[string]string{}, map[string]int{}
	err := each(ctx, db, []any{&source, &first, &data}, func() bool {
		var block []transcript.Message
		block, damage = pack.Unpack(data)
		for i, stored := range block {
			if stored.Kind == transcript.ToolCall {
				tools[stored.CallID] = stored.Tool
			}
			if stored.Kind == transcript.ToolResult {
				stored.Tool = tools[stored.CallID]
			}
			m := messageOf(importedID(source, first+i), stored)
			if m.Subagent == "" {
				main = append(main, m)
			} else if place, ok := places[m.Subagent]; ok {
				subagents[place] = append(subagents[place], m)
			} else {
				places[m.Subagent], subagents = len(subagents), append(subagents, []Message{m})
			}
		}
		return damage == nil
	}, `SELECT source, first, data FROM blocks JOIN block_data ON block = key
		WHERE session = (SELECT key FROM sessions WHERE id = ?) AND source NOT NULL ORDER BY source, first`, sessionID)
	return main, subagents, cmp.Or(err, damage)
}

// importedID stays the same as the source grows.
func importedID(source int64, place int) string {
	return strconv.FormatInt(source, 10) + "." + strconv.Itoa(place+1)
}

var kinds = map[transcript.Kind]Kind{
	transcript.ToolCall: KindToolCall, transcript.ToolResult: KindToolResult, transcript.Notice: KindNotice, transcript.Failure: KindError,
}

func messageOf(id string, m transcript.Message) Message {
	return Message{
		ID: id, Role: runtimes.Role(m.Kind.Role()), Kind: cmp.Or(kinds[m.Kind], KindText), Text: m.Text, Timestamp: time.UnixMilli(m.At).UTC(), Subagent: m.Subagent,
		Detail: Detail{ToolName: m.Tool, CallID: m.CallID, Input: m.Input, Preview: runtimes.Preview(m.Preview), Failed: m.Failed},
	}
}

// interleave puts each run, and then each subagent, where its first message belongs.
func interleave(main []Message, runs, subagents [][]Message) []Message {
	for _, groups := range [][][]Message{runs, subagents} {
		slices.SortStableFunc(groups, func(a, b []Message) int { return a[0].Timestamp.Compare(b[0].Timestamp) })
		merged := make([]Message, 0, len(main))
		for _, group := range groups {
			for ; len(main) > 0 && !main[0].Timestamp.After(group[0].Timestamp); main = main[1:] {
				merged = append(merged, main[0])
			}
			merged = append(merged, group...)
		}
		main = append(merged, main...)
	}
	return main
}

// Images returns the images that came with a message.
func (s *Store) Images(ctx context.Context, messageID string) ([]runtimes.Image, error) {
	return query(ctx, s.db, func(i *runtimes.Image) []any { return []any{&i.MediaType, &i.Data} },
		`SELECT media_type, data FROM images WHERE message = ? ORDER BY key`, messageID)
}
