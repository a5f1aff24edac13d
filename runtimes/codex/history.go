package codex

import (
	"cmp"
	"context"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// history finds Codex's rollouts: a file for each thread and each revert of it, which
// may have been archived or compressed.
type history struct{}

func (adapter) Transcripts() transcript.Reader { return history{} }

const titleIndex = "session_index.jsonl"

func (history) Patterns(place transcript.Place) []transcript.Pattern {
	dir := place.ConfigDir(configDir(runtimes.Setup{Environ: place.Environ}))
	return append(rolloutPatterns(dir, "*.json*"), transcript.Pattern{Dir: dir, Glob: titleIndex})
}

// rolloutPatterns matches the rollouts whose names, after their prefix, match a glob.
func rolloutPatterns(dir, glob string) (patterns []transcript.Pattern) {
	for _, folder := range []string{"sessions/*/*/*", "archived_sessions", "sessions"} {
		patterns = append(patterns, transcript.Pattern{Dir: dir, Glob: folder + "/rollout-" + glob})
	}
	return patterns
}

// rolloutName returns a file's name without its extensions.
func rolloutName(path string) (_ string, isRollout bool) {
	name, extension, _ := strings.Cut(filepath.Base(path), ".json")
	return name, strings.HasPrefix(name, "rollout-") && slices.Contains([]string{"l", "l.zst", ""}, extension)
}

func (h history) Sources(_ context.Context, place transcript.Place) (sources []transcript.Source, _ error) {
	files, err := transcript.Files(h.Patterns(place)...)
	var titles map[string]string
	if n := len(files); n > 0 && filepath.Base(files[n-1].Path) == titleIndex {
		titles = readTitles(files[n-1].Path)
	}
	for _, file := range files {
		if name, isRollout := rolloutName(file.Path); isRollout {
			file.Name, file.Title = name, titles[threadOf(name)]
			file.Resumable = true
			if strings.HasSuffix(file.Path, ".zst") { // The time in its first line is out of reach.
				const layout = "rollout-2006-01-02T15-04-05"
				file.Created, _ = time.ParseInLocation(layout, name[:min(len(name), len(layout))], time.Local)
			}
			sources = append(sources, file)
		}
	}
	return sources, err
}

// threadOf returns the UUID that a rollout's name ends in. After a revert, the file's own follows it.
func threadOf(name string) string {
	name, _, _ = strings.Cut(name, "_")
	return name[max(0, len(name)-36):]
}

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
	if strings.HasSuffix(source.Path, ".json") {
		return transcript.ReadWhole(func(b *transcript.Batch) error { return readDocument(source, b) })
	}
	parser := &rolloutParser{source: source, others: rolloutsBeside(ctx, source.Path)}
	return transcript.ReadLog(ctx, source, cursor, transcript.Session{NativeID: threadOf(source.Name)}, parser)
}

func (history) ResumeCommand(nativeID string, fork bool) []string {
	if fork {
		return []string{agent.Command, "fork", nativeID}
	}
	return []string{agent.Command, "resume", nativeID}
}

// InUse relies on Codex keeping the rollout of a loaded thread open, and so can tell only
// where there is a /proc. A process that Paddock keeps does not count, since it lets go soon.
func (history) InUse(_ context.Context, _ transcript.Place, _, path string) bool {
	path, _ = filepath.EvalSymlinks(path)
	links, _ := filepath.Glob("/proc/[0-9]*/fd/*")
	for _, link := range links {
		process := filepath.Join(link, "../..")
		if target, err := os.Readlink(link); err == nil && target == path && isOthersCodex(process) {
			return true
		}
	}
	return false
}

// isOthersCodex takes a process's folder in /proc. Paddock itself opens a rollout to import it.
func isOthersCodex(process string) bool {
	command, _ := os.ReadFile(filepath.Join(process, "cmdline"))
	isOurs := slices.Contains(strings.Split(string(command), "\x00"), unloadAtOnce)
	return !isOurs && filepath.Base(process) != strconv.Itoa(os.Getpid())
}
