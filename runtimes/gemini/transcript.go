package gemini

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lines"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// An operation is a line of a chat's log. A document is one with all the messages.
type operation struct {
	storedMessage
	header
	RewindTo string  `json:"$rewindTo"`
	Set      *header `json:"$set"`
	Patch    *struct {
		Updates []storedMessage `json:"updates"`
	} `json:"$patch"`
}

type header struct {
	SessionID string          `json:"sessionId"`
	Summary   string          `json:"summary"`
	Messages  []storedMessage `json:"messages"`
}

// A chat is the record of all that its log ever held. The log itself mirrors the
// model's context, from which Gemini CLI removes turns and masks outputs.
type chat struct {
	id, summary string
	messages    []*storedMessage
	byID        map[string]*storedMessage
	// said holds the gist of each message, by which a copy under a new id is known.
	said map[gist]bool
	// copying is set between a summary and the end of the turns that were kept with it.
	copying    bool
	unreadable int
	// offset is that of the line that is being read.
	offset int64
	// looksBack is set by a line whose meaning depends on what came before the first one read.
	looksBack bool
}

type gist struct{ kind, text string }

func (c *chat) load(path string, from int64) error {
	c.byID, c.said = map[string]*storedMessage{}, map[gist]bool{}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if strings.HasSuffix(path, ".json") {
		doc, err := userfile.Bytes(file, lines.Limit)
		return cmp.Or(err, c.apply(doc))
	}
	c.offset = from
	for reader := bufio.NewReader(io.NewSectionReader(file, from, math.MaxInt64-from)); ; {
		line, err := lines.Next(reader, lines.Limit)
		bad := line.TooLong || len(line.Text) > 0 && c.apply(line.Text) != nil
		c.offset += int64(line.Size)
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
	if err != nil {
		return err
	}
	if op.ID != "" {
		c.record(op.storedMessage)
		return nil
	}
	switch {
	case op.RewindTo != "":
		c.looksBack = true
		c.rewind(op.RewindTo)
	case op.Patch != nil:
		for _, update := range op.Patch.Updates {
			if m := c.byID[update.ID]; m != nil {
				m.fillFrom(update)
			} else {
				c.looksBack = true
			}
		}
	case op.Set != nil:
		c.set(*op.Set, len(c.messages) > 0)
	default:
		c.set(op.header, false)
	}
	c.copying = false
	return nil
}

// set takes a header. Where that restates the context, it mostly repeats what is known.
func (c *chat) set(h header, restates bool) {
	c.id = cmp.Or(h.SessionID, c.id)
	c.summary = cmp.Or(h.Summary, c.summary)
	c.looksBack = c.looksBack || len(h.Messages) > 0
	for _, m := range h.Messages {
		if known := c.byID[m.ID]; known != nil {
			known.fillFrom(m)
			continue
		}
		c.copying = restates
		c.record(m)
	}
}

// record adds a message, or takes a later version of one that is still being written.
func (c *chat) record(m storedMessage) {
	said := gist{kind: m.Type, text: textOf(m.Content)}
	repeated := c.said[said]
	c.said[said] = true
	if known := c.byID[m.ID]; known != nil {
		known.replaceWith(m)
		return
	}
	if m.ID != "" {
		c.byID[m.ID] = &m
	}
	previous := &storedMessage{}
	if len(c.messages) > 0 {
		previous = c.messages[len(c.messages)-1]
	}
	if !c.copying && !previous.summary {
		m.offset = c.offset
	}
	unbilled := m.Tokens.Input == 0
	switch {
	case m.Type == "user" && isSummary(said.text):
		m.summary, c.copying = true, true
	case m.Type == "gemini" && unbilled && (previous.summary || said.text == summaryReply):
		// Gemini CLI answers its own summary.
		previous.summary, c.copying = previous.Type == "user", true
		m.Content = parts{}
	case c.copying && repeated && unbilled:
		return
	}
	c.looksBack = c.looksBack || c.copying
	c.messages = append(c.messages, &m)
}

const summaryReply = "Got it. Thanks for the additional context!"

func isSummary(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "<") && strings.Contains(text, "<state_snapshot>")
}

// rewind marks what the user took back. Gemini CLI also rewinds by itself, after Esc
// or a failed request: such a turn has no final answer, and what it did still stands.
func (c *chat) rewind(id string) {
	for _, m := range slices.Backward(c.messages) {
		if m.Type == "gemini" && len(m.Calls) == 0 {
			last := c.messages[len(c.messages)-1]
			last.rewinds = append(last.rewinds, id)
		}
		if m.Type == "gemini" || m.Type == "user" {
			return
		}
	}
}

func (c *chat) addTo(b *transcript.Batch) {
	positions := map[string]transcript.Position{}
	for _, m := range c.messages {
		if m.offset > 0 {
			b.Record(m.offset)
		}
		b.Timestamp(m.Timestamp)
		b.Step(m.ID, m.Timestamp)
		positions[m.ID] = b.Here()
		m.addTo(b)
		t := m.Tokens
		b.Bill(transcript.Usage{
			Model: m.Model, Input: max(0, t.Input+t.Tool-t.Cached), CacheRead: t.Cached,
			Output: t.Output + t.Thoughts, Reasoning: t.Thoughts,
		})
		for _, id := range m.rewinds {
			if from, ok := positions[id]; ok {
				b.TakeBack(from)
			}
		}
	}
}
