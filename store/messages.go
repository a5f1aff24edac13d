package store

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/pack"
)

// A Message is one part of a stored conversation.
type Message struct {
	ID        string
	RunID     string
	Role      runtimes.Role
	Kind      Kind
	Text      string
	Timestamp time.Time
	// Undone is set on a message that the user took back.
	Undone bool
	// Inherited is set on what a fork has from its parent.
	Inherited bool
	// TextSize is the length of the whole text, in an outline.
	TextSize int
	// ImageCount says how many images [Store.Images] has for the message.
	ImageCount int
	// Subagent is set on what a subagent said, did or was told.
	Subagent string
	// ParentID is set on a subagent's message in a run, to the id of the call that started it.
	ParentID string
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
	// Typed is set on a prompt whose /command and @files could act.
	Typed bool `json:"typed,omitempty"`
	// Mentioned is the text that a prompt's @files added to it.
	Mentioned  string     `json:"mentioned,omitempty"`
	QuotaSpent bool       `json:"quotaSpent,omitempty"`
	ResetsAt   *time.Time `json:"resetsAt,omitempty"`
}

// Passed reports whether a run's prompt came from a program, and so stayed text.
func (m Message) Passed() bool { return m.RunID != "" && !m.replay.Typed }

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

// eachRecorded visits, in order, the messages of runs that meet a condition.
func eachRecorded(ctx context.Context, db querier, visit func(Message), condition string, args ...any) error {
	var m Message
	detail := &storedDetail{Detail: &m.Detail, replayDetail: &m.replay}
	fields := []any{
		&m.ID, &m.RunID, &m.ParentID, &m.Role, &m.Kind, &m.Text, millis{&m.Timestamp}, &m.ImageCount, fromJSON{detail},
	}
	return each(ctx, db, fields, func() bool {
		visit(m)
		m = Message{}
		return true
	}, `SELECT key, coalesce((SELECT id FROM runs WHERE key = m.run), ''), parent_id, role, kind,
		`+textOfMessage+`, at, (SELECT count(*) FROM images WHERE message = m.key), detail
		FROM messages m WHERE `+condition+` ORDER BY key`, args...)
}

func recordedMessages(ctx context.Context, db querier, condition string, args ...any) ([]Message, error) {
	var messages []Message
	err := eachRecorded(ctx, db, func(m Message) { messages = append(messages, m) }, condition, args...)
	return messages, err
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
	transcript.ToolCall:   KindToolCall,
	transcript.ToolResult: KindToolResult,
	transcript.Notice:     KindNotice,
	transcript.Failure:    KindError,
}

func messageOf(id string, m transcript.Message) Message {
	images := attachedImages(m)
	if len(images) > 0 {
		m.Input = nil
	}
	if !utf8.Valid(m.Input) { // It is printed as it is, inside other JSON.
		m.Input = bytes.ToValidUTF8(m.Input, []byte("\uFFFD"))
	}
	return Message{
		ID: id, Role: runtimes.Role(m.Kind.Role()), Kind: cmp.Or(kinds[m.Kind], KindText), Text: m.Text,
		Timestamp: timeAt(m.At), Subagent: m.Subagent, Undone: m.Undone, ImageCount: len(images),
		Detail: Detail{
			ToolName: m.Tool, CallID: m.CallID, Input: m.Input, Preview: runtimes.Preview(m.Preview), Failed: m.Failed,
		},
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

// Message returns one message by itself, and so without what only its session can tell: whether
// it is inherited or was undone later, and an imported result's tool.
func (s *Store) Message(ctx context.Context, id string) (Message, error) {
	var found []Message
	var err error
	if isImportedID(id) {
		var stored *transcript.Message
		stored, err = importedMessage(ctx, s.db, id)
		if stored != nil {
			found = append(found, messageOf(id, *stored))
		}
	} else {
		found, err = recordedMessages(ctx, s.db, `key = ?`, id)
	}
	if err != nil {
		return Message{}, during("read the message", err)
	}
	if len(found) == 0 {
		return Message{}, notFoundError("there is no message " + id)
	}
	return found[0], nil
}

func isImportedID(id string) bool { return strings.Contains(id, ".") }

// importedMessage returns nil if there is none. An id counts places from 1.
func importedMessage(ctx context.Context, db querier, id string) (*transcript.Message, error) {
	source, place, _ := strings.Cut(id, ".")
	var index int
	var data []byte
	found, err := scan(ctx, db, []any{&index, &data}, `SELECT ?2 - 1 - first, data
		FROM blocks JOIN block_data ON block = key
		WHERE session = (SELECT session FROM sources WHERE key = ?1) AND source = ?1
		AND ?2 - 1 - first BETWEEN 0 AND count - 1`, source, place)
	if err != nil || !found {
		return nil, err
	}
	messages, err := pack.Unpack(data)
	if index >= len(messages) {
		return nil, err
	}
	return &messages[index], err
}

// Images returns the images that came with a message.
func (s *Store) Images(ctx context.Context, messageID string) ([]runtimes.Image, error) {
	images, err := imagesOf(ctx, s.db, messageID)
	return images, during("read the message's images", err)
}

func imagesOf(ctx context.Context, db querier, messageID string) ([]runtimes.Image, error) {
	if !isImportedID(messageID) {
		return query(ctx, db, func(i *runtimes.Image) []any { return []any{&i.MediaType, &i.Data} },
			`SELECT media_type, data FROM images WHERE message = ? ORDER BY key`, messageID)
	}
	stored, err := importedMessage(ctx, db, messageID)
	if stored == nil {
		return nil, err
	}
	return attachedImages(*stored), err
}
