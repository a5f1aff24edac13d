// Package kiro reads the history of Kiro's CLI: a log for each session, and a file beside
// it with the folder and the title. Only prompts have times, and there are no token counts.
package kiro

import (
	"context"
	"iter"
	"strings"

	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// New returns the source "kiro".
func New() transcript.Agent {
	return transcript.Agent{ID: "kiro", Name: "Kiro CLI", MayLackTokens: true, Reader: history{}}
}

type history struct{}

func (history) Patterns(place transcript.Place) []transcript.Pattern {
	dirs := []string{reading.Folder(place, "KIRO_HOME", ".kiro")}
	return reading.Patterns(dirs, "sessions/cli/*.jsonl", "sessions/cli/*.json")
}

func (h history) Sources(_ context.Context, place transcript.Place) ([]transcript.Source, error) {
	return reading.ListFiles(h.Patterns(place)[:1], func(source *transcript.Source) {
		source.Name = reading.Stem(source.Path)
		source.FindCreated = func() int64 { return reading.Optional[summary](summaryOf(source)).CreatedAt.Millis() }
		reading.AlsoChangesWith(source, summaryOf(source))
	})
}

type summary struct {
	Cwd, Title string
	CreatedAt  reading.Time
}

func summaryOf(source *transcript.Source) string {
	return reading.Beside(source.Path, source.Name+".json")
}

func (history) Read(ctx context.Context, source transcript.Source, cursor []byte) iter.Seq2[*transcript.Batch, error] {
	s := reading.Optional[summary](summaryOf(&source))
	about := reading.About{Session: transcript.Session{NativeID: source.Name, Dir: s.Cwd}, Title: s.Title}
	return reading.ReadLog(ctx, source, cursor, about, &log{})
}

type entry struct {
	Kind string
	Data struct {
		MessageID, Summary string
		Content            []part
		Meta               struct{ Timestamp reading.Time }
	}
}

// A part's data is text, or else what its kind says.
type part struct {
	Kind string
	Data transcript.Content[struct {
		ToolUseID, Name, Status, Text string
		Input                         transcript.Raw
		Content                       []struct{ Data transcript.Raw }
	}]
}

type log struct{}

func (*log) Add(e *entry, b *transcript.Batch) {
	b.Time(e.Data.Meta.Timestamp.Millis())
	b.Step(e.Data.MessageID)
	switch e.Kind {
	case "Prompt":
		var texts []string
		for _, p := range e.Data.Content {
			texts = append(texts, p.Data.Text)
		}
		b.Say(transcript.Prompt, reading.Lines(texts...))
	case "AssistantMessage", "ToolResults":
		for _, p := range e.Data.Content {
			p.addTo(b)
		}
	case "Compaction":
		reading.Summarised(b, e.Data.Summary)
	}
}

func (p part) addTo(b *transcript.Batch) {
	if p.Kind == "text" {
		b.Say(transcript.Answer, p.Data.Text)
	}
	for _, data := range p.Data.Parts {
		switch p.Kind {
		case "thinking":
			b.Say(transcript.Reasoning, data.Text)
		case "toolUse":
			reading.Call(b, data.ToolUseID, data.Name, data.Input)
		case "toolResult":
			var outputs []string
			failed := data.Status != "success"
			for _, content := range data.Content {
				run := reading.As[struct{ ExitStatus, Stdout, Stderr string }](content.Data)
				if run.ExitStatus == "" {
					run.Stdout = transcript.ResultText(content.Data)
				}
				outputs = append(outputs, run.Stdout, run.Stderr)
				failed = failed || run.ExitStatus != "" && !strings.HasSuffix(run.ExitStatus, " 0")
			}
			b.Result(data.ToolUseID, reading.Lines(outputs...), failed)
		}
	}
}
