package transcripttest

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A reading is what one or more reads of a source have given.
type reading struct {
	transcript.Session
	title    string
	messages []transcript.Message
	requests map[transcript.Key]transcript.Usage
	cursor   []byte
	// blank is set if a batch said that the source was understood, and holds nothing.
	blank      bool
	unreadable int
}

// readOn adds what a source has gained, as an archive would.
func (r *reading) readOn(t *testing.T, reader transcript.Reader, source transcript.Source) error {
	ended := false
	for batch, err := range reader.Read(t.Context(), source, r.cursor) {
		if err != nil {
			return err
		}
		require.False(t, ended, "a batch follows the last one")
		require.True(t, batch.Restart || r.requests != nil, "the first batch must have Restart")
		if batch.Restart {
			*r = reading{requests: map[transcript.Key]transcript.Usage{}}
		}
		r.Session = batch.Session
		r.title = cmp.Or(batch.Title, r.title)
		r.takeBack(batch.TakenBack)
		r.messages = append(r.messages, batch.Messages...)
		for _, u := range batch.Usage {
			r.requests[u.Key] = u
		}
		r.cursor = batch.Cursor
		r.blank = r.blank || batch.Blank
		r.unreadable += batch.Unreadable
		ended = !batch.More
	}
	require.True(t, ended, "a read must end with a batch that has no More")
	return nil
}

// takeBack marks what a batch undoes of the earlier ones.
func (r *reading) takeBack(spans []transcript.Span) {
	for _, span := range spans {
		for i, m := range r.messages {
			r.messages[i].Undone = m.Undone || span.Earlier && m.At >= span.From.At
		}
	}
}

func read(t *testing.T, reader transcript.Reader, source transcript.Source) *reading {
	r := &reading{}
	require.NoError(t, r.readOn(t, reader, source), source.Name)
	return r
}

// list returns a place's sources, the oldest first.
func list(t *testing.T, reader transcript.Reader, place transcript.Place) []transcript.Source {
	sources, err := reader.Sources(t.Context(), place)
	require.NoError(t, err)
	slices.SortFunc(sources, func(a, b transcript.Source) int {
		return cmp.Or(a.Began().Compare(b.Began()), cmp.Compare(a.Name, b.Name))
	})
	return sources
}

// sessionsIn gives each step to the oldest source that has it, as an import does.
func sessionsIn(t *testing.T, reader transcript.Reader, place transcript.Place) map[string]Session {
	sessions := map[string]Session{}
	owners := map[transcript.Key]string{}
	for _, source := range list(t, reader, place) {
		r := read(t, reader, source)
		owns := func(key transcript.Key) bool {
			owners[key] = cmp.Or(owners[key], source.Name)
			return key == 0 || owners[key] == source.Name
		}
		id := cmp.Or(r.NativeID, source.Name)
		session := sessions[id]
		session.add(r, owns)
		if session.Dir == homeOf(place) {
			session.Dir = "~"
		}
		if len(r.messages) > 0 {
			sessions[id] = session
		}
	}
	return sessions
}

func (s *Session) add(r *reading, owns func(transcript.Key) bool) {
	s.Details = cmp.Or(s.Details, &Details{})
	if r.Subagent == "" {
		s.Details.Title = cmp.Or(r.title, s.Details.Title)
		s.Dir = r.Dir
		s.ForkOf = r.ForkOf
	} else {
		s.Subagents++
	}
	for _, m := range r.messages {
		if !owns(m.Key) || m.Subagent != "" {
			continue
		}
		s.Details.add(m)
		switch m.Kind {
		case transcript.Prompt:
			s.Prompts = append(s.Prompts, m.Text)
		case transcript.Answer:
			s.Answers = append(s.Answers, m.Text)
		case transcript.ToolCall:
			s.Tools = append(s.Tools, m.Tool)
		}
	}
	for key, u := range r.requests {
		if owns(key) && u.CountedSince == 0 {
			s.Tokens.Input += u.Input
			s.Tokens.CacheRead += u.CacheRead
			s.Tokens.CacheWrite += u.CacheWrite
			s.Tokens.Output += u.Output
		}
	}
}

func (d *Details) add(m transcript.Message) {
	switch {
	case m.Kind == transcript.Prompt && m.Undone:
		d.Undone = append(d.Undone, m.Text)
	case m.Preview.Command != "":
		d.Commands = append(d.Commands, m.Preview.Command)
	case m.Failed:
		d.Failed++
	}
	for line := range strings.SplitSeq(m.Preview.Diff, "\n") {
		if added, ok := strings.CutPrefix(line, "+"); ok && !strings.HasPrefix(line, "+++ ") {
			d.Edits = append(d.Edits, m.Preview.Summary+": "+added)
		}
	}
}
