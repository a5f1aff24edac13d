package installer

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/paddock-app/paddock/internal/datadir"
)

// deleteData leaves the worktrees, which hold the user's own work. It follows no link or junction.
func deleteData(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if entry.Name() != datadir.Worktrees {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	_ = os.Remove(dir) // It stays if it has worktrees.
	return err
}
