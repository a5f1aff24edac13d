package gemini

import (
	"cmp"
	"context"
	"crypto/sha256"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// history finds Gemini CLI's chats: a log or, in older versions, a document for
// each session, and for each subagent one in a folder named by the session's id.
type history struct{}

func (adapter) Transcripts() transcript.Reader { return history{} }

func configDirAt(place transcript.Place) string {
	return place.ConfigDir(configDir(runtimes.Setup{Environ: place.Environ}))
}

func (history) Patterns(place transcript.Place) []transcript.Pattern {
	dir := filepath.Join(configDirAt(place), "tmp")
	return []transcript.Pattern{{Dir: dir, Glob: "*/chats/session-*.json*"}, {Dir: dir, Glob: "*/chats/*/*.json*"}}
}

func (h history) Sources(_ context.Context, place transcript.Place) (sources []transcript.Source, _ error) {
	files, err := transcript.Files(h.Patterns(place)...)
	folders := sync.OnceValue(func() map[string]string { return foldersByHash(place) })
	for i, file := range files {
		// A document that was resumed lies beside the log that took its place.
		replaced := i+1 < len(files) && files[i+1].Path == file.Path+"l"
		if name, ok := strings.CutSuffix(strings.TrimSuffix(filepath.Base(file.Path), "l"), ".json"); ok && !replaced {
			project, parent := placeOf(file.Path)
			if hash := filepath.Base(project); len(hash) == 2*sha256.Size && folders()[hash] != "" {
				file.Part = folders()[hash]
				file.Stamp.Modified++ // So that it is read again once its folder is known.
			}
			file.Name, file.Resumable = parent+"/"+name, parent == ""
			sources = append(sources, file)
		}
	}
	return sources, err
}

// placeOf returns the project's own folder in "tmp" and, for a subagent, its session.
func placeOf(path string) (project, parent string) {
	dir := filepath.Dir(path)
	if filepath.Base(dir) != "chats" {
		parent = filepath.Base(dir)
		dir = filepath.Dir(dir)
	}
	return filepath.Dir(dir), parent
}

// dirOf returns the working folder that a project's own folder stands for.
func dirOf(project string) string {
	return strings.TrimSpace(agentcli.ReadText(filepath.Join(project, ".project_root"), 64<<10))
}

// chatFiles returns a session's transcripts. A chat's name ends in the start of its id.
func chatFiles(setup runtimes.Setup, id string) []string {
	pattern := "*/chats/session-*-" + id[:min(len(id), 8)] + ".json*"
	files, _ := transcript.Files(transcript.Pattern{Dir: filepath.Join(configDir(setup), "tmp"), Glob: pattern})
	var paths []string
	for _, file := range files {
		if file.Stamp.Size > 0 {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// sessionDir returns the folder of a session, or "".
func sessionDir(setup runtimes.Setup, id string) string {
	files := chatFiles(setup, id)
	if len(files) == 0 {
		return ""
	}
	project, _ := placeOf(files[0])
	return dirOf(project)
}

func (history) Read(_ context.Context, source transcript.Source, cursor []byte) iter.Seq2[*transcript.Batch, error] {
	return transcript.ReadTail(chatFile(source), cursor)
}

// A chatFile's places are offsets.
type chatFile transcript.Source

func (f chatFile) Parse(b *transcript.Batch, from int64) error {
	chat := chat{id: b.NativeID}
	err := chat.load(f.Path, from)
	if from > 0 && (chat.looksBack || len(chat.messages) == 0) {
		return transcript.ErrNeedsStart
	}
	project, parent := placeOf(f.Path)
	b.NativeID, b.Title = chat.id, chat.summary
	b.Unreadable = chat.unreadable
	b.Dir = cmp.Or(dirOf(project), f.Part, b.Dir)
	if b.Dir == "" {
		b.Dir = chat.folderWithHash(filepath.Base(project))
	}
	if parent != "" {
		b.NativeID, b.Subagent = parent, f.Name
	}
	b.Time(f.Stamp.Modified / 1e6)
	chat.addTo(b)
	b.Blank = chat.id != "" && len(b.Messages) == 0
	return err
}

func (f chatFile) Fingerprint(offset int64) int64 {
	file, err := os.Open(f.Path)
	if err != nil {
		return -1
	}
	defer file.Close()
	return int64(transcript.Fingerprint(file, offset))
}

func (history) ResumeCommand(nativeID string, _ bool) []string {
	return []string{agent.Command, "--resume", nativeID}
}

// InUse can't tell: Gemini CLI keeps no note of a session that is open.
func (history) InUse(context.Context, transcript.Place, string, string) bool { return false }
