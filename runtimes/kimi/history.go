package kimi

import (
	"cmp"
	"context"
	"iter"
	"path/filepath"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// history finds Kimi's sessions: a folder for each, with its state and a log for each of its agents.
type history struct{}

func (adapter) Transcripts() transcript.Reader { return history{} }

func (history) Patterns(place transcript.Place) []transcript.Pattern {
	dir := place.ConfigDir(filepath.Dir(sessionsDir(runtimes.Setup{Environ: place.Environ})))
	return reading.Patterns([]string{dir}, "sessions/*/*/agents/*/wire.jsonl", "sessions/*/*/state.json")
}

func (h history) Sources(_ context.Context, place transcript.Place) ([]transcript.Source, error) {
	return reading.ListFiles(h.Patterns(place)[:1], func(source *transcript.Source) {
		session := sessionOf(source.Path)
		source.Name, source.Resumable = session.NativeID+"/"+session.Subagent, session.Subagent == ""
		source.FindCreated = func() int64 {
			return reading.Optional[storedState](statePath(source.Path)).CreatedAt.Millis()
		}
		if source.Resumable {
			reading.AlsoChangesWith(source, statePath(source.Path))
		}
	})
}

type storedState struct {
	Cwd, WorkDir, Title, ForkedFrom string
	CreatedAt                       reading.Time
}

func statePath(log string) string { return filepath.Join(reading.Above(log, 3), "state.json") }

func sessionOf(log string) transcript.Session {
	session := transcript.Session{NativeID: reading.NameAbove(log, 3)}
	if name := reading.NameAbove(log, 1); name != "main" {
		session.Subagent = name
	}
	return session
}

func (history) Read(ctx context.Context, source transcript.Source, cursor []byte) iter.Seq2[*transcript.Batch, error] {
	state := reading.Optional[storedState](statePath(source.Path))
	about := reading.About{Session: sessionOf(source.Path)}
	about.Dir, about.ForkOf = cmp.Or(state.Cwd, state.WorkDir), state.ForkedFrom
	if state.Title != "New Session" {
		about.Title = state.Title
	}
	return reading.ReadLog(ctx, source, cursor, about, &wireLog{})
}

var _ transcript.Resumer = history{}

func (history) ResumeCommand(nativeID string, _ bool) []string {
	return []string{agent.Command, "--session", nativeID}
}

// InUse does not know whether Kimi Code has the session open.
func (history) InUse(context.Context, transcript.Place, string, string) bool { return false }
