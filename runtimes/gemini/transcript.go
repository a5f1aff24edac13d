package gemini

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lines"
	"github.com/paddock-app/paddock/internal/transcript"
	"github.com/paddock-app/paddock/internal/userfile"
)

// An operation is a line of a chat's log. A document is one with all the messages.
type operation struct {
	storedMessage
	header
	RewindTo string  `json:"$rewindTo"`
	Set      *header `json:"$set"`
	Patch    *struct {
		Updates []storedMessage `json:"updates"`
		Remove  []string        `json:"removeIds"`
		Order   []string        `json:"orderIds"`
	} `json:"$patch"`
}

type header struct {
	SessionID string          `json:"sessionId"`
	Summary   string          `json:"summary"`
	Messages  []storedMessage `json:"messages"`
}

// A chat is what the operations add up to.
type chat struct {
	id, summary string
	messages    []*storedMessage
	// all keeps the messages that were taken back too, since they were billed.
	all        []*storedMessage
	byID       map[string]*storedMessage
	unreadable int
}

func (c *chat) load(path string) error {
	c.byID = map[string]*storedMessage{}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if strings.HasSuffix(path, ".json") {
		doc, err := userfile.Bytes(file, lines.Limit)
		return cmp.Or(err, c.apply(doc))
	}
	for reader := bufio.NewReader(file); ; {
		line, err := lines.Next(reader, lines.Limit)
		bad := line.TooLong || len(line.Text) > 0 && c.apply(line.Text) != nil
		switch {
		case errors.Is(err, io.EOF):
			return nil // A bad last line is still being written.
		case err != nil:
			return err
		case bad:
			c.unreadable++
		}
	}
}

func (c *chat) apply(line []byte) error {
	op, err := transcript.Decode[operation](line)
	switch {
	case err != nil:
	case op.RewindTo != "":
		if i := slices.Index(c.messages, c.byID[op.RewindTo]); i >= 0 {
			c.messages = c.messages[:i]
		}
	case op.Patch != nil:
		for _, update := range op.Patch.Updates {
			if m := c.byID[update.ID]; m != nil {
				m.patch(update)
			}
		}
		c.messages = slices.DeleteFunc(c.messages, func(m *storedMessage) bool { return slices.Contains(op.Patch.Remove, m.ID) })
		c.reorder(op.Patch.Order)
	case op.ID != "":
		c.upsert(op.storedMessage)
	default:
		h := cmp.Or(op.Set, &op.header)
		c.id, c.summary = cmp.Or(h.SessionID, c.id), cmp.Or(h.Summary, c.summary)
		if h.Messages != nil {
			c.messages = nil
		}
		for _, m := range h.Messages {
			c.upsert(m)
		}
	}
	return err
}

func (c *chat) upsert(m storedMessage) {
	known := c.byID[m.ID]
	if known == nil || m.ID == "" {
		c.byID[m.ID], c.all, c.messages = &m, append(c.all, &m), append(c.messages, &m)
		return
	}
	m.Tokens = cmp.Or(m.Tokens, known.Tokens)
	if *known = m; !slices.Contains(c.messages, known) {
		c.messages = append(c.messages, known)
	}
}

// reorder puts the listed messages in that order, after any that are not listed.
func (c *chat) reorder(ids []string) {
	rank := map[string]int{}
	for i, id := range ids {
		rank[id] = i + 1
	}
	slices.SortStableFunc(c.messages, func(a, b *storedMessage) int { return rank[a.ID] - rank[b.ID] })
}

func (c *chat) addTo(b *transcript.Batch) {
	for _, m := range c.messages {
		m.step(b)
		m.addTo(b)
	}
	for _, m := range c.all {
		m.step(b)
		t := m.Tokens
		b.Bill(transcript.Usage{Model: m.Model, Input: max(0, t.Input+t.Tool-t.Cached), CacheRead: t.Cached, Output: t.Output + t.Thoughts, Reasoning: t.Thoughts})
	}
}
