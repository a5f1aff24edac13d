package store

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A backup carries the user's own files from the data folder as saved things of fileKind.
// A store that has such rows turns them into files again.
const fileKind = "file"

// ownFiles are the user's prices, and the chats from which aider resumes.
var ownFiles = []string{"prices.json", "aider/*.md"}

func (s *Store) packFiles(w *script) {
	folder := os.DirFS(filepath.Dir(s.path))
	redactor := s.known.Redactor() // A chat is redacted only when its run ends.
	for _, pattern := range ownFiles {
		names, _ := fs.Glob(folder, pattern)
		for _, name := range names {
			data, err := fs.ReadFile(folder, name)
			if errors.Is(err, fs.ErrNotExist) {
				continue
			}
			w.fail(err)
			doc, _ := json.Marshal([]byte(redactor.String(string(data))))
			w.exec(`INSERT OR REPLACE INTO main.saved VALUES (?, ?, ?, ?)`, fileKind, name, string(doc), now())
		}
	}
}

// unpackFiles replaces no file.
func (s *Store) unpackFiles(ctx context.Context) error {
	files, err := ListSaved[[]byte](ctx, s, fileKind)
	if err != nil || len(files) == 0 || s.readOnly {
		return err
	}
	for _, file := range files {
		if !isOwnFileName(file.Name) {
			continue
		}
		if err := writeNew(filepath.Join(filepath.Dir(s.path), file.Name), file.Value); err != nil {
			return err
		}
	}
	return s.exec(ctx, `DELETE FROM saved WHERE kind = ?`, fileKind)
}

func isOwnFileName(name string) bool {
	return filepath.IsLocal(name) && !strings.Contains(name, `\`) && slices.ContainsFunc(ownFiles, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}

// writeNew makes a private file whole, unless there is one.
func writeNew(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name()) //nolint:errcheck // It may have been renamed.
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := publish(file.Name(), path, false); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
