// Package pack turns messages and model requests into the blobs that the store
// keeps, and back. Their layout is part of the store's format.
package pack

import (
	"encoding/binary"
	"iter"
	"math"
	"sync"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

// BlockSize is where a block is cut. A message is never split, so one can be larger.
const BlockSize = 64 << 10

// OnlySubagents is a bit in [Block.Kinds], which format 2 never set.
const OnlySubagents = 1 << 16

// A Block is a run of messages, compressed together.
type Block struct {
	Count int
	// Size is that of the data once it is inflated.
	Size           int
	Oldest, Newest int64
	// Kinds has a bit for each kind of message in it.
	Kinds int
	Data  []byte
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

const (
	kindMask      = 0x0f
	failedFlag    = 0x10
	isCommandFlag = 0x20 // The text is the command too.
	keyedFlag     = 0x40 // Its step's key follows the time. Format 2 kept none.
	undoneFlag    = 0x80
)

// Blocks packs messages, in order.
func Blocks(messages []transcript.Message) (blocks []Block) {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	for len(messages) > 0 {
		block := Block{Oldest: math.MaxInt64, Newest: math.MinInt64, Kinds: OnlySubagents}
		raw := (*buffer)[:0]
		var key transcript.Key
		for len(messages) > 0 && (block.Count == 0 || len(raw)+messages[0].Size() <= BlockSize) {
			m := &messages[0]
			messages = messages[1:]
			raw = appendMessage(raw, m, key)
			if !m.Outdated {
				key = m.Key
			}
			if m.Subagent == "" {
				block.Kinds &^= OnlySubagents
			}
			block.Count++
			block.Oldest = min(block.Oldest, m.At)
			block.Newest = max(block.Newest, m.At)
			block.Kinds |= 1 << m.Kind
		}
		block.Size = len(raw)
		block.Data = deflate(raw)
		blocks = append(blocks, block)
		if len(raw) <= 4*BlockSize {
			*buffer = raw
		}
	}
	return blocks
}

// appendMessage spends one byte on a key that is the same as the one before.
func appendMessage(raw []byte, m *transcript.Message, keyBefore transcript.Key) []byte {
	flags := byte(m.Kind)
	command := m.Preview.Command
	if m.Failed {
		flags |= failedFlag
	}
	if command != "" && command == m.Text {
		flags |= isCommandFlag
		command = ""
	}
	if m.Undone {
		flags |= undoneFlag
	}
	if !m.Outdated {
		flags |= keyedFlag
	}
	raw = binary.AppendVarint(append(raw, flags), m.At)
	if !m.Outdated {
		raw = binary.AppendVarint(raw, int64(m.Key^keyBefore))
	}
	fields := [...]string{
		m.Text, m.ID, m.Subagent, m.Tool, m.CallID, string(m.Input), m.Preview.Summary, command, m.Preview.Diff,
	}
	for _, field := range fields {
		raw = appendText(raw, field)
	}
	return raw
}

// A Record is a message in an inflated block, whose memory it shares.
type Record struct {
	At     int64
	key    transcript.Key
	flags  byte
	fields [9][]byte
}

// Records yields the messages of an inflated block, with their places in it. Each
// is valid until the next.
func Records(raw []byte) iter.Seq2[int, *Record] {
	return func(yield func(int, *Record) bool) {
		var record Record
		for n, r := 0, reader(raw); len(r) > 0; n++ {
			record.flags, r = r[0], r[1:]
			record.At = r.number()
			if record.flags&keyedFlag != 0 {
				record.key ^= transcript.Key(r.number())
			}
			for i := range record.fields {
				record.fields[i] = r.text()
			}
			if !yield(n, &record) {
				return
			}
		}
	}
}

// Kind returns the message's kind.
func (r *Record) Kind() transcript.Kind { return transcript.Kind(r.flags & kindMask) }

// Undone reports whether the user took the message back.
func (r *Record) Undone() bool { return r.flags&undoneFlag != 0 }

// Text returns what a search looks at.
func (r *Record) Text() []byte { return r.fields[0] }

// Failed reports whether a tool's result is a failure.
func (r *Record) Failed() bool { return r.flags&failedFlag != 0 }

// CallID ties a result to its call.
func (r *Record) CallID() string { return string(r.fields[4]) }

// Input returns a tool call's, as JSON.
func (r *Record) Input() []byte { return r.fields[5] }

// ID returns the message's id, if it was given one.
func (r *Record) ID() string { return string(r.fields[1]) }

// Tool returns a tool call's name.
func (r *Record) Tool() string { return string(r.fields[3]) }

// Diff returns that of a tool call's preview.
func (r *Record) Diff() []byte { return r.fields[8] }

// Message returns a copy of the whole message.
func (r *Record) Message() transcript.Message {
	f := &r.fields
	m := transcript.Message{
		Kind: r.Kind(), At: r.At,
		Failed: r.flags&failedFlag != 0, Undone: r.Undone(), Outdated: r.flags&keyedFlag == 0,
		Text: string(f[0]), ID: string(f[1]), Subagent: string(f[2]), Tool: string(f[3]), CallID: string(f[4]),
		Input:   append([]byte(nil), f[5]...),
		Preview: transcript.Preview{Summary: string(f[6]), Command: string(f[7]), Diff: string(f[8])},
	}
	if !m.Outdated {
		m.Key = r.key
	}
	if r.flags&isCommandFlag != 0 {
		m.Preview.Command = m.Text
	}
	return m
}

// Unpack returns a block's messages.
func Unpack(data []byte) (messages []transcript.Message, _ error) {
	raw, err := Inflate(nil, data)
	for _, r := range Records(raw) {
		messages = append(messages, r.Message())
	}
	return messages, err
}
