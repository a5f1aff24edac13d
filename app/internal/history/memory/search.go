package memory

import (
	"context"
	"strings"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

type searchArgs struct {
	Query string `json:"query,omitempty" jsonschema:"Words that must all occur in one message, in any letter case. Quotes make a phrase."`
	Role  string `json:"role,omitempty" jsonschema:"Only these messages: user, assistant, reasoning, tool or system."`
	File  string `json:"file,omitempty" jsonschema:"Only sessions that changed this file."`
	Page  int    `json:"page,omitempty" jsonschema:"From 1. The newest come first."`
}

// A hit is a message that matches, or else a session.
type hit struct {
	SessionID string        `json:"sessionId"`
	Agent     string        `json:"agent"`
	Title     string        `json:"title"`
	Time      string        `json:"time"`
	MessageID string        `json:"messageId,omitempty"`
	Role      runtimes.Role `json:"role,omitempty"`
	Snippet   string        `json:"snippet,omitempty"`
	Undone    bool          `json:"undone,omitempty"`
}

func (r reader) search(ctx context.Context, filter store.Filter, args searchArgs) (none page[hit], err error) {
	if filter.Limit, err = itemsFor(args.Page); err != nil {
		return none, err
	}
	if args.File != "" {
		path, err := r.pathInProject(args.File)
		if err != nil {
			return none, err
		}
		if filter.IDs, err = r.blame.Sessions(ctx, path); err != nil {
			return none, err
		}
	}
	if strings.TrimSpace(args.Query) == "" {
		sessions, err := r.store.Sessions(ctx, filter)
		return pageOf(sessions, args.Page, func(s store.Session) hit {
			title := r.excerpt(s.Title, titleLength)
			return hit{SessionID: s.ID, Agent: s.Runtime, Title: title, Time: formatTime(s.UpdatedAt)}
		}), err
	}
	role := runtimes.Role(args.Role)
	if err := suggest.Check("role", role, history.Roles); role != "" && err != nil {
		return none, problem.Invalid(err)
	}
	found, err := r.store.Search(ctx, store.Search{Text: args.Query, Role: role, Filter: filter})
	return pageOf(found.Hits, args.Page, func(h store.Hit) hit {
		return hit{
			SessionID: h.SessionID, Agent: h.Runtime, Title: r.excerpt(h.Title, titleLength),
			Time: formatTime(h.Timestamp), MessageID: h.MessageID, Role: h.Role,
			Snippet: r.excerpt(h.Snippet, promptLength), Undone: h.Undone,
		}
	}), err
}
