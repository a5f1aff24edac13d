package aider

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/lines"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// history finds the chats that aider keeps in one file at the root of each project.
// aider has no ids, and can't resume one of them.
type history struct{}

func (adapter) Transcripts() transcript.Reader { return history{} }

func (history) Patterns(place transcript.Place) (patterns []transcript.Pattern) {
	var dirs []string
	for _, dir := range place.Projects {
		if filepath.IsAbs(dir) {
			dirs = append(dirs, dir, rootOf(dir))
		}
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		patterns = append(patterns, transcript.Pattern{Dir: dir, Glob: ".aider.chat.history.md"})
	}
	return patterns
}

func (h history) Sources(_ context.Context, place transcript.Place) (sources []transcript.Source, err error) {
	files, _ := transcript.Files(h.Patterns(place)...) // A project that is out of reach is no fault of aider's.
	for _, file := range files {
		chats, readErr := readChats(file.Path)
		err = errors.Join(err, readErr)
		for _, c := range chats {
			text := strings.TrimSpace(c.text)
			stamp := transcript.Stamp{Size: int64(len(text)), Modified: int64(crc32.ChecksumIEEE([]byte(text)))}
			source := transcript.Source{Name: c.id, Path: file.Path, Part: c.text, Stamp: stamp, Created: c.began}
			sources = append(sources, source)
		}
	}
	return sources, err
}

// Read finds the chat's text in the source's Part, so that a file is split only once.
func (history) Read(_ context.Context, source transcript.Source, _ []byte) iter.Seq2[*transcript.Batch, error] {
	return transcript.ReadWhole(func(b *transcript.Batch) error {
		b.NativeID, b.Dir = source.Name, filepath.Dir(source.Path)
		chat{id: source.Name, text: source.Part, began: source.Created}.addTo(b)
		return nil
	})
}

type chat struct {
	id, text string
	began    time.Time
}

func readChats(path string) (chats []chat, _ error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := userfile.Text(file, lines.Limit)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, text := range strings.Split("\n"+strings.ReplaceAll(text, "\r\n", "\n"), "\n# aider chat started at ")[1:] {
		start, rest, _ := strings.Cut(text, "\n")
		began, err := time.ParseInLocation(time.DateTime, strings.TrimSpace(start), time.Local)
		// With its first prompt, a chat has the same id wherever the project moves.
		if _, prompt, ok := strings.Cut(rest, promptMark); ok && err == nil {
			prompt, _, _ = strings.Cut(prompt, "\n")
			id := sha256.Sum256([]byte(began.Format(time.DateTime) + strings.TrimSpace(prompt)))
			text := strings.TrimLeft(rest, " \n")
			chats = append(chats, chat{id: fmt.Sprintf("%x", id[:8]), text: text, began: began})
		}
	}
	return chats, nil
}
