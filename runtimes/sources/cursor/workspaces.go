package cursor

import (
	"context"
	"database/sql"
	"path/filepath"
	"sync"

	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// workspaces finds the folder of a chat that names none. Older versions list a project's
// chats in a database of its own, and this remembers each list until that changes.
type workspaces struct {
	mu    sync.Mutex
	lists map[string]chatList
}

type chatList struct {
	stamp transcript.Stamp
	ids   map[string]bool
}

func (w *workspaces) folderOf(ctx context.Context, userDir, id string) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.lists == nil {
		w.lists = map[string]chatList{}
	}
	files, _ := transcript.Files(transcript.Pattern{Dir: userDir, Glob: "workspaceStorage/*/state.vscdb"})
	for _, file := range files {
		reading.AlsoChangesWith(&file, file.Path+"-wal")
		if w.lists[file.Path].stamp != file.Stamp {
			w.lists[file.Path] = chatList{stamp: file.Stamp, ids: chatsIn(ctx, file.Path)}
		}
		if w.lists[file.Path].ids[id] {
			return reading.WorkspaceFolder(filepath.Dir(file.Path))
		}
	}
	return ""
}

func chatsIn(ctx context.Context, path string) map[string]bool {
	var doc []byte
	_ = reading.InDatabase(path, func(db *sql.DB) error { // A chat can do without its folder.
		return db.QueryRowContext(ctx, `SELECT value FROM ItemTable WHERE key = 'composer.composerData'`).Scan(&doc)
	})
	ids := map[string]bool{}
	for _, listed := range reading.As[struct{ AllComposers []struct{ ComposerID string } }](doc).AllComposers {
		ids[listed.ComposerID] = true
	}
	return ids
}
