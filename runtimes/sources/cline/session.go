package cline

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A manifest describes a session of the CLI.
type manifest struct {
	Cwd       string
	StartedAt reading.Time
	Metadata  struct {
		Title string
		Fork  struct{ ForkedFromSessionID string }
	}
}

func manifestPath(path string) string {
	return reading.Beside(path, reading.NameAbove(path, 1)+".json")
}

func manifestOf(path string) manifest { return reading.Optional[manifest](manifestPath(path)) }

// endsCopyOfTask reports whether all up to a message was copied from a task, which is a source of its own.
func endsCopyOfTask(m message) bool {
	return slices.ContainsFunc(m.blocks(), func(part block) bool {
		return strings.HasPrefix(part.Text, "Warning: this is a legacy conversation")
	})
}

func readSession(source transcript.Source, b *transcript.Batch) error {
	doc, err := reading.Object[struct{ Messages []message }](source.Path)
	if err != nil {
		return err
	}
	about := manifestOf(source.Path)
	b.Dir, b.Title, b.Blank = about.Cwd, about.Metadata.Title, doc.Messages != nil
	if name := strings.TrimSuffix(filepath.Base(source.Path), sessionEnding); name != b.NativeID {
		b.Subagent = name
	} else {
		b.ForkOf = about.Metadata.Fork.ForkedFromSessionID
	}
	for i, m := range doc.Messages[slices.IndexFunc(doc.Messages, endsCopyOfTask)+1:] {
		b.Time(m.TS.Millis())
		if m.ID != "" {
			b.Step(m.ID, m.TS.String())
		} else {
			b.Step(source.Name, strconv.Itoa(i))
		}
		for _, part := range m.blocks() {
			part.addTo(b, m.Role)
		}
		b.Bill(reading.CacheApart(transcript.Usage{
			Model: m.ModelInfo.ID, Input: m.Metrics.InputTokens, Output: m.Metrics.OutputTokens,
			CacheRead: m.Metrics.CacheReadTokens, CacheWrite: m.Metrics.CacheWriteTokens,
			CostUSD: reading.Cost(m.Metrics.Cost),
		}))
	}
	return nil
}

func (part *block) addTo(b *transcript.Batch, role string) {
	switch {
	case role == "assistant":
		part.AddReply(b)
	case part.Type == "tool_result":
		text, failed := part.result()
		b.Result(part.ToolUseID, text, failed)
	case strings.HasPrefix(part.Text, "[SYSTEM]"):
		b.Say(transcript.Notice, part.Text)
	default:
		b.Say(transcript.Prompt, reading.Unwrap(reading.Unwrap(part.Text, "user_input"), "user_command"))
	}
}
