package memory

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

const (
	// pageBytes is about how much JSON a page of messages has.
	pageBytes = 12_000
	// These are the characters that are shown of a message, unless it was asked for by its id.
	wordsLength = 1500
	stepLength  = 300
	// pieceLength is how many are shown at a time of one that was.
	pieceLength = 4000
)

type showArgs struct {
	SessionID string `json:"sessionId"`
	MessageID string `json:"messageId,omitempty" jsonschema:"Start at this message, and show it whole. The default is the session's start."`
	Offset    int    `json:"offset,omitempty" jsonschema:"With messageId, skip this many characters of that message."`
}

type transcriptPage struct {
	SessionID string `json:"sessionId"`
	Agent     string `json:"agent"`
	Title     string `json:"title"`
	// TurnStart is the prompt before the page, if that starts inside a turn.
	TurnStart string    `json:"turnStartsAt,omitempty"`
	Messages  []message `json:"messages"`
	// Next has the arguments for the next page.
	Next *showArgs `json:"next,omitempty"`
}

type message struct {
	ID   string        `json:"messageId"`
	Role runtimes.Role `json:"role"`
	// Time is set on prompts.
	Time     string `json:"time,omitempty"`
	Tool     string `json:"tool,omitempty"`
	Text     string `json:"text"`
	Cut      bool   `json:"cut,omitempty"`
	Failed   bool   `json:"failed,omitempty"`
	Undone   bool   `json:"undone,omitempty"`
	Subagent bool   `json:"subagent,omitempty"`
}

// show takes only a whole id, and answers alike for a session that is out of reach and for none.
func (r reader) show(ctx context.Context, filter store.Filter, args showArgs) (none transcriptPage, _ error) {
	filter.IDs = []string{args.SessionID}
	sessions, err := r.store.Sessions(ctx, filter)
	if err != nil {
		return none, err
	}
	if len(sessions) == 0 {
		return none, problem.Invalidf("this project has no earlier session with that id: take one from history_search")
	}
	session := sessions[0]
	messages, err := r.ownMessages(ctx, filter, session.ID)
	if err != nil {
		return none, err
	}
	p := transcriptPage{SessionID: session.ID, Agent: session.Runtime, Title: r.excerpt(session.Title, titleLength)}
	start := 0
	if args.MessageID != "" {
		start = slices.IndexFunc(messages, func(m store.Message) bool { return m.ID == args.MessageID })
		if start < 0 {
			return none, problem.Invalidf("the session has no message with that id")
		}
		p.TurnStart = promptBefore(messages, start)
	}
	r.fill(&p, messages[start:], args)
	return p, nil
}

// ownMessages leaves out what a fork has inherited, unless all that it comes from may be read too.
func (r reader) ownMessages(ctx context.Context, filter store.Filter, sessionID string) ([]store.Message, error) {
	messages, err := r.store.Conversation(ctx, sessionID)
	if err != nil {
		return nil, err
	}
	filter.IDs = nil
	for id := sessionID; ; {
		links, err := r.store.Links(ctx, id)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(links, func(link store.Link) bool { return link.Parent && link.Kind == store.Fork })
		if i < 0 || slices.Contains(filter.IDs, links[i].SessionID) {
			break
		}
		id = links[i].SessionID
		filter.IDs = append(filter.IDs, id)
	}
	if len(filter.IDs) == 0 {
		return messages, nil
	}
	readable, err := r.store.Count(ctx, filter)
	if readable < len(filter.IDs) {
		messages = slices.DeleteFunc(messages, func(m store.Message) bool { return m.Inherited })
	}
	return messages, err
}

func promptBefore(messages []store.Message, place int) string {
	for i := place; i >= 0; i-- {
		if m := messages[i]; m.Role == runtimes.RoleUser && m.Subagent == "" {
			if i == place {
				return ""
			}
			return m.ID
		}
	}
	return ""
}

func (r reader) fill(p *transcriptPage, messages []store.Message, args showArgs) {
	p.Messages = []message{}
	size := 0
	for i, m := range messages {
		text := []rune(r.store.Known().Redactor().String(textOf(m)))
		isAskedFor := i == 0 && args.MessageID != ""
		from, length := 0, stepLength
		if isAskedFor {
			from, length = min(max(args.Offset, 0), len(text)), pieceLength
		} else if m.Role == runtimes.RoleUser || m.Role == runtimes.RoleAssistant {
			length = wordsLength
		}
		to := min(from+length, len(text))
		shown := messageOf(m, string(text[from:to]))
		shown.Cut = to < len(text)
		doc, _ := json.Marshal(shown)
		size += len(doc)
		if size > pageBytes && i > 0 {
			p.Next = &showArgs{SessionID: p.SessionID, MessageID: m.ID}
			return
		}
		p.Messages = append(p.Messages, shown)
		if isAskedFor && shown.Cut {
			p.Next = &showArgs{SessionID: p.SessionID, MessageID: m.ID, Offset: to}
			return
		}
	}
}

// textOf shows an edit as its diff.
func textOf(m store.Message) string { return cmp.Or(m.Diff, m.Text, m.Summary) }

func messageOf(m store.Message, text string) message {
	shown := message{
		ID: m.ID, Role: m.Role, Text: text,
		Failed: m.Failed || m.Kind == store.KindDenial, Undone: m.Undone, Subagent: m.Subagent != "",
	}
	if m.Kind == store.KindToolCall {
		shown.Tool = m.ToolName
	}
	if m.Role == runtimes.RoleUser {
		shown.Time = formatTime(m.Timestamp)
	}
	return shown
}
