package pi

import (
	"context"
	"iter"
	"path/filepath"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/pilog"
	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// history finds pi's sessions: in their usual folder, and in one that the user has chosen since.
type history struct{}

func (adapter) Transcripts() transcript.Reader { return history{} }

func (history) Patterns(place transcript.Place) []transcript.Pattern {
	const logs = "*_*.jsonl"
	setup := runtimes.Setup{Environ: place.Environ}
	patterns := []transcript.Pattern{{Dir: place.ConfigDir(configDir(setup)), Glob: "sessions/*/" + logs}}
	if !filepath.IsAbs(configDir(setup)) {
		return patterns
	}
	switch dir, below := sessionsIn(setup); {
	case below != "":
	case filepath.IsAbs(dir):
		patterns = append(patterns, transcript.Pattern{Dir: dir, Glob: logs})
	default: // It is relative to each project.
		for _, project := range place.Projects {
			patterns = append(patterns, transcript.Pattern{Dir: filepath.Join(project, dir), Glob: logs})
		}
	}
	return patterns
}

func (h history) Sources(_ context.Context, place transcript.Place) ([]transcript.Source, error) {
	return reading.ListFiles(h.Patterns(place), func(source *transcript.Source) {
		source.Name, source.Resumable = pilog.IDOf(source.Path), true
	})
}

func (history) Read(ctx context.Context, source transcript.Source, cursor []byte) iter.Seq2[*transcript.Batch, error] {
	return pilog.Read(ctx, source, cursor, transcript.Session{NativeID: source.Name}, nil)
}

var _ transcript.Resumer = history{}

func (history) ResumeCommand(nativeID string, fork bool) []string {
	if fork {
		return []string{agent.Command, "--fork", nativeID}
	}
	return []string{agent.Command, "--session", nativeID}
}

// InUse does not know whether pi has the session open.
func (history) InUse(context.Context, transcript.Place, string, string) bool { return false }
