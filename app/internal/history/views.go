package history

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// This file has the history as the command prints it and the window gets it. The manual
// promises this JSON, so it is kept apart from the store's types, which may change.

// A Session is a conversation.
type Session struct {
	ID       string `json:"id"`
	Runtime  string `json:"runtime"`
	NativeID string `json:"nativeId"`
	Title    string `json:"title"`
	// Account is empty for the agent's default one.
	Account string `json:"account"`
	// Machine is empty for this one.
	Machine string `json:"machine"`
	// Root is the main checkout of the folder's repository, else the folder.
	Root      string    `json:"root"`
	Dir       string    `json:"cwd"`
	StartedAt time.Time `json:"startedAt"`
	UpdatedAt time.Time `json:"updatedAt"`
	// PromptedAt is the start of the latest run, if Paddock made any.
	PromptedAt time.Time `json:"promptedAt,omitzero"`
	// Resumable is set where the agent itself can continue the session.
	Resumable bool           `json:"resumable"`
	Usage     runtimes.Usage `json:"usage"`
	// TokensUnknown is set where the tool has kept no counts. Usage is then empty.
	TokensUnknown bool `json:"tokensUnknown,omitempty"`
	// Status is that of the latest run, if Paddock made any.
	Status  runtimes.Status `json:"status,omitempty"`
	Starred bool            `json:"starred"`
	// Agent is the saved agent that it runs with.
	Agent string `json:"agent,omitempty"`
	// Scripted is set if every run came from a foreground "paddock run", "serve" or the library.
	Scripted bool `json:"scripted,omitempty"`
	Archived bool `json:"archived,omitempty"`
	// Unread is set if a run has ended since the user last looked.
	Unread bool `json:"unread,omitempty"`
}

func sessionOf(s store.Session) Session {
	return Session{
		ID: s.ID, Runtime: s.Runtime, NativeID: s.NativeID, Title: s.Title, Account: s.Account,
		Machine: s.Machine, Root: s.Root, Dir: s.Dir,
		StartedAt: s.StartedAt, UpdatedAt: s.UpdatedAt, PromptedAt: s.PromptedAt,
		Resumable: s.Resumable, Status: s.Status, Starred: s.Starred,
		Agent: s.Agent, Scripted: s.Scripted, Archived: s.Archived, Unread: s.Unread,
	}
}

// A Transcript is a session with what happened in it.
type Transcript struct {
	Session
	Links    []Link    `json:"links"`
	Runs     []Run     `json:"runs"`
	Messages []Message `json:"messages"`
}

// A Link leads to a session that this one went on from, or that went on from it.
type Link struct {
	Kind store.LinkKind `json:"kind"`
	// Parent is set if the other session is the earlier one.
	Parent    bool   `json:"parent"`
	SessionID string `json:"sessionId"`
	Runtime   string `json:"runtime"`
	NativeID  string `json:"nativeId"`
	Title     string `json:"title"`
}

func linkOf(l store.Link) Link { return Link(l) }

// A Run is one that Paddock made.
type Run struct {
	ID        string          `json:"runId"`
	SessionID string          `json:"sessionId"`
	Runtime   string          `json:"runtime"`
	Dir       string          `json:"cwd"`
	Status    runtimes.Status `json:"status"`
	StartedAt time.Time       `json:"startedAt"`
	Label     string          `json:"label,omitempty"`
	// Model, Effort and PermissionMode are as they were asked for.
	Model          string                  `json:"model,omitempty"`
	Effort         string                  `json:"effort,omitempty"`
	PermissionMode runtimes.PermissionMode `json:"permissionMode,omitempty"`
	Usage          runtimes.Usage          `json:"usage"`
}

func runOf(r store.Run) Run {
	return Run{
		ID: r.ID, SessionID: r.SessionID, Runtime: r.Runtime, Dir: r.Dir, Status: r.Status, StartedAt: r.StartedAt,
		Label: r.Label, Model: r.Model, Effort: r.Effort, PermissionMode: r.PermissionMode, Usage: r.Usage,
	}
}

