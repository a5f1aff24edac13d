package cursor

import (
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

func readLog(ctx context.Context, source transcript.Source, cursor []byte) iter.Seq2[*transcript.Batch, error] {
	project, _, _ := strings.Cut(filepath.ToSlash(source.Path), "/agent-transcripts/")
	root, name := "/", filepath.Base(project)
	if drive, rest, found := strings.Cut(name, "-"); found && runtime.GOOS == "windows" {
		root, name = strings.ToUpper(drive)+`:\`, rest
	}
	about := reading.About{Session: transcript.Session{NativeID: source.Name, Dir: folderNamed(root, name)}}
	return reading.ReadLog(ctx, source, cursor, about, &log{changed: reading.LastChange(source)})
}

var separators = lazyregexp.New(`[^A-Za-z0-9]+`)

// folderNamed finds the folder below dir that a name stands for. The name has a dash for each
// run of other characters than letters and digits, so only the disk can tell what it means.
func folderNamed(dir, name string) string {
	entries, _ := os.ReadDir(dir)
	// A project is more likely in "docker" than in ".docker", which is listed first.
	for _, entry := range slices.Backward(entries) {
		if entry.Type().IsRegular() {
			continue
		}
		own := strings.Trim(separators().ReplaceAllString(entry.Name(), "-"), "-")
		if own == name {
			return filepath.Join(dir, entry.Name())
		}
		if rest, isBelow := strings.CutPrefix(name, own+"-"); isBelow {
			if found := folderNamed(filepath.Join(dir, entry.Name()), rest); found != "" {
				return found
			}
		}
	}
	return ""
}

type entry struct {
	Role    string
	Message struct {
		Content transcript.Content[reading.Block]
	}
}

// A log has no ids, no times and no results.
type log struct {
	Count   int
	changed int64
}

func (l *log) Add(e *entry, b *transcript.Batch) {
	l.Count++
	b.Time(l.changed)
	b.Step(b.NativeID, strconv.Itoa(l.Count))
	switch content := e.Message.Content; e.Role {
	case "user":
		b.Say(transcript.Prompt, reading.Unwrap(reading.TextOfBlocks(content), "user_query"))
	case "assistant":
		b.Say(transcript.Answer, content.Text)
		for i, block := range content.Parts {
			block.ID = fmt.Sprintf("%d.%d", l.Count, i)
			block.AddReply(b)
		}
	}
}
