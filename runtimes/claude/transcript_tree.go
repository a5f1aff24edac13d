package claude

import (
	"bytes"
	"encoding/binary"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A lineTree follows how a transcript's lines descend from each other. A rewind
// leaves no mark but a prompt that follows the same message as an earlier one. The
// results of parallel calls branch too, but are no prompts.
type lineTree struct {
	// Lines has, for each line, a hash of its id and the message that it is or follows.
	Lines []byte
	// Turns lists those that have not been taken back.
	Turns []turnStart

	messages map[uint64]messageNumber
	// follows is the message before the latest line.
	follows messageNumber
}

// A messageNumber is a message's place among the lines, after these two.
type messageNumber uint32

const (
	unknownMessage messageNumber = iota
	conversationStart
)

type turnStart struct {
	Follows messageNumber
	transcript.Position
}

const packedLineSize = 12

func hashOf(id []byte) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write(id)
	return hash.Sum64()
}

// has reports whether a line with this id has been added.
func (t *lineTree) has(id string) bool {
	if t.messages == nil {
		t.messages = map[uint64]messageNumber{}
		for line := range slices.Chunk(t.Lines, packedLineSize) {
			t.messages[binary.LittleEndian.Uint64(line)] = messageNumber(binary.LittleEndian.Uint32(line[8:]))
		}
	}
	_, known := t.messages[hashOf([]byte(id))]
	return known
}

// add notes a line, and takes back the turns that it replaces.
func (t *lineTree) add(e *entry, b *transcript.Batch) {
	if e.UUID == "" {
		return
	}
	t.follows = t.messages[hashOf(bytes.Trim(e.Parent, `"`))]
	if e.Parent.Kind() == 'n' {
		t.follows = conversationStart
	}
	number := t.follows
	if e.Type == "assistant" || e.Type == "user" && !e.Meta || e.Subtype == "compact_boundary" {
		place := messageNumber(len(t.Lines) / packedLineSize) //nolint:gosec // No file has 2^32 lines.
		number = conversationStart + 1 + place
	}
	hash := hashOf([]byte(e.UUID))
	t.messages[hash] = number
	t.Lines = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(t.Lines, hash), uint32(number))
	if !e.startsTurn() {
		return
	}
	replaced := slices.IndexFunc(t.Turns, func(turn turnStart) bool { return turn.Follows == t.follows })
	if strings.HasPrefix(e.Message.Content.Text, "<command-name>/clear<") {
		t.Turns = nil // Old versions began anew in the same file.
	} else if replaced >= 0 {
		b.TakeBack(t.Turns[replaced].Position)
		t.Turns = t.Turns[:replaced]
	}
}

// startTurn notes the step of the latest line, if the user could rewind to it.
func (t *lineTree) startTurn(e *entry, b *transcript.Batch) {
	if e.startsTurn() && e.isTyped() && t.follows != unknownMessage {
		t.Turns = append(t.Turns, turnStart{Follows: t.follows, Position: b.Here()})
	}
}

func (e *entry) startsTurn() bool {
	isResult := func(block storedBlock) bool { return block.Type == "tool_result" }
	return e.Type == "user" && e.UUID != "" && !e.Meta && !e.Compacted && !e.Sidechain &&
		!slices.ContainsFunc(e.Message.Content.Parts, isResult)
}
