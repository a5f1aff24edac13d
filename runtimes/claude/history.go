package claude

import (
	"context"
	"iter"
	"path/filepath"
	"strings"

	processes "github.com/shirou/gopsutil/v3/process"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// history finds Claude Code's transcripts: a file for each session, named by its
// id, and one for each subagent.
type history struct{}

func (adapter) Transcripts() transcript.Reader { return history{} }

func (history) Patterns(place transcript.Place) []transcript.Pattern {
	dir := filepath.Join(place.ConfigDir(configDir(runtimes.Setup{Environ: place.Environ})), "projects")
	return []transcript.Pattern{
		{Dir: dir, Glob: "*/*.jsonl"},
		{Dir: dir, Glob: "*/*/subagents/agent-*.jsonl"},
		{Dir: dir, Glob: "*/*/subagents/workflows/*/agent-*.jsonl"},
	}
}

func (h history) Sources(_ context.Context, place transcript.Place) ([]transcript.Source, error) {
	sources, err := transcript.Files(h.Patterns(place)...)
	for i, source := range sources {
		session := sessionOf(source.Path)
		sources[i].Name = session.NativeID + "/" + session.Subagent
		sources[i].Resumable = session.Subagent == ""
	}
	return sources, err
}

// sessionOf gives no id for a subagent of an old version, whose file lies among
// the sessions. Its lines have it.
func sessionOf(path string) transcript.Session {
	name := strings.TrimSuffix(filepath.Base(path), ".jsonl")
	if !strings.HasPrefix(name, "agent-") {
		return transcript.Session{NativeID: name}
	}
	session := transcript.Session{Subagent: name}
	if i := strings.LastIndex(filepath.ToSlash(path), "/subagents/"); i >= 0 {
		session.NativeID = filepath.Base(path[:i])
	}
	return session
}

// folderOf returns the folder in which a transcript's session keeps its other files.
func folderOf(path string) string {
	if i := strings.LastIndex(filepath.ToSlash(path), "/subagents/"); i >= 0 {
		return path[:i]
	}
	return strings.TrimSuffix(path, ".jsonl")
}

func (history) Read(ctx context.Context, source transcript.Source, cursor []byte) iter.Seq2[*transcript.Batch, error] {
	session := sessionOf(source.Path)
	parser := &logParser{subagent: session.Subagent, folder: folderOf(source.Path)}
	return transcript.ReadLog(ctx, source, cursor, session, parser)
}

func (history) ResumeCommand(nativeID string, fork bool) []string {
	if fork {
		return []string{agent.Command, "--resume", nativeID, "--fork-session"}
	}
	return []string{agent.Command, "--resume", nativeID}
}

// InUse reads the file that each running Claude Code keeps about itself. A process that
// waits for its next turn does not count: it is replaced if the session goes on without it.
func (history) InUse(ctx context.Context, place transcript.Place, nativeID, _ string) bool {
	dir := place.ConfigDir(configDir(runtimes.Setup{Environ: place.Environ}))
	files, _ := transcript.Files(transcript.Pattern{Dir: dir, Glob: "sessions/*.json"})
	for _, file := range files {
		running := readJSON[struct {
			PID        int32  `json:"pid"`
			SessionID  string `json:"sessionId"`
			Entrypoint string `json:"entrypoint"`
			Status     string `json:"status"`
		}](file.Path)
		warm := running.Entrypoint == "sdk-cli" && running.Status == "idle"
		if running.SessionID == nativeID && !warm {
			if alive, _ := processes.PidExistsWithContext(ctx, running.PID); alive {
				return true
			}
		}
	}
	return false
}
