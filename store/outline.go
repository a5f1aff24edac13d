package store

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
)

const (
	// outlineText is how much of a prompt an outline has.
	outlineText = 160
	// unsettled is how many of the last messages of a session's runs may still grow or be replaced.
	unsettled = 64
)

// An Outliner follows one session's messages without their content. After its first
// read, it reads only what may have changed. It is not safe for concurrent use.
type Outliner struct {
	store     *Store
	sessionID string
	// blocks has what the last read unpacked, and stale what the one before did.
	blocks, stale map[blockHead][]Message
	// recorded has the messages of runs, by session, since a fork shows its parent's too.
	recorded map[string][]Message
}

// NewOutliner returns one that has read nothing yet.
func (s *Store) NewOutliner(sessionID string) *Outliner {
	return &Outliner{store: s, sessionID: sessionID, recorded: map[string][]Message{}}
}

// Read is [Store.Conversation], except that a message has no input, preview or text, other
// than the start of a prompt. [Store.Message] has the rest.
func (o *Outliner) Read(ctx context.Context) (messages []Message, err error) {
	o.stale = o.blocks
	o.blocks = map[blockHead][]Message{}
	err = o.store.read(ctx, "read the session's messages", func(db querier) (err error) {
		r := &conversationReader{ctx: ctx, db: db, sessionID: o.sessionID, until: math.MaxInt64, outliner: o}
		messages, err = r.read(maxForks)
		return err
	})
	o.stale = nil
	return messages, err
}

func (o *Outliner) block(r *conversationReader, head blockHead) ([]Message, error) {
	messages, cached := o.stale[head]
	if !cached {
		var err error
		if messages, err = messagesInBlock(r.ctx, r.db, head); err != nil {
			return nil, err
		}
		for i := range messages {
			messages[i].dropContent()
		}
	}
	o.blocks[head] = messages
	return slices.Clone(messages), nil
}

func (o *Outliner) runs(r *conversationReader) ([]Message, error) {
	messages := o.recorded[r.sessionID]
	messages = messages[:max(0, len(messages)-unsettled)]
	lastSettled := "0"
	if len(messages) > 0 {
		lastSettled = messages[len(messages)-1].ID
	}
	err := eachRecorded(r.ctx, r.db, func(m Message) {
		m.dropContent()
		messages = append(messages, m)
	}, `session = (SELECT key FROM sessions WHERE id = ?) AND key > ? AND at <= ? AND `+inHistory,
		r.sessionID, lastSettled, r.until)
	o.recorded[r.sessionID] = messages
	return slices.Clone(messages), err
}

// dropContent copies the strings that stay, which may be parts of a whole block.
func (m *Message) dropContent() {
	start := m.Text[:min(len(m.Text), outlineText)]
	m.TextSize = len(m.Text)
	m.Text = ""
	if m.Role == runtimes.RoleUser {
		m.Text = strings.Clone(strings.ToValidUTF8(start, ""))
	}
	m.Subagent = strings.Clone(m.Subagent)
	m.Detail = Detail{ToolName: strings.Clone(m.ToolName), CallID: strings.Clone(m.CallID)}
	m.replay = replayDetail{}
}
