package blame

import (
	"context"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/edits"
	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// surroundings are the messages before a call, which are read when they are first needed.
type surroundings struct {
	ctx   context.Context
	store *store.Store
	call  *store.Edit

	isRead bool
	steps  []store.Message
	err    error
}

func (s *surroundings) before() []store.Message {
	if !s.isRead {
		s.isRead = true
		s.steps, s.err = s.store.StepsBefore(s.ctx, *s.call)
	}
	return s.steps
}

// answer returns the agent's last answer in the call's turn.
func (s *surroundings) answer() string {
	for _, m := range s.before() {
		if m.Role == runtimes.RoleAssistant {
			return m.Text
		} else if m.Role == runtimes.RoleUser {
			break
		}
	}
	return ""
}

var lineNumber = lazyregexp.New(`^\s*\d+(?:→|\t|: | ?\| ?|\. )`)

// lastRead returns the keys in what the agent last read of the file, or nil.
func (s *surroundings) lastRead() (keys map[string]bool, at time.Time) {
	results := map[string]store.Message{}
	for _, m := range s.before() {
		if m.Kind == store.KindToolResult && !m.Failed {
			results[m.CallID] = m
		}
		result := results[m.CallID]
		if m.Kind != store.KindToolCall || result.Text == "" || edits.FileRead(m.Call()) != s.call.Path {
			continue
		}
		keys = map[string]bool{}
		for line := range strings.Lines(result.Text) {
			keys[edits.Key(line)] = true
			keys[edits.Key(line[len(lineNumber().FindString(line)):])] = true
		}
		return keys, m.Timestamp
	}
	return nil, at
}
