// Package transcript is the contract between the adapters, which read their
// agents' own history, and whatever shows or keeps it. Sources are only ever read.
package transcript

import (
	"context"
	"iter"
	"strings"
	"time"
)

// A Reader knows one agent's transcripts.
type Reader interface {
	// Patterns says which files hold transcripts, for whoever watches them.
	Patterns(place Place) []Pattern
	// Sources lists the transcripts. With an error, it lists those that it could.
	Sources(ctx context.Context, place Place) ([]Source, error)
	// Read yields what a source has gained since the cursor, which is nil at first.
	// Unless it fails, it yields a batch even if there is nothing new.
	Read(ctx context.Context, source Source, cursor []byte) iter.Seq2[*Batch, error]
}

// A Resumer is a Reader whose agent can continue a session in a terminal.
type Resumer interface {
	// ResumeCommand returns the program's usual name and its arguments.
	ResumeCommand(nativeID string, fork bool) []string
	// InUse reports whether a process is known to have the session open.
	InUse(ctx context.Context, place Place, nativeID, path string) bool
}

// Of returns a runtime's reader, or nil if it has none.
func Of(runtime any) Reader {
	if keeper, ok := runtime.(interface{ Transcripts() Reader }); ok {
		return keeper.Transcripts()
	}
	return nil
}

// A Place is where to look: a user's home, or the folders of projects.
type Place struct {
	Environ  []string
	Projects []string
	// Agent and Account are set for the folder of a named account. No other agent is looked for there.
	Agent, Account string
}

// HomeAt returns the place of a home folder that is not the user's own.
func HomeAt(dir string) Place { return Place{Environ: []string{"HOME=" + dir, "USERPROFILE=" + dir}} }

// A Source is the transcript of one session, or of one of its subagents.
type Source struct {
	// Name stays the same when the transcript is moved, copied or compressed. It
	// contains at least the first 8 characters of its session's native id.
	Name string
	Path string
	// Part finds the transcript in a file that holds several.
	Part string
	// Stamp changes when the transcript does.
	Stamp Stamp
	// Created is set where listing the source tells that.
	Created time.Time
	// FindCreated is set where it takes a read, which is made only for a source that has changed.
	// It returns Unix milliseconds, or 0.
	FindCreated func() int64
	// Title is set where the agent keeps that apart from the transcript.
	Title string
	// Resumable is set where the agent would continue the session from this source.
	Resumable bool
	// Account is its place's. [List] sets it.
	Account string
	// HasLocalName is set where another home may have a different session of the same name, such as a counter.
	HasLocalName bool
	// HomeSuffix ends the name of such a source in an added home, and its session's id. [List] sets it.
	HomeSuffix string
}

// PlainName returns the name that the source has in its own home.
func (s Source) PlainName() string { return strings.TrimSuffix(s.Name, s.HomeSuffix) }

// A Stamp tells versions of a source apart.
type Stamp struct{ Size, Modified int64 }

// A Batch is a stretch of one source. Times are Unix milliseconds.
type Batch struct {
	Session
	Title string
	// Restart is set where this batch begins at the start of the source.
	Restart bool
	// Since is set where it repeats the source from that time on. All that is before is older.
	Since    int64
	Messages []Message
	// Usage replaces any earlier one with the same key.
	Usage []Usage
	// TotalRestarts is set, in a whole read, where the only Usage is a total that a resume sets back to zero.
	TotalRestarts bool
	// TakenBack lists what the user has undone, here or in an earlier batch.
	TakenBack []Span
	// UndoErases is set, in a whole read, where the agent deletes the turns that the user takes back.
	UndoErases bool
	// Blank is set where the source was understood, and holds nothing to keep.
	Blank bool
	// Unreadable counts the lines that were skipped.
	Unreadable int
	// Cursor continues after this batch. It holds none of the conversation.
	Cursor []byte
	// More is set on every batch of a read but the last.
	More bool

	key Key
	at  int64
	// lastAt is the time of the latest message, in this batch or an earlier one.
	lastAt  int64
	size    int
	records []record
}

// Session is what a source says of the session that it belongs to.
type Session struct {
	NativeID string
	Dir      string
	// ForkOf is the native id of the session that this one was copied from.
	ForkOf string
	// Subagent names the subagent whose transcript this is.
	Subagent string
}

// A Key stands for one step of a conversation, and is the same in every copy of
// it. A fork or a subagent inherits the steps whose keys an older source has.
type Key int64

// A Position is a step of a conversation, with its time.
type Position struct {
	Key Key
	At  int64
}

// A Span is the steps from one to another, both included.
type Span struct {
	From, To Position
	// Earlier is set where it may begin before the batch that tells of it.
	Earlier bool
}

// A Message is one part of a conversation.
type Message struct {
	Key Key
	// ID is set by whoever keeps the message.
	ID   string
	At   int64
	Kind Kind
	Text string
	// Subagent is set on what a subagent said, did or was told.
	Subagent string

	Tool, CallID string
	Input        []byte // JSON: a call's arguments, or what [Batch.Attach] gave a prompt.
	Preview      Preview
	Failed       bool
	// Undone is set by [Batch.TakeBack].
	Undone bool
	// Outdated is set by whoever keeps the message, if an earlier release read it. It has no key.
	Outdated bool
}

// Preview is runtimes.Preview.
type Preview struct{ Summary, Command, Diff string }

// A Kind says what a message is. Its values are stored.
type Kind byte

// The kinds.
const (
	Prompt Kind = iota
	Answer
	Reasoning
	ToolCall
	ToolResult
	Notice
	Failure
)

// Role returns the kind's runtimes.Role.
func (k Kind) Role() string {
	switch k {
	case Prompt:
		return "user"
	case Answer:
		return "assistant"
	case Reasoning:
		return "reasoning"
	case ToolCall, ToolResult:
		return "tool"
	default:
		return "system"
	}
}

// Usage is what one model request took.
type Usage struct {
	Key   Key
	At    int64
	Model string
	// Tier is the provider's name for a rate other than the standard one, such as "fast".
	Tier string
	// As in runtimes.Usage, Input is without the cache and Output with Reasoning.
	Input, Output, CacheRead, CacheWrite, CacheWrite1h, Reasoning int64
	// CostUSD is what the agent reports, if it does.
	CostUSD *float64
	// CountedSince is set where this is no request, but the agent's running total for
	// a model, with its subagents and side calls. A resume or a fork may carry it on.
	CountedSince int64
}

// Tokens returns input, cache and output tokens together.
func (u *Usage) Tokens() int64 { return u.Input + u.CacheRead + u.CacheWrite + u.Output }
