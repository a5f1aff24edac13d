package store

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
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
	// Inherited is set on what a fork has from its parent.
	Inherited bool `json:"inherited,omitempty"`
	// Redacted is set where a secret was taken out of the text.
	Redacted bool `json:"redacted"`
	// ImageCount says how many images [Store.Images] has for the message.
	ImageCount int `json:"imageCount,omitempty"`
	// Subagent is set on what a subagent said, did or was told.
	Subagent string `json:"subagent,omitempty"`
	// ParentID is set on a subagent's message in a run, to the id of the call that started it.
	ParentID string `json:"-"`
	Detail
	// replay has what only [Store.Event] and [runLog.Earlier] need.
	replay replayDetail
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
	// KindEvent has no text. It holds a request, its answer, a plan or the context's size.
	KindEvent Kind = "event"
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

// replayDetail is stored with the Detail, and is not shown as a part of the message.
type replayDetail struct {
	// Event is the whole event, for [KindEvent].
	Event json.RawMessage `json:"event,omitempty"`
	// Mentioned is the text that a prompt's @files added to it.
	Mentioned  string     `json:"mentioned,omitempty"`
	QuotaSpent bool       `json:"quotaSpent,omitempty"`
	ResetsAt   *time.Time `json:"resetsAt,omitempty"`
}

// storedDetail is the column "detail".
type storedDetail struct {
	*Detail
	*replayDetail
}

// inHistory picks the messages of runs that are listed and searched. The others serve
// to replay a run. A subagent's steps are listed from the agent's own transcript.
const inHistory = `(kind != 'event' AND parent_id = '')`

// A Page picks the latest Limit messages from Since on. Its zero value picks all.
type Page struct {
	Since time.Time
	Limit int
	// AllRuns is for a replay. It gives all that the session's runs recorded, whatever the Limit, with
	// [KindEvent] and the messages that have a ParentID. It leaves out the imported subagents.
	AllRuns bool
}

const textOfMessage = `coalesce((SELECT group_concat(text, '' ORDER BY key) FROM chunks WHERE message = m.key), '')`

func recordedMessages(ctx context.Context, db querier, condition string, args ...any) ([]Message, error) {
	return query(ctx, db, func(m *Message) []any {
		detail := &storedDetail{Detail: &m.Detail, replayDetail: &m.replay}
		return []any{
			&m.ID, &m.RunID, &m.ParentID, &m.Role, &m.Kind, &m.Text, millis{&m.Timestamp}, &m.ImageCount,
			fromJSON{detail},
		}
	}, `SELECT key, coalesce((SELECT id FROM runs WHERE key = m.run), ''), parent_id, role, kind,
		`+textOfMessage+`, at, (SELECT count(*) FROM images WHERE message = m.key), detail
		FROM messages m WHERE `+condition+` ORDER BY key`, args...)
}

func byRun(messages []Message) (runs []group) {
	for i, m := range messages {
		if i == 0 || m.RunID != messages[i-1].RunID {
			runs = append(runs, group{began: m.Timestamp})
		}
		runs[len(runs)-1].messages = append(runs[len(runs)-1].messages, m)
	}
	return runs
}

// importedID stays the same as the source grows.
func importedID(source int64, place int) string {
	return strconv.FormatInt(source, 10) + "." + strconv.Itoa(place+1)
}

var kinds = map[transcript.Kind]Kind{
	transcript.ToolCall: KindToolCall, transcript.ToolResult: KindToolResult, transcript.Notice: KindNotice, transcript.Failure: KindError,
}

func messageOf(id string, m transcript.Message) Message {
	images := inheritedImages(m)
	if len(images) > 0 {
		m.Input = nil
	}
	return Message{
		ID: id, Role: runtimes.Role(m.Kind.Role()), Kind: cmp.Or(kinds[m.Kind], KindText), Text: m.Text, Timestamp: time.UnixMilli(m.At).UTC(), Subagent: m.Subagent,
		Undone: m.Undone, ImageCount: len(images),
		Detail: Detail{ToolName: m.Tool, CallID: m.CallID, Input: m.Input, Preview: runtimes.Preview(m.Preview), Failed: m.Failed},
	}
}

// A group is the messages of a run or a subagent, which stay together.
type group struct {
	began    time.Time
	messages []Message
}

// interleave puts each group where it began.
func interleave(main []Message, groups []group) []Message {
	if len(groups) == 0 {
		return main
	}
	slices.SortStableFunc(groups, func(a, b group) int { return a.began.Compare(b.began) })
	merged := make([]Message, 0, len(main))
	for _, g := range groups {
		for ; len(main) > 0 && !main[0].Timestamp.After(g.began); main = main[1:] {
			merged = append(merged, main[0])
		}
		merged = append(merged, g.messages...)
	}
	return append(merged, main...)
}

// Images returns the images that came with a message.
func (s *Store) Images(ctx context.Context, messageID string) ([]runtimes.Image, error) {
	return imagesOf(ctx, s.db, messageID)
}

func imagesOf(ctx context.Context, db querier, messageID string) ([]runtimes.Image, error) {
	if source, place, imported := strings.Cut(messageID, "."); imported {
		return imagesInBlock(ctx, db, source, place)
	}
	return query(ctx, db, func(i *runtimes.Image) []any { return []any{&i.MediaType, &i.Data} },
		`SELECT media_type, data FROM images WHERE message = ? ORDER BY key`, messageID)
}
