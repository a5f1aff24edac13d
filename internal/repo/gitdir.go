package repo

import (
	"cmp"
	"path/filepath"
)

// GitDir returns the folder that holds a checkout's HEAD and index.
func GitDir(checkout string) string {
	dir := filepath.Join(checkout, ".git")
	return cmp.Or(followPointer(dir, "gitdir: "), dir)
}

// SharedGitDir returns the folder that holds a checkout's objects, branches and config.
func SharedGitDir(checkout string) string {
	dir := GitDir(checkout)
	return cmp.Or(followPointer(filepath.Join(dir, "commondir"), ""), dir)
}
