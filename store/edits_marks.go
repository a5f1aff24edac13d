package store

import (
	"bytes"
	"context"
	"database/sql"

	"github.com/paddock-app/paddock/internal/edits"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/grams"
	"github.com/paddock-app/paddock/store/internal/pack"
)

// Edits are not stored a second time. The search filter has a mark for the name of each file
// that a block's calls edit, and for each long line in those edits.

// ShortestMarkedLine is the least length of a key that [EditQuery.Lines] can find.
const ShortestMarkedLine = 16

func markOfName(name string) grams.Mark { return grams.MarkOf("name " + name) }
func markOfLine(key string) grams.Mark  { return grams.MarkOf("line " + key) }

func markEdits(segment *grams.Segment, slot int, call edits.Call) {
	for _, edit := range edits.Of(call) {
		segment.Mark(slot, markOfName(edits.Name(edit.Path)))
		for key := range edit.Keys() {
			if len(key) >= ShortestMarkedLine {
				segment.Mark(slot, markOfLine(key))
			}
		}
	}
}

// addToSegment notes all that an inflated block holds. If it is the copy of a run's text, it
// returns the ids of its first and last message.
func addToSegment(segment *grams.Segment, slot int, raw []byte) (firstID, lastID string) {
	for i, record := range pack.Records(raw) {
		segment.Add(slot, record.Text())
		if mayEdit(record) {
			markEdits(segment, slot, callIn(record.Message()))
		}
		lastID = record.ID()
		if i == 0 {
			firstID = lastID
		}
	}
	return firstID, lastID
}

// markEditsOfRun reads the calls themselves, since the copy of a run has only their text.
func markEditsOfRun(ctx context.Context, db querier, segment *grams.Segment, slot int, firstID, lastID string) error {
	var call Message
	return each(ctx, db, []any{fromJSON{&call.Detail}}, func() bool {
		markEdits(segment, slot, call.Call())
		call = Message{}
		return true
	}, `SELECT detail FROM messages WHERE run = (SELECT run FROM messages WHERE key = ?1)
		AND key BETWEEN ?1 AND ?2 AND kind = 'tool_call' AND json_valid(detail)`, firstID, lastID)
}

func mayEdit(record *pack.Record) bool {
	return record.Kind() == transcript.ToolCall &&
		edits.MayEdit(record.Tool(), len(record.Diff()) > 0, bytes.Contains(record.Text(), []byte("<<")))
}

func callIn(m transcript.Message) edits.Call {
	return edits.Call{Tool: m.Tool, Input: m.Input, Command: m.Preview.Command, Diff: m.Preview.Diff}
}

// Call returns a message of [KindToolCall] as package edits takes it.
func (m Message) Call() edits.Call {
	return edits.Call{Tool: m.ToolName, Input: m.Input, Command: m.Command, Diff: m.Diff}
}

// markedSlots has a zero byte for each slot that has none of the marks.
func markedSlots(ctx context.Context, db querier, marks []grams.Mark) ([]byte, error) {
	count, err := countSegments(ctx, db)
	if err != nil {
		return nil, err
	}
	var probes []int
	for segment := range count {
		for _, mark := range marks {
			probes = append(probes, placeOf(segment, mark.In(segment)))
		}
	}
	masks := make([]uint64, count)
	err = readProbes(ctx, db, probes, grams.MarkSize, func(segment int, words sql.RawBytes) {
		masks[segment] |= grams.Marked(words)
	})
	return slotsOf(masks), err
}