// A Message is one part of a conversation.
type Message struct {
	ID        string        `json:"id"`
	RunID     string        `json:"runId,omitempty"`
	Role      runtimes.Role `json:"role"`
	Kind      store.Kind    `json:"kind"`
	Text      string        `json:"text"`
	Timestamp time.Time     `json:"timestamp"`
	// Undone is set on a message that the user took back.
	Undone bool `json:"undone,omitempty"`
	// Inherited is set on what a fork has from its parent.
	Inherited bool `json:"inherited,omitempty"`
	// Redacted is set where a secret was taken out of the text.
	Redacted   bool `json:"redacted"`
	ImageCount int  `json:"imageCount,omitempty"`
	// Subagent is set on what a subagent said, did or was told.
	Subagent string `json:"subagent,omitempty"`
	ToolName string `json:"toolName"`
	// CallID ties a result or a denial to its call.
	CallID string          `json:"callId,omitempty"`
	Input  json.RawMessage `json:"input,omitempty"`
	runtimes.Preview
	// Todos is the list as a call of a to-do tool left it.
	Todos  []runtimes.PlanItem `json:"todos,omitempty"`
	Failed bool                `json:"failed,omitempty"`
	Code   string              `json:"code,omitempty"`
	Fix    string              `json:"fix,omitempty"`
}

func messageOf(m store.Message) Message {
	return Message{
		ID: m.ID, RunID: m.RunID, Role: m.Role, Kind: m.Kind, Text: m.Text, Timestamp: m.Timestamp,
		Undone: m.Undone, Inherited: m.Inherited, Redacted: strings.Contains(m.Text, redact.Mark),
		ImageCount: m.ImageCount, Subagent: m.Subagent,
		ToolName: m.ToolName, CallID: m.CallID, Input: m.Input, Preview: m.Preview,
		Failed: m.Failed, Code: m.Code, Fix: m.Fix,
	}
}

// Hits are the messages that match a search.
type Hits struct {
	Hits []Hit `json:"hits"`
	// More is set if the limit left some out.
	More bool `json:"more"`
	// Damaged is set if a part of the store could not be read, so that hits may be missing.
	Damaged bool `json:"damaged,omitempty"`
}

// A Hit is a message that matches, or a title.
type Hit struct {
	SessionID string        `json:"sessionId"`
	MessageID string        `json:"messageId"`
	Role      runtimes.Role `json:"role"`
	Snippet   string        `json:"snippet"`
	// Marks are where the query's words start and end in the snippet, in code points.
	Marks     [][2]int  `json:"marks"`
	Timestamp time.Time `json:"timestamp"`
	// Undone is set on a message that the user took back.
	Undone bool `json:"undone,omitempty"`
	// InTitle is set where the session's title matches. Such a hit has no message and no role.
	InTitle bool `json:"inTitle,omitempty"`
	// MoreInSession is set on a session's last hit, if a limit for each session left others out.
	MoreInSession bool `json:"moreInSession,omitempty"`
	// Runtime, Title, Dir and Machine are the session's.
	Runtime string `json:"runtime"`
	Title   string `json:"title"`
	Dir     string `json:"cwd"`
	Machine string `json:"machine,omitempty"`
}

func hitOf(h store.Hit) Hit {
	return Hit{
		SessionID: h.SessionID, MessageID: h.MessageID, Role: h.Role, Snippet: h.Snippet, Marks: h.Marks,
		Timestamp: h.Timestamp, Undone: h.Undone, InTitle: h.InTitle, Runtime: h.Runtime, Title: h.Title, Dir: h.Dir,
		Machine: h.Machine, MoreInSession: h.MoreInSession,
	}
}

// viewsOf never returns nil, which would be null in JSON.
func viewsOf[Stored, View any](stored []Stored, viewOf func(Stored) View) []View {
	views := make([]View, len(stored))
	for i := range stored {
		views[i] = viewOf(stored[i])
	}
	return views
}
