package transcript

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
	"time"
)

func keyOf(parts ...string) Key {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return Key(binary.LittleEndian.Uint64(sum[:])) //nolint:gosec // A hash.
}

// Step gives what is added from now on the key that these parts make. Without
// any but empty parts, it belongs to the step before.
func (b *Batch) Step(parts ...string) {
	if cmp.Or(parts...) != "" {
		b.key = keyOf(parts...)
	}
}

// LatestTime is in the year 5138, in Unix milliseconds. A number past it is no time.
const LatestTime = 1e14

// Time dates what is added from now on. Without a time, the one before holds.
func (b *Batch) Time(millis int64) {
	if 0 < millis && millis < LatestTime {
		b.at = millis
	}
}

// Timestamp is Time for RFC 3339.
func (b *Batch) Timestamp(text string) {
	if moment, err := time.Parse(time.RFC3339, text); err == nil {
		b.Time(moment.UnixMilli())
	}
}

// Here returns the current step.
func (b *Batch) Here() Position { return Position{Key: b.key, At: b.at} }

// TakeBack marks everything from a step up to the current one as undone by the user.
func (b *Batch) TakeBack(from Position) {
	first := slices.IndexFunc(b.Messages, func(m Message) bool { return m.Key == from.Key })
	if first < 0 { // The step has no message, or lies in an earlier batch.
		first = len(b.Messages)
		for first > 0 && b.Messages[first-1].At >= from.At {
			first--
		}
	}
	for i := first; i < len(b.Messages); i++ {
		b.Messages[i].Undone = true
	}
	span := Span{From: from, To: b.Here(), Earlier: first == 0 && !b.Restart}
	if b.lastAt >= from.At { // The current time may be that of what comes next.
		span.To.At = b.lastAt
	}
	b.TakenBack = append(b.TakenBack, span)
}

// Say adds a message of text, unless that is blank.
func (b *Batch) Say(kind Kind, text string) {
	if strings.TrimSpace(text) != "" {
		b.add(Message{Kind: kind, Text: text})
	}
}

// Call adds a tool call.
func (b *Batch) Call(id, tool string, input []byte, preview Preview) {
	text := CallText(input, preview.Command)
	b.add(Message{Kind: ToolCall, Text: text, Tool: tool, CallID: id, Input: input, Preview: preview})
}

// Result adds the outcome of a call.
func (b *Batch) Result(id, output string, failed bool) {
	b.add(Message{Kind: ToolResult, Text: output, CallID: id, Failed: failed})
}

func (b *Batch) add(m Message) {
	m.Key = b.key
	m.At = b.at
	m.Subagent = b.Subagent
	b.lastAt = b.at
	b.Messages = append(b.Messages, m)
	b.size += m.Size()
}

// Bill sets the usage of the current step, if it has any tokens or a cost.
func (b *Batch) Bill(u Usage) {
	hasCost := u.CostUSD != nil && *u.CostUSD > 0
	if u.Tokens() <= 0 && !hasCost {
		return
	}
	u.Key = b.key
	u.At = b.at
	if n := len(b.Usage); n > 0 && b.Usage[n-1].Key == u.Key {
		b.Usage = b.Usage[:n-1]
	}
	b.Usage = append(b.Usage, u)
}

// BillApart is Bill under a key of its own. The current step goes on.
func (b *Batch) BillApart(u Usage, parts ...string) {
	step := b.key
	b.Step(parts...)
	b.Bill(u)
	b.key = step
}

// Size is about how many bytes the message takes.
func (m *Message) Size() int { return 64 + len(m.Text) + len(m.Input) + len(m.Preview.Diff) }
