// Package cursor reads the history of Cursor: the editor's chats, from one table of its
// database, and the CLI's transcripts. Neither has token counts that can be trusted.
package cursor

import (
	"context"
	"database/sql"
	"errors"
	"iter"
	"slices"

	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// New returns the source "cursor".
func New() transcript.Agent {
	return transcript.Agent{ID: "cursor", Name: "Cursor", MayLackTokens: true, Reader: &history{}}
}

type history struct{ workspaces workspaces }

// databases also hold the login, in the table ItemTable, which is never read.
func databases(place transcript.Place) []transcript.Pattern {
	dirs := []string{reading.XDGConfig.Folder(place, "Cursor"), reading.AppData.Folder(place, "Cursor")}
	return reading.Patterns(dirs, "User/globalStorage/state.vscdb")
}

func logs(place transcript.Place) []transcript.Pattern {
	return reading.Patterns([]string{reading.Folder(place, "CURSOR_CONFIG_DIR", ".cursor")},
		"projects/*/agent-transcripts/*.jsonl", "projects/*/agent-transcripts/*/*.jsonl")
}

func (*history) Patterns(place transcript.Place) []transcript.Pattern {
	return slices.Concat(reading.WithLogs(databases(place)), logs(place))
}

func (*history) Sources(ctx context.Context, place transcript.Place) ([]transcript.Source, error) {
	// A database may have gigabytes, so this reads no value. A row gets a new rowid when it is replaced.
	chats, chatsErr := reading.ListRows(ctx, databases(place), `SELECT substr(key, 14), octet_length(value), rowid
		FROM cursorDiskKV WHERE key > 'composerData:' AND key < 'composerData;' AND octet_length(value) > 0`)
	inEditor := make(map[string]bool, len(chats))
	for i, chat := range chats {
		inEditor[chat.Name] = true
		chats[i].FindCreated = func() int64 { return 0 } // No chat shares a step with another.
	}
	files, err := reading.ListFiles(logs(place), func(source *transcript.Source) {
		if id := reading.Stem(source.Path); !inEditor[id] { // The editor writes a shorter copy here.
			source.Name, source.Resumable = id, true
		}
	})
	return append(chats, files...), errors.Join(chatsErr, err)
}

func (h *history) Read(
	ctx context.Context, source transcript.Source, cursor []byte,
) iter.Seq2[*transcript.Batch, error] {
	if source.Part == "" {
		return readLog(ctx, source, cursor)
	}
	return reading.ReadRows(source, func(db *sql.DB, b *transcript.Batch) error {
		c, err := readChat(ctx, db, source.Part)
		if err != nil {
			return err
		}
		if b.Dir = c.folder(); b.Dir == "" && len(c.Conversation) > 0 {
			b.Dir = h.workspaces.folderOf(ctx, reading.Above(source.Path, 2), source.Part)
		}
		c.addTo(b)
		return nil
	})
}
