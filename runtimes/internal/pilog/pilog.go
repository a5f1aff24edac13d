// Package pilog reads the session files of pi, which Oh My Pi and OpenClaw also write: a
// header, and then entries that each name the one before.
package pilog

import (
	"cmp"
	"context"
	"iter"
	"strings"

	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// IDOf returns the session's id in a path that ends in TIME_ID.jsonl or ID.jsonl, of any system.
func IDOf(path string) string {
	name := path[strings.LastIndexAny(path, `/\`)+1:]
	return strings.TrimSuffix(name[strings.Index(name, "_")+1:], ".jsonl")
}

// Read implements [transcript.Reader.Read]. OwnWords, if set, takes out of a prompt what the agent has added.
func Read(
	ctx context.Context, source transcript.Source, cursor []byte, session transcript.Session,
	ownWords func(string) string,
) iter.Seq2[*transcript.Batch, error] {
	return reading.ReadLog(ctx, source, cursor, reading.About{Session: session}, &log{ownWords: ownWords})
}

type entry struct {
	Type, ID, ParentID string
	Timestamp          reading.Time
	Cwd, ParentSession string
	Name, Title        string
	Summary            string
	Message            message
	// Usage is that of a summary.
	Usage usage
}

type message struct {
	Role, Provider, Model, ErrorMessage string
	Content                             transcript.Content[reading.Block]
	Usage                               usage
	ToolCallID                          string
	IsError                             bool
	Command, Output                     string
	ExitCode                            int
}

type usage struct {
	Input, Output, CacheRead, CacheWrite, Reasoning int64
	Cost                                            struct{ Total float64 }
}

type log struct {
	Turns reading.Turns
	// Last is the id of the latest entry, and Model that of the latest reply.
	Last, Model string

	ownWords func(string) string
}

func (l *log) Add(e *entry, b *transcript.Batch) {
	if e.Type == "session" {
		b.Dir, b.Title, b.Blank = e.Cwd, cmp.Or(e.Title, b.Title), true
		if b.Subagent == "" {
			b.ForkOf = IDOf(e.ParentSession)
		}
		return
	}
	if e.ID != "" {
		if e.ParentID != l.Last && e.ParentID != "" { // The user has gone back in the tree.
			l.Turns.BackTo(b, e.ParentID)
		}
		l.Last = e.ID
	}
	b.Time(e.Timestamp.Millis())
	b.Step(e.ID, e.Timestamp.String()) // An id is too short to be unique among sessions.
	switch e.Type {
	case "message":
		l.addMessage(e, b)
	case "compaction", "branch_summary":
		reading.Summarised(b, e.Summary)
		l.bill(e.Usage, b)
	case "session_info", "title", "title_change":
		b.Title = cmp.Or(e.Name, e.Title, b.Title)
	}
}

func (l *log) addMessage(e *entry, b *transcript.Batch) {
	switch m := &e.Message; m.Role {
	case "user":
		l.Turns.Start(b, e.ParentID)
		text := reading.TextOfBlocks(m.Content)
		if l.ownWords != nil {
			text = l.ownWords(text)
		}
		b.Say(transcript.Prompt, text)
	case "assistant":
		b.Say(transcript.Answer, m.Content.Text)
		for _, block := range m.Content.Parts {
			block.AddReply(b)
		}
		b.Say(transcript.Failure, m.ErrorMessage)
		l.Model = strings.TrimPrefix(m.Provider+"/"+m.Model, "/")
		l.bill(m.Usage, b)
	case "toolResult":
		b.Result(m.ToolCallID, reading.TextOfBlocks(m.Content), m.IsError)
	case "bashExecution":
		reading.Shell(b, e.ID, m.Command, m.Output, m.ExitCode != 0)
	}
}

func (l *log) bill(u usage, b *transcript.Batch) {
	b.Bill(transcript.Usage{
		Model: l.Model, Input: u.Input, Output: u.Output, Reasoning: min(u.Reasoning, u.Output),
		CacheRead: u.CacheRead, CacheWrite: u.CacheWrite, CostUSD: reading.Cost(u.Cost.Total),
	})
}
