package history

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// A Reader hands a transcript to a face step by step, since a long one is too much to
// hold, to send or to draw at once. It keeps the outline of the session that was read last.
type Reader struct {
	store *store.Store

	mu        sync.Mutex
	sessionID string
	outliner  *store.Outliner
	version   int
	entries   []Entry
	// tasks has the calls of [taskTools] that have been read, and their results, by id.
	tasks map[string]store.Message
}

// NewReader returns a reader that holds no outline yet.
func (h History) NewReader() *Reader { return &Reader{store: h.store} }

// A Step is a message or, for a tool, its call with what came of it.
type Step struct {
	Message Message          `json:"message"`
	Outcome *Message         `json:"outcome,omitempty"`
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

	// isTask is set for a call of one of [taskTools].
	isTask bool
}

// An Outline lists a session's steps: the first Kept of the version that the face has, then Entries.
type Outline struct {
	Version int     `json:"version"`
	Kept    int     `json:"kept"`
	Entries []Entry `json:"entries"`
}

// Outline returns what has changed since a version. For 0, it reads the session anew.
func (r *Reader) Outline(ctx context.Context, sessionID string, since int) (Outline, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if sessionID != r.sessionID || since != r.version {
		r.sessionID = sessionID
		r.outliner = r.store.NewOutliner(sessionID)
		r.entries = nil
	}
	r.tasks = map[string]store.Message{} // An import may have moved the ids.
	r.version++
	messages, err := r.outliner.Read(ctx)
	if err != nil {
		return Outline{}, err
	}
	entries := entriesOf(messages)
	kept := 0
	for kept < min(len(entries), len(r.entries)) && entries[kept] == r.entries[kept] {
		kept++
	}
	r.entries = entries
	return Outline{Version: r.version, Kept: kept, Entries: entries[kept:]}, nil
}

// entriesOf joins each tool call with its outcome.
func entriesOf(messages []store.Message) []Entry {
	type call struct{ subagent, id string }
	entries := []Entry{}
	places := map[call]int{}
	outcomes := map[int]store.Kind{} // By place.
	for _, m := range messages {
		key := call{subagent: m.Subagent, id: m.CallID}
		place, called := places[key]
		if called && (m.Kind == store.KindToolResult || m.Kind == store.KindDenial) {
			// A denial says more than the failure that follows it.
			if outcomes[place] == "" || m.Kind == store.KindDenial {
				entries[place].OutcomeID = m.ID
				outcomes[place] = m.Kind
				continue
			}
			if outcomes[place] == store.KindDenial {
				continue
			}
		}
		if m.Kind == store.KindToolCall {
			places[key] = len(entries)
		}
		entries = append(entries, Entry{
			ID: m.ID, Role: m.Role, Subagent: m.Subagent, Undone: m.Undone, Inherited: m.Inherited,
			Label: strings.Join(strings.Fields(m.Text), " "), Size: m.TextSize,
			isTask: m.Kind == store.KindToolCall && slices.Contains(taskTools, m.ToolName),
		})
	}
	return entries
}

// Step reads one of those in an outline.
func (r *Reader) Step(ctx context.Context, entry Entry) (step Step, err error) {
	if step.Message, err = r.message(ctx, entry, entry.ID); err != nil {
		return Step{}, err
	}
	if entry.OutcomeID != "" {
		outcome, err := r.message(ctx, entry, entry.OutcomeID)
		if err != nil {
			return Step{}, err
		}
		step.Outcome = &outcome
	}
	if slices.Contains(taskTools, step.Message.ToolName) {
		step.Message.Todos, err = r.tasksAfter(ctx, entry.ID)
	}
	if step.Message.ImageCount > 0 {
		step.Images, err = r.store.Images(ctx, entry.ID)
	}
	return step, err
}

// tasksAfter replays Claude Code's tasks up to a call.
func (r *Reader) tasksAfter(ctx context.Context, callID string) ([]runtimes.PlanItem, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var list todoList
	for _, entry := range r.entries {
		if !entry.isTask {
			continue
		}
		changed := false
		for _, id := range []string{entry.ID, entry.OutcomeID} {
			m, known := r.tasks[id]
			if !known && id != "" {
				var err error
				if m, err = r.store.Message(ctx, id); err != nil {
					return nil, err
				}
				r.tasks[id] = m
			}
			changed = list.take(m) || changed
		}
		if entry.ID == callID && changed {
			return list.items(), nil
		}
	}
	return nil, nil
}

func (r *Reader) message(ctx context.Context, entry Entry, id string) (Message, error) {
	stored, err := r.store.Message(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return Message{}, problem.Invalidf("the session no longer has the message %s", id)
	}
	message := withTodos([]store.Message{stored})[0]
	message.Undone = entry.Undone
	message.Inherited = entry.Inherited
	return message, err
}

// Release lets go of the outline.
func (r *Reader) Release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sessionID = ""
	r.outliner = nil
	r.entries = nil
	r.tasks = nil
}
