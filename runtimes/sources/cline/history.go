// Package cline reads the history of Cline, and of Roo Code, which was forked from it. Cline's
// CLI keeps sessions. Its older versions in an editor keep tasks, as Roo Code does.
package cline

import (
	"context"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// New returns the source "cline".
func New() transcript.Agent {
	return transcript.Agent{ID: "cline", Name: "Cline", Reader: history{extension: "saoudrizwan.claude-dev"}}
}

// Roo returns the source "roo".
func Roo() transcript.Agent {
	return transcript.Agent{ID: "roo", Name: "Roo Code", Reader: history{extension: rooExtension}}
}

const (
	rooExtension = "rooveterinaryinc.roo-cline"

	sessionEnding = ".messages.json"
	taskFile      = "api_conversation_history.json"
	// screenFile has what a task showed, with the usage of each request.
	screenFile = "ui_messages.json"
)

type history struct{ extension string }

// files returns the patterns of one of each task's files.
func (h history) files(place transcript.Place, name string) []transcript.Pattern {
	patterns := reading.Patterns(reading.Editors(place), "User/globalStorage/"+h.extension+"/tasks/*/"+name)
	if h.extension == rooExtension {
		return patterns
	}
	data := []string{reading.Folder(place, "CLINE_DATA_DIR", ".cline/data")}
	return append(patterns, reading.Patterns(data, "tasks/*/"+name, "sessions/*/*"+sessionEnding)...)
}

func (h history) Patterns(place transcript.Place) []transcript.Pattern {
	return slices.Concat(h.files(place, taskFile), h.files(place, screenFile))
}

func (h history) Sources(_ context.Context, place transcript.Place) ([]transcript.Source, error) {
	return reading.ListFiles(h.files(place, taskFile), func(source *transcript.Source) {
		id := reading.NameAbove(source.Path, 1)
		if filepath.Base(source.Path) == taskFile {
			source.Name = id
			reading.AlsoChangesWith(source, reading.Beside(source.Path, screenFile))
			return
		}
		source.Name = id + "/" + strings.TrimSuffix(filepath.Base(source.Path), sessionEnding)
		source.Resumable = source.Name == id+"/"+id
		source.FindCreated = func() int64 { return manifestOf(source.Path).StartedAt.Millis() }
		reading.AlsoChangesWith(source, manifestPath(source.Path))
	})
}

func (h history) Read(_ context.Context, source transcript.Source, _ []byte) iter.Seq2[*transcript.Batch, error] {
	return transcript.ReadWhole(func(b *transcript.Batch) error {
		b.NativeID = reading.NameAbove(source.Path, 1)
		b.Time(reading.LastChange(source))
		if filepath.Base(source.Path) == taskFile {
			return h.readTask(source, b)
		}
		return readSession(source, b)
	})
}

// A message is the same in sessions and tasks.
type message struct {
	ID, Role  string
	TS        reading.Time
	Content   transcript.Content[block]
	ModelInfo struct{ ID string }
	Metrics   struct {
		InputTokens, OutputTokens, CacheReadTokens, CacheWriteTokens int64
		Cost                                                         float64
	}
	IsSummary, IsTruncationMarker bool
}

type block struct {
	reading.Block
	ToolUseID string
	IsError   bool
	Content   transcript.Content[output]
}

type output struct {
	Text, Error string
	Result      reading.Text
	Success     *bool
}

func (m *message) blocks() []block {
	if m.Content.Text != "" {
		return []block{{Block: reading.Block{Type: "text", Text: m.Content.Text}}}
	}
	return m.Content.Parts
}

// result returns a tool's output, which the CLI may keep as a string of JSON.
func (part *block) result() (text string, failed bool) {
	outputs := part.Content.Parts
	if inner := reading.As[output]([]byte(part.Content.Text)); inner.Success != nil {
		outputs = []output{inner}
	} else {
		text = part.Content.Text
	}
	failed = part.IsError
	for _, out := range outputs {
		text = reading.Lines(text, out.Text, reading.TextOf(out.Result), out.Error)
		failed = failed || out.Success != nil && !*out.Success
	}
	return text, failed
}
