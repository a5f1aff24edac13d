package qwen

import (
	"context"
	"iter"
	"path/filepath"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// history finds Qwen Code's transcripts: a log for each session, and one for each subagent.
type history struct{}

func (adapter) Transcripts() transcript.Reader { return history{} }

func (history) Patterns(place transcript.Place) []transcript.Pattern {
	dir := place.ConfigDir(filepath.Dir(projectsDir(runtimes.Setup{Environ: place.Environ})))
	return reading.Patterns([]string{dir}, "projects/*/chats/*.jsonl", "projects/*/subagents/*/agent-*.jsonl")
}

func (h history) Sources(_ context.Context, place transcript.Place) ([]transcript.Source, error) {
	return reading.ListFiles(h.Patterns(place), func(source *transcript.Source) {
		session := sessionOf(source.Path)
		if filepath.Ext(session.NativeID) != "" { // Such as ID.ledger.jsonl, which is no transcript.
			return
		}
		source.Name, source.Resumable = session.NativeID+"/"+session.Subagent, session.Subagent == ""
		source.FindCreated = func() int64 { return startOf(source.Path) }
	})
}

func sessionOf(path string) transcript.Session {
	if reading.NameAbove(path, 1) == "chats" {
		return transcript.Session{NativeID: reading.Stem(path)}
	}
	return transcript.Session{NativeID: reading.NameAbove(path, 1), Subagent: reading.Stem(path)}
}

// startOf returns the time of the first record that is no copy.
func startOf(path string) int64 {
	type dated struct {
		Timestamp  reading.Time
		ForkedFrom struct{ SessionID string }
	}
	return reading.FirstLine(path, func(r dated) bool { return r.ForkedFrom.SessionID == "" }).Timestamp.Millis()
}

func (history) Read(ctx context.Context, source transcript.Source, cursor []byte) iter.Seq2[*transcript.Batch, error] {
	return reading.ReadLog(ctx, source, cursor, reading.About{Session: sessionOf(source.Path)}, &recordLog{})
}

var _ transcript.Resumer = history{}

func (history) ResumeCommand(nativeID string, fork bool) []string {
	if fork {
		return []string{agent.Command, "--resume", nativeID, "--fork-session"}
	}
	return []string{agent.Command, "--resume", nativeID}
}

// InUse does not know whether Qwen Code has the session open.
func (history) InUse(context.Context, transcript.Place, string, string) bool { return false }
