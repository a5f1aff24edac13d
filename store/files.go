package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock-app/paddock/internal/redact"
)

// A runtime that has no store of its own keeps a chat in the data folder, as
// "<runtime>/<native id>.md", where that id is a UUID. Whatever else it keeps of the
// session starts with "<native id>.".
const chatPattern = "*/????????-????-????-????-????????????.md"

// chatFiles lists those of one session.
func (s *Store) chatFiles(runtime, nativeID string) (paths []string) {
	if nativeID == "" || !filepath.IsLocal(runtime) {
		return nil
	}
	dir := filepath.Join(filepath.Dir(s.path), runtime)
	entries, _ := os.ReadDir(dir) // Most runtimes have no such folder.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), nativeID+".") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// cleanChat redacts a session's chat after a run, and removes what a crash left beside it.
func (s *Store) cleanChat(runtime, nativeID string) (err error) {
	for _, path := range s.chatFiles(runtime, nativeID) {
		if filepath.Base(path) == nativeID+".md" {
			err = errors.Join(err, redactFile(path, s.known.Redactor()))
		} else {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return err
}

// files names each file, since the data folder may be in use for other things.
func (x *scrubber) files() (err error) {
	dir := filepath.Dir(x.store.path)
	for _, pattern := range []string{chatPattern, "logs/paddock.log*", "logs/crash.txt"} {
		names, _ := fs.Glob(os.DirFS(dir), pattern)
		for _, name := range names {
			err = errors.Join(err, redactFile(filepath.Join(dir, name), x.all))
		}
	}
	return errors.Join(err, x.safetyCopies())
}

// redactFile writes in place, so that no second file ever holds the text.
func redactFile(path string, r *redact.Redactor) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	clean := r.String(string(data))
	if clean == string(data) {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if _, err = file.WriteString(clean); err == nil {
		err = file.Truncate(int64(len(clean)))
	}
	return errors.Join(err, file.Close())
}
