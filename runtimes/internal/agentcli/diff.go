package agentcli

import (
	"path/filepath"

	"github.com/aymanbagabas/go-udiff"
)

// ShortPath returns path relative to dir if it lies inside, and else as it is.
func ShortPath(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return path
}

// ReadForDiff returns the text of a file that an agent is about to change, or "".
func ReadForDiff(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return ReadText(path, 1<<20)
}

// Diff returns a change to the named file as a unified diff.
func Diff(name, before, after string) string { return udiff.Unified(name, name, before, after) }
