// Package vscode reads the chats of GitHub Copilot in VS Code: a document for each, or a log
// of changes to one.
package vscode

import (
	"cmp"
	"context"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strconv"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// New returns the source "vscode-copilot".
func New() transcript.Agent {
	return transcript.Agent{ID: "vscode-copilot", Name: "Copilot in VS Code", MayLackTokens: true, Reader: history{}}
}

type history struct{}

func (history) Patterns(place transcript.Place) []transcript.Pattern {
	return reading.Patterns(reading.Editors(place),
		"User/workspaceStorage/*/chatSessions/*.json*", "User/globalStorage/emptyWindowChatSessions/*.json*")
}

func (h history) Sources(_ context.Context, place transcript.Place) ([]transcript.Source, error) {
	return reading.ListFiles(h.Patterns(place), func(source *transcript.Source) {
		if ending := filepath.Ext(source.Path); ending == ".json" || ending == ".jsonl" {
			source.Name = reading.Stem(source.Path)
			source.FindCreated = func() int64 { return creationOf(source.Path) }
		}
	})
}

var creationDate = lazyregexp.New(`"creationDate": ?(\d+)`)

// creationOf looks only at the start of a file, which is where the versions that can fork have it.
func creationOf(path string) (created int64) {
	file, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 4<<10))
	if found := creationDate().FindSubmatch(head); found != nil {
		created, _ = strconv.ParseInt(string(found[1]), 10, 64)
	}
	return created
}

func (history) Read(_ context.Context, source transcript.Source, _ []byte) iter.Seq2[*transcript.Batch, error] {
	return transcript.ReadWhole(func(b *transcript.Batch) (err error) {
		var c chat
		if filepath.Ext(source.Path) == ".json" {
			c, err = reading.Object[chat](source.Path)
		} else {
			c, b.Unreadable, err = replay(source.Path)
		}
		b.NativeID, b.Dir = source.Name, reading.WorkspaceFolder(reading.Above(source.Path, 2))
		b.Title, b.Blank, b.UndoErases = c.CustomTitle, c.Requests != nil, true
		b.Time(cmp.Or(c.CreationDate.Millis(), reading.LastChange(source)))
		for i := range c.Requests {
			c.Requests[i].addTo(b, i)
		}
		return err
	})
}
