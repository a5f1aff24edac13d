package codex

import (
	"cmp"
	"context"
	"iter"
	"path/filepath"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/transcript"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// history finds Codex's rollouts: a file for each thread, which may have been
// archived or compressed.
type history struct{}

func (adapter) Transcripts() transcript.Reader { return history{} }

const titleIndex = "session_index.jsonl"

func (history) Patterns(place transcript.Place) []transcript.Pattern {
	dir := place.ConfigDir(configDir(runtimes.Setup{Environ: place.Environ}))
	return []transcript.Pattern{
		{Dir: dir, Glob: titleIndex}, {Dir: dir, Glob: "sessions/*/*/*/rollout-*.jsonl*"}, {Dir: dir, Glob: "archived_sessions/rollout-*.jsonl*"},
	}
}

func (h history) Sources(_ context.Context, place transcript.Place) (sources []transcript.Source, _ error) {
	files, err := transcript.Files(h.Patterns(place)...)
	titles := map[string]string{}
	for _, file := range files {
		name, isRollout := strings.CutSuffix(strings.TrimSuffix(filepath.Base(file.Path), ".zst"), ".jsonl")
		if filepath.Base(file.Path) == titleIndex {
			titles = readTitles(file.Path)
		} else if isRollout {
			file.Name, file.Title, file.Resumable = name, titles[threadOf(name)], true
			if strings.HasSuffix(file.Path, ".zst") { // The time in its first line is out of reach.
				const layout = "rollout-2006-01-02T15-04-05"
				file.Created, _ = time.ParseInLocation(layout, name[:min(len(name), len(layout))], time.Local)
			}
			sources = append(sources, file)
		}
	}
	return sources, err
}

// threadOf returns the UUID that a rollout's name ends in.
func threadOf(name string) string { return name[max(0, len(name)-36):] }

func readTitles(path string) map[string]string {
	titles := map[string]string{}
	for line := range strings.Lines(agentcli.ReadText(path, 64<<20)) {
		entry, _ := transcript.Decode[struct {
			ID   string `json:"id"`
			Name string `json:"thread_name"`
		}]([]byte(line))
		titles[entry.ID] = cmp.Or(entry.Name, titles[entry.ID])
	}
	return titles
}

func (history) Read(ctx context.Context, source transcript.Source, cursor []byte) iter.Seq2[*transcript.Batch, error] {
	return transcript.ReadLog(ctx, source, cursor, transcript.Session{NativeID: threadOf(source.Name)}, &rolloutParser{})
}

func (history) ResumeCommand(nativeID string, fork bool) []string {
	if fork {
		return []string{agent.Command, "fork", nativeID}
	}
	return []string{agent.Command, "resume", nativeID}
}

// InUse relies on Codex keeping the rollout of a loaded thread open.
func (history) InUse(_ context.Context, _ transcript.Place, _, path string) bool {
	return agentcli.HeldOpen(path)
}
