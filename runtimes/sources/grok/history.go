// Package grok reads the history of Grok Build: a folder for each session, with the ACP
// updates that it sent and a summary.
package grok

import (
	"cmp"
	"context"
	"iter"
	"strings"

	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// New returns the source "grok".
func New() transcript.Agent {
	return transcript.Agent{ID: "grok", Name: "Grok Build", MayLackTokens: true, Reader: history{}}
}

type history struct{}

func (history) Patterns(place transcript.Place) []transcript.Pattern {
	dirs := []string{reading.Folder(place, "GROK_HOME", ".grok")}
	return reading.Patterns(dirs, "sessions/*/*/updates.jsonl", "sessions/*/*/summary.json")
}

func (h history) Sources(_ context.Context, place transcript.Place) ([]transcript.Source, error) {
	return reading.ListFiles(h.Patterns(place)[:1], func(source *transcript.Source) {
		source.Name, source.Resumable = reading.NameAbove(source.Path, 1), true
		source.FindCreated = func() int64 {
			s := summaryOf(source.Path)
			return cmp.Or(s.ForkedAt, s.CreatedAt).Millis()
		}
		reading.AlsoChangesWith(source, reading.Beside(source.Path, "summary.json"))
	})
}

type summary struct {
	Info                                         struct{ Cwd string }
	GeneratedTitle, SessionSummary               string
	ParentSessionID, SessionKind, CurrentModelID string
	CreatedAt, ForkedAt                          reading.Time
}

func summaryOf(path string) summary {
	return reading.Optional[summary](reading.Beside(path, "summary.json"))
}

// Read begins at the start each time, since a message comes in chunks and a call in several updates.
func (history) Read(_ context.Context, source transcript.Source, _ []byte) iter.Seq2[*transcript.Batch, error] {
	return transcript.ReadWhole(func(b *transcript.Batch) (err error) {
		s := summaryOf(source.Path)
		isSubagent := strings.HasPrefix(s.SessionKind, "subagent")
		b.Session = transcript.Session{NativeID: source.Name, ForkOf: s.ParentSessionID}
		if isSubagent && s.ParentSessionID != "" {
			b.Session = transcript.Session{NativeID: s.ParentSessionID, Subagent: source.Name}
		}
		b.Dir, b.Title = s.Info.Cwd, cmp.Or(s.GeneratedTitle, s.SessionSummary)
		b.Time(cmp.Or(s.CreatedAt.Millis(), reading.LastChange(source)))

		// A turn's usage includes that of its subagents.
		c := conversation{id: source.Name, model: s.CurrentModelID, bills: !isSubagent, calls: map[string]*update{}}
		b.Unreadable, err = reading.EachLine(source.Path, c.gather)
		c.addTo(b)
		return err
	})
}
