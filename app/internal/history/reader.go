package history

import (
	"context"
	"strings"
	"sync"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// A Reader hands a transcript to a face step by step, since a long one is too much
// to send or to draw at once. It holds the transcript that was read last.
type Reader struct {
	store *store.Store

	mu        sync.Mutex
	sessionID string
	steps     map[string]Step
}

// NewReader returns a reader that holds no transcript yet.
func (h History) NewReader() *Reader { return &Reader{store: h.store} }

// A Step is a message or, for a tool, its call with what came of it.
type Step struct {
	Message store.Message    `json:"message"`
	Outcome *store.Message   `json:"outcome,omitempty"`
	Images  []runtimes.Image `json:"images,omitempty"`
}

// An Entry stands for a step in a transcript's outline.
type Entry struct {
	ID        string        `json:"id"`
	OutcomeID string        `json:"outcomeId,omitempty"`
	Role      runtimes.Role `json:"role"`
	Subagent  string        `json:"subagent,omitempty"`
	Undone    bool          `json:"undone,omitempty"`
	Inherited bool          `json:"inherited,omitempty"`
	// Label is the start of a prompt.
	Label string `json:"label,omitempty"`
	// Size is the length of its text.
	Size int `json:"size"`
}

// Outline reads a session anew, and lists its steps.
func (r *Reader) Outline(ctx context.Context, sessionID string) ([]Entry, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.read(ctx, sessionID)
}

func (r *Reader) read(ctx context.Context, sessionID string) ([]Entry, error) {
	messages, err := r.store.Messages(ctx, sessionID, store.Page{})
	if err != nil {
		return nil, err
	}
	r.sessionID, r.steps = sessionID, make(map[string]Step, len(messages))
	type call struct{ subagent, id string }
	entries, calls := []Entry{}, map[call]int{}
	for i, m := range messages {
		if at, called := calls[call{m.Subagent, m.CallID}]; called && (m.Kind == store.KindToolResult || m.Kind == store.KindDenial) {
			// A denial says more than the failure that follows it.
			if step := r.steps[entries[at].ID]; step.Outcome == nil || m.Kind == store.KindDenial {
				step.Outcome, entries[at].OutcomeID = &messages[i], m.ID
				r.steps[entries[at].ID] = step
				continue
			} else if step.Outcome.Kind == store.KindDenial {
				continue
			}
		}
		entry := Entry{ID: m.ID, Role: m.Role, Subagent: m.Subagent, Size: len(m.Text), Undone: m.Undone, Inherited: m.Inherited}
		if m.Kind == store.KindToolCall {
			calls[call{m.Subagent, m.CallID}] = len(entries)
		} else if m.Role == runtimes.RoleUser {
			entry.Label = strings.Join(strings.Fields(strings.ToValidUTF8(m.Text[:min(len(m.Text), 160)], "")), " ")
		}
		entries, r.steps[m.ID] = append(entries, entry), Step{Message: m}
	}
	return entries, nil
}

// Step returns one of those in a session's outline.
func (r *Reader) Step(ctx context.Context, sessionID, id string) (step Step, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sessionID != sessionID {
		if _, err := r.read(ctx, sessionID); err != nil {
			return step, err
		}
	}
	step, found := r.steps[id]
	if !found {
		return step, problem.Invalidf("the session %s has no message %s any more", sessionID, id)
	} else if step.Message.ImageCount > 0 {
		step.Images, err = r.store.Images(ctx, id)
	}
	return step, err
}

// Release lets go of the transcript.
func (r *Reader) Release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sessionID, r.steps = "", nil
}
