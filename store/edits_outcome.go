package store

import (
	"context"
	"slices"
)

func isOpen(edit Edit) bool { return !edit.answered }

// noteOutcome gives a result or a denial to the edits of its call.
func noteOutcome(found []Edit, outcome Message) {
	const enough = 400
	for i := range found {
		edit := &found[i]
		if isOpen(*edit) && edit.callID == outcome.CallID && edit.subagent == outcome.Subagent {
			edit.answered = true
			edit.failed = outcome.Failed || outcome.Kind == KindDenial
			edit.Output = outcome.Text[:min(len(outcome.Text), enough)]
		}
	}
}

// keepLasting drops the edits that failed, never ended or were taken back.
func (x *editFinder) keepLasting(ctx context.Context, db querier) error {
	undone, err := undoneTimesWhere(ctx, db, "true")
	if err != nil {
		return err
	}
	for i := range x.found {
		edit := &x.found[i]
		if edit.source == 0 {
			continue
		}
		if err := findLaterOutcome(ctx, db, x.found[i:i+1]); err != nil {
			return err
		}
		if !edit.hasRuns {
			continue
		}
		// A subagent's steps come from the agent's own transcript, also during a run.
		_, err := scan(ctx, db, []any{&edit.RunID},
			`SELECT id FROM runs WHERE session = ? AND ? BETWEEN started_at AND ended_at`,
			edit.key, edit.At.UnixMilli())
		if err != nil {
			return err
		}
	}
	x.found = slices.DeleteFunc(x.found, func(edit Edit) bool {
		return !edit.answered || edit.failed || undone.has(edit.SessionID, edit.source, edit.At)
	})
	return nil
}

// findLaterOutcome looks for one edit's result in the blocks after that of its call.
func findLaterOutcome(ctx context.Context, db querier, one []Edit) error {
	edit := &one[0]
	if edit.answered {
		return nil
	}
	return eachImported(ctx, db, func(block []Message) bool {
		for _, m := range block {
			if m.Kind == KindToolResult {
				noteOutcome(one, m)
			}
		}
		return !edit.answered
	}, `session = ? AND source = ? AND first > ? ORDER BY first LIMIT ?`,
		edit.key, edit.source, edit.place, callLookback)
}

// eachImported visits the messages of each block that meets a condition, until visit returns false.
func eachImported(ctx context.Context, db querier, visit func([]Message) bool, condition string, args ...any) error {
	heads, err := query(ctx, db, func(b *blockHead) []any { return []any{&b.key, &b.source, &b.first} },
		`SELECT key, source, first FROM blocks WHERE source NOT NULL AND `+condition, args...)
	if err != nil {
		return err
	}
	for _, head := range heads {
		messages, err := messagesInBlock(ctx, db, head)
		if err != nil || !visit(messages) {
			return err
		}
	}
	return nil
}
