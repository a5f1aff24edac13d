package copilot

import (
	"context"
	"iter"

	"go.yaml.in/yaml/v3"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// history finds Copilot's sessions: a folder for each, with a log of events and a summary.
type history struct{}

func (adapter) Transcripts() transcript.Reader { return history{} }

const summaryFile = "workspace.yaml"

func (history) Patterns(place transcript.Place) []transcript.Pattern {
	dirs := []string{place.ConfigDir(configDir(runtimes.Setup{Environ: place.Environ}))}
	return reading.Patterns(dirs, "session-state/*/events.jsonl", "session-state/*/"+summaryFile)
}

func (h history) Sources(_ context.Context, place transcript.Place) ([]transcript.Source, error) {
	return reading.ListFiles(h.Patterns(place)[:1], func(source *transcript.Source) {
		source.Name, source.Resumable = reading.NameAbove(source.Path, 1), true
		source.FindCreated = func() int64 { return reading.ParseTime(summaryOf(source.Path).Created).Millis() }
		reading.AlsoChangesWith(source, reading.Beside(source.Path, summaryFile))
	})
}

type summary struct {
	Name    string `yaml:"name"`
	Cwd     string `yaml:"cwd"`
	Created string `yaml:"created_at"`
}

// summaryOf gives an empty one for a file that is missing or damaged.
func summaryOf(path string) (s summary) {
	data, _ := reading.Bytes(reading.Beside(path, summaryFile))
	_ = yaml.Unmarshal(data, &s)
	return s
}

func (history) Read(ctx context.Context, source transcript.Source, cursor []byte) iter.Seq2[*transcript.Batch, error] {
	s := summaryOf(source.Path)
	about := reading.About{Session: transcript.Session{NativeID: source.Name, Dir: s.Cwd}, Title: s.Name}
	return reading.ReadLog(ctx, source, cursor, about, &eventLog{})
}

var _ transcript.Resumer = history{}

func (history) ResumeCommand(nativeID string, _ bool) []string {
	return []string{agent.Command, "--resume=" + nativeID}
}

// InUse does not know whether Copilot CLI has the session open.
func (history) InUse(context.Context, transcript.Place, string, string) bool { return false }
