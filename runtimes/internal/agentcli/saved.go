package agentcli

import (
	"io/fs"
	"os"
	"path/filepath"
)

// SavedFile returns a file under dir that matches a pattern and is not empty, or "".
func SavedFile(dir, pattern string) string {
	root := os.DirFS(dir) // So that the folder's own name is no pattern.
	names, _ := fs.Glob(root, pattern)
	for _, name := range names {
		if info, err := fs.Stat(root, name); err == nil && info.Size() > 0 {
			return filepath.Join(dir, name)
		}
	}
	return ""
}
