package repo

import (
	"cmp"
	"path/filepath"
)

// SharedGitDir returns the folder that holds a checkout's objects and info/exclude.
func SharedGitDir(checkout string) string {
	dir := filepath.Join(checkout, ".git")
	dir = cmp.Or(followPointer(dir, "gitdir: "), dir)
	return cmp.Or(followPointer(filepath.Join(dir, "commondir"), ""), dir)
}
