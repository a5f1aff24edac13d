package store

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/pack"
)

// PromptOfRun returns the message that started a run, or one with no ID.
func (s *Store) PromptOfRun(ctx context.Context, runID string) (Message, error) {
	return s.recordedPrompt(ctx, `SELECT min(key) FROM messages
		WHERE run = (SELECT key FROM runs WHERE id = ?) AND role = 'user'`, runID)
}

func (s *Store) recordedPrompt(ctx context.Context, key string, args ...any) (Message, error) {
	found, err := recordedMessages(ctx, s.db, `key = (`+key+`)`, args...)
	if len(found) == 0 {
		return Message{}, during("find the prompt", err)
	}
	return found[0], nil
}

// PromptOf returns the user's last message before an edit, or one with no ID. For a
// subagent's edit that is the user's too, and not the subagent's task.
func (s *Store) PromptOf(ctx context.Context, edit Edit) (prompt Message, err error) {
	if edit.RunID != "" {
		return s.recordedPrompt(ctx, `SELECT max(key) FROM messages WHERE run = (SELECT key FROM runs WHERE id = ?)
			AND role = 'user' AND parent_id = '' AND at <= ?`, edit.RunID, edit.At.UnixMilli())
	}
	if edit.prompt != nil {
		return *edit.prompt, nil
	}
	where := clause{sql: `session = ? AND kinds & ?`, args: []any{edit.key, 1 << transcript.Prompt}}
	isEarlier := func(m Message) bool { return placeIn(m.ID) < edit.place }
	if edit.subagent == "" {
		where.and(`source = ? AND first < ? ORDER BY first DESC`, edit.source, edit.place)
	} else {
		where.and(`NOT kinds & ? AND oldest <= ? ORDER BY oldest DESC, first DESC`,
			pack.OnlySubagents, edit.At.UnixMilli())
		isEarlier = func(m Message) bool { return !m.Timestamp.After(edit.At) }
	}
	err = eachImported(ctx, s.db, func(block []Message) bool {
		for _, m := range block {
			if m.Role == runtimes.RoleUser && m.Subagent == "" && isEarlier(m) {
				prompt = m
			}
		}
		return prompt.ID == ""
	}, where.sql, where.args...)
	return prompt, during("find the prompt", err)
}

// placeIn undoes importedID.
func placeIn(id string) int {
	_, digits, _ := strings.Cut(id, ".")
	number, _ := strconv.Atoi(digits)
	return number - 1
}

// StepsBefore returns the messages that came shortly before an edit, the latest first.
func (s *Store) StepsBefore(ctx context.Context, edit Edit) (steps []Message, err error) {
	const blocks, rows = 3, 60
	if edit.source == 0 {
		steps, err = recordedMessages(ctx, s.db, `key IN (SELECT key FROM messages
			WHERE session = ? AND key < ? AND `+inHistory+` ORDER BY key DESC LIMIT ?)`, edit.key, edit.MessageID, rows)
		slices.Reverse(steps)
		return steps, during("read the session's messages", err)
	}
	err = eachImported(ctx, s.db, func(block []Message) bool {
		for _, m := range slices.Backward(block) {
			if placeIn(m.ID) < edit.place {
				steps = append(steps, m)
			}
		}
		return true
	}, `session = ? AND source = ? AND first < ? ORDER BY first DESC LIMIT ?`,
		edit.key, edit.source, edit.place, blocks)
	return steps, during("read the session's messages", err)
}
