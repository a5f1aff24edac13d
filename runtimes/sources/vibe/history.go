// Package vibe reads the history of Mistral Vibe: a folder for each session, with its
// messages and a summary. Messages have no times, and tokens are a total.
package vibe

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"strings"

	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// New returns the source "vibe".
func New() transcript.Agent {
	return transcript.Agent{ID: "vibe", Name: "Mistral Vibe", MayLackTokens: true, Reader: history{}}
}

type history struct{}

func (history) Patterns(place transcript.Place) []transcript.Pattern {
	return reading.Patterns([]string{reading.Folder(place, "VIBE_HOME", ".vibe")},
		"logs/session/*/messages.jsonl", "logs/session/*/agents/*/messages.jsonl",
		"logs/session/*/meta.json", "logs/session/*/agents/*/meta.json")
}

func (h history) Sources(_ context.Context, place transcript.Place) ([]transcript.Source, error) {
	return reading.ListFiles(h.Patterns(place)[:2], func(source *transcript.Source) {
		source.Name, source.Resumable = reading.NameAbove(source.Path, 1), !isSubagents(source.Path)
		source.FindCreated = func() int64 { return summaryOf(source.Path).StartTime.Millis() }
		reading.AlsoChangesWith(source, reading.Beside(source.Path, "meta.json"))
	})
}

func (history) Read(_ context.Context, source transcript.Source, _ []byte) iter.Seq2[*transcript.Batch, error] {
	return transcript.ReadWhole(func(b *transcript.Batch) (err error) {
		s := summaryOf(source.Path)
		if s.SessionID == "" { // It is written after the messages, and the session must not change its id.
			return errors.New("its meta.json is missing or damaged")
		}
		s.describe(source, b)
		end := cmp.Or(s.EndTime.Millis(), reading.LastChange(source))
		b.Time(cmp.Or(s.StartTime.Millis(), end))
		b.Unreadable, err = reading.EachLine(source.Path, func(m message) {
			m.addTo(b)
			b.Time(end)
		})
		b.TotalRestarts = true
		b.BillApart(s.usage(source), "total", s.SessionID)
		return err
	})
}

type message struct {
	Role, MessageID, ToolCallID, ReasoningContent string
	Content                                       reading.Text
	Injected                                      bool
	ToolCalls                                     []struct {
		ID       string
		Function struct{ Name, Arguments string }
	}
}

func (m *message) addTo(b *transcript.Batch) {
	b.Step(m.MessageID)
	switch text := reading.TextOf(m.Content); m.Role {
	case "user":
		if m.Injected {
			b.Say(transcript.Notice, text)
		} else {
			b.Say(transcript.Prompt, text)
		}
	case "assistant":
		b.Say(transcript.Reasoning, m.ReasoningContent)
		b.Say(transcript.Answer, text)
		for _, call := range m.ToolCalls {
			reading.Call(b, call.ID, call.Function.Name, []byte(call.Function.Arguments))
		}
	case "tool":
		failed := strings.HasPrefix(text, "<tool_error>") || strings.HasPrefix(text, "<user_cancellation>")
		b.Result(m.ToolCallID, text, failed)
	}
}
