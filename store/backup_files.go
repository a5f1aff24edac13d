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

// FileKind is that of the saved things as which a backup carries the user's own files.
// A store that has such rows turns them into files again.
const FileKind = "file"

// ownFiles are the user's prices, and the chats from which runtimes resume.
var ownFiles = []string{"prices.json", chatPattern}

// fileThings reads those files.
func (s *Store) fileThings() (things []Thing, _ error) {
	folder := os.DirFS(filepath.Dir(s.path))
	redactor := s.known.Redactor() // A chat is redacted only when its run ends.
	for _, pattern := range ownFiles {
		names, _ := fs.Glob(folder, pattern)
		for _, name := range names {
			data, err := fs.ReadFile(folder, name)
			if errors.Is(err, fs.ErrNotExist) {
				continue
			}
			if err != nil {
				return nil, err
			}
			doc, _ := json.Marshal([]byte(redactor.String(string(data))))
			things = append(things, Thing{Kind: FileKind, Name: name, Value: string(doc)})
		}
	}
	return things, nil
}

func (s *Store) packFiles(w *script) {
	files, err := s.fileThings()
	w.fail(err)
	for _, file := range files {
		w.exec(`INSERT OR REPLACE INTO main.saved VALUES (?, ?, ?, ?)`, file.Kind, file.Name, file.Value, now())
	}
}

// unpackFiles replaces no file.
func (s *Store) unpackFiles(ctx context.Context) error {
	files, err := ListSaved[[]byte](ctx, s, FileKind)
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
	return s.exec(ctx, "restore files", `DELETE FROM saved WHERE kind = ?`, FileKind)
}

func isOwnFileName(name string) bool {
	if !filepath.IsLocal(name) || strings.Contains(name, `\`) {
		return false
	}
	return slices.ContainsFunc(ownFiles, func(pattern string) bool {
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
