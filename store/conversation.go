package store

import (
	"context"
	"math"
	"slices"

	"github.com/paddock-app/paddock/store/internal/pack"
)

// maxForks bounds a chain of forks, which a damaged store could close to a ring.
const maxForks = 64

// Conversation is [Store.Messages] for a whole session.
func (s *Store) Conversation(ctx context.Context, sessionID string) ([]Message, error) {
	return s.Messages(ctx, sessionID, Page{})
}

// Messages returns a session's messages in order: what it inherits if it is a fork,
// those of its runs, and what the agent's own transcript has besides. A subagent's come
// together, where it began. With a limit, only the end of the session is unpacked.
func (s *Store) Messages(ctx context.Context, sessionID string, page Page) (messages []Message, err error) {
	err = s.read(ctx, "read the session's messages", func(db querier) (err error) {
		r := &conversationReader{ctx: ctx, db: db, sessionID: sessionID, page: page, until: math.MaxInt64}
		messages, err = r.read(maxForks)
		return err
	})
	return page.cut(messages), err
}

// CountImported returns about how many messages of a session come from the agent's own
// transcript, without unpacking any. It leaves out the subagents that it can tell apart.
func (s *Store) CountImported(ctx context.Context, sessionID string) (count int, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT coalesce(sum(count), 0) FROM blocks
		WHERE session = (SELECT key FROM sessions WHERE id = ?) AND source NOT NULL AND NOT kinds & ?`,
		sessionID, pack.OnlySubagents).Scan(&count)
	return count, during("count the session's messages", err)
}

// counts reports whether a message takes up one of the page's places.
func (p Page) counts(m Message) bool { return !p.AllRuns || m.RunID == "" }

func (p Page) cut(messages []Message) []Message {
	kept := []Message{}
	count := 0
	for _, m := range slices.Backward(messages) {
		if m.Timestamp.Before(p.Since) || p.AllRuns && m.Subagent != "" {
			continue
		}
		if p.counts(m) {
			count++
		}
		if p.Limit <= 0 || count <= p.Limit || !p.counts(m) {
			kept = append(kept, m)
		}
	}
	slices.Reverse(kept)
	return kept
}

// A conversationReader reads at least the messages that a page needs.
type conversationReader struct {
	ctx       context.Context
	db        querier
	sessionID string
	page      Page
	// until is the time at which the session was forked, if it is read as a parent.
	until  int64
	undone undoneTimes
	// outliner is set if the messages are to have no content.
	outliner *Outliner
}

// A blockHead is what is known of a block before it is unpacked.
type blockHead struct {
	key, source int64
	first       int
	inherited   bool
	// size and newest tell a block from an earlier one that had its key.
	size, newest int64
	// sourceBegan and ofSubagent are those of its whole source.
	sourceBegan int64
	ofSubagent  bool
}

func (r *conversationReader) read(forks int) (messages []Message, err error) {
	if r.undone, err = undoneTimesWhere(r.ctx, r.db, `s.id = ?`, r.sessionID); err != nil {
		return nil, err
	}
	heads, err := query(r.ctx, r.db, func(b *blockHead) []any {
		return []any{&b.key, &b.source, &b.first, &b.inherited, &b.size, &b.newest, &b.sourceBegan, &b.ofSubagent}
	}, `SELECT key, source, first, origin NOT NULL, size, newest,
		min(oldest) OVER whole AS began, min(kinds & ?) OVER whole != 0
		FROM blocks WHERE session = (SELECT key FROM sessions WHERE id = ?) AND source NOT NULL AND oldest <= ?
		WINDOW whole AS (PARTITION BY source) ORDER BY began, source, first`,
		pack.OnlySubagents, r.sessionID, r.until)
	if err != nil {
		return nil, err
	}
	if messages, err = r.own(heads); err != nil {
		return nil, err
	}
	if forks == 0 || r.page.Limit > 0 && !r.page.AllRuns && len(messages) >= r.page.Limit {
		return messages, nil
	}
	if slices.ContainsFunc(heads, func(b blockHead) bool { return b.inherited }) {
		if wanted, err := r.prefersParent(); err != nil || !wanted {
			return messages, err
		}
	}
	inherited, err := r.fromParent(forks - 1)
	if len(inherited) == 0 {
		return messages, err
	}
	own := slices.DeleteFunc(messages, func(m Message) bool { return m.Inherited })
	return append(inherited, own...), err
}

// prefersParent is for a fork whose own transcript repeats its parent's. A replay of one that
// Paddock made takes the parent's messages all the same, since the copies lack their runs,
// requests and plans.
func (r *conversationReader) prefersParent() (bool, error) {
	if !r.page.AllRuns {
		return false, nil
	}
	return scan(r.ctx, r.db, []any{new(int)},
		`SELECT 1 FROM sessions WHERE id = ? AND id != runtime || ':' || native_id`, r.sessionID)
}

// fromParent returns what a fork inherits, as its parent has it.
func (r *conversationReader) fromParent(forks int) ([]Message, error) {
	parent := &conversationReader{ctx: r.ctx, db: r.db, page: r.page, outliner: r.outliner}
	err := each(r.ctx, r.db, []any{&parent.sessionID, &parent.until}, func() bool { return false },
		`SELECT parent, min(coalesce(until, started_at), ?)
		FROM links JOIN sessions ON id = child WHERE child = ? AND kind = ?`,
		r.until, r.sessionID, Fork)
	if err != nil || parent.sessionID == "" {
		return nil, err
	}
	messages, err := parent.read(forks)
	for i, m := range messages {
		// A fork from an earlier turn has taken back the later ones.
		at := m.Timestamp.UnixMilli()
		cutOff := slices.ContainsFunc(r.undone[r.sessionID], func(t undoneTime) bool { return t.has(at) })
		messages[i].Undone = m.Undone || cutOff
		messages[i].Inherited = true
	}
	return messages, err
}

func (r *conversationReader) own(heads []blockHead) ([]Message, error) {
	main, subagents, err := r.imported(heads)
	if err != nil {
		return nil, err
	}
	recorded, err := r.recorded()
	for i, m := range recorded {
		recorded[i].Undone = r.undone.has(r.sessionID, 0, m.Timestamp)
	}
	// An agent may date a fork's copies by the time of the fork, which is within its first run.
	copies := 0
	for copies < len(main) && main[copies].Inherited {
		copies++
	}
	own := interleave(interleave(main[copies:], byRun(recorded)), subagents)
	if copies == 0 {
		return own, err
	}
	return append(main[:copies:copies], own...), err
}

// recorded reads the messages of the session's runs.
func (r *conversationReader) recorded() ([]Message, error) {
	if r.outliner != nil {
		return r.outliner.runs(r)
	}
	limit := r.page.Limit
	if limit <= 0 || r.page.AllRuns {
		limit = -1
	}
	return recordedMessages(r.ctx, r.db, `key IN (SELECT key FROM messages
		WHERE session = (SELECT key FROM sessions WHERE id = ?) AND at <= ? AND (? OR `+inHistory+`)
		ORDER BY key DESC LIMIT ?)`,
		r.sessionID, r.until, r.page.AllRuns, limit)
}
