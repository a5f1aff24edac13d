// Package omp reads the history of Oh My Pi, which has pi's format.
package omp

import (
	"context"
	"iter"
	"path/filepath"

	"github.com/paddock-app/paddock/runtimes/internal/pilog"
	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// New returns the source "omp".
func New() transcript.Agent { return transcript.Agent{ID: "omp", Name: "Oh My Pi", Reader: history{}} }

type history struct{}

func (history) Patterns(place transcript.Place) []transcript.Pattern {
	home := reading.Home.Folder(place, ".omp")
	patterns := append(logsIn(home, "agent/sessions"), logsIn(home, "profiles/*/agent/sessions")...)
	if data := reading.XDGData.Folder(place, "omp"); data != home { // In a config folder, these are pi's.
		patterns = append(patterns, logsIn(data, "sessions")...)
	}
	return patterns
}

// logsIn returns the patterns of the sessions, and of their subagents.
func logsIn(dir, sessions string) []transcript.Pattern {
	return reading.Patterns([]string{dir}, sessions+"/*/*_*.jsonl", sessions+"/*/*Z_*/*.jsonl")
}

func (h history) Sources(_ context.Context, place transcript.Place) ([]transcript.Source, error) {
	return reading.ListFiles(h.Patterns(place), func(source *transcript.Source) {
		session := sessionOf(source.Path)
		source.Name = session.NativeID + "/" + session.Subagent
	})
}

// sessionOf takes a file in a session's own folder for a subagent's.
func sessionOf(path string) transcript.Session {
	if reading.NameAbove(path, 2) == "sessions" {
		return transcript.Session{NativeID: pilog.IDOf(path)}
	}
	return transcript.Session{NativeID: pilog.IDOf(filepath.Dir(path)), Subagent: reading.Stem(path)}
}

func (history) Read(ctx context.Context, source transcript.Source, cursor []byte) iter.Seq2[*transcript.Batch, error] {
	return pilog.Read(ctx, source, cursor, sessionOf(source.Path), nil)
}
