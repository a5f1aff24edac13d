package store

import (
	"context"
	"slices"
	"time"

	"github.com/paddock-app/paddock/store/internal/pack"
)

// imported reads the session's own transcripts and the subagents' apart, each from its end.
func (r *conversationReader) imported(heads []blockHead) (main []Message, subagents []group, _ error) {
	places := map[string]int{}
	for _, ofSubagents := range []bool{false, true} {
		if ofSubagents && r.page.AllRuns {
			break
		}
		some := slices.DeleteFunc(slices.Clone(heads), func(b blockHead) bool { return b.ofSubagent != ofSubagents })
		blocks, err := r.unpackEnd(some, ofSubagents)
		if err != nil {
			return nil, nil, err
		}
		some = some[len(some)-len(blocks):]
		for i, block := range blocks {
			for _, m := range block {
				if m.Subagent == "" {
					main = append(main, m)
					continue
				}
				if _, known := places[m.Subagent]; !known {
					places[m.Subagent] = len(subagents)
					subagents = append(subagents, group{began: some[i].groupBegan(m, i == 0)})
				}
				g := &subagents[places[m.Subagent]]
				g.messages = append(g.messages, m)
			}
			blocks[i] = nil
		}
	}
	return main, subagents, nil
}

// groupBegan allows for a subagent whose start was not unpacked.
func (b blockHead) groupBegan(first Message, isFirstRead bool) time.Time {
	if isFirstRead && b.ofSubagent && b.first > 0 {
		return timeAt(b.sourceBegan)
	}
	return first.Timestamp
}

// callLookback is how many more blocks are searched for the call that a result belongs to.
const callLookback = 16

// unpackEnd returns the last blocks, as many as the page needs.
func (r *conversationReader) unpackEnd(heads []blockHead, ofSubagents bool) (blocks [][]Message, _ error) {
	unnamed := map[string][]*Message{} // Results, by their call's id.
	count, spare := 0, callLookback
	for _, head := range slices.Backward(heads) {
		full := r.page.Limit > 0 && count >= r.page.Limit
		if full && (len(unnamed) == 0 || spare == 0) {
			break
		}
		if full {
			spare--
		}
		block, err := r.unpack(head)
		if err != nil {
			return nil, err
		}
		for i := range slices.Backward(block) {
			m := &block[i]
			nameResults(m, unnamed, r.page.Limit <= 0 || count < r.page.Limit)
			if ofSubagents || m.Subagent == "" {
				count++
			}
		}
		blocks = append(blocks, block)
	}
	slices.Reverse(blocks)
	return blocks, nil
}

// nameResults is given the messages from the last to the first.
func nameResults(m *Message, unnamed map[string][]*Message, wanted bool) {
	if m.Kind == KindToolResult && wanted {
		unnamed[m.CallID] = append(unnamed[m.CallID], m)
	} else if m.Kind == KindToolCall {
		for _, result := range unnamed[m.CallID] {
			result.ToolName = m.ToolName
		}
		delete(unnamed, m.CallID)
	}
}

func (r *conversationReader) unpack(head blockHead) (messages []Message, err error) {
	if r.outliner != nil {
		messages, err = r.outliner.block(r, head)
	} else {
		messages, err = messagesInBlock(r.ctx, r.db, head)
	}
	messages = slices.DeleteFunc(messages, func(m Message) bool { return m.Timestamp.UnixMilli() > r.until })
	for i := range messages {
		m := &messages[i]
		m.Inherited = head.inherited
		m.Undone = m.Undone || r.undone.has(r.sessionID, head.source, m.Timestamp)
	}
	return messages, err
}

func messagesInBlock(ctx context.Context, db querier, head blockHead) ([]Message, error) {
	var data []byte
	if _, err := scan(ctx, db, []any{&data}, `SELECT data FROM block_data WHERE block = ?`, head.key); err != nil {
		return nil, err
	}
	stored, err := pack.Unpack(data)
	messages := make([]Message, len(stored))
	for i, m := range stored {
		messages[i] = messageOf(importedID(head.source, head.first+i), m)
	}
	return messages, err
}
