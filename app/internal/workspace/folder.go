// Package workspace owns the folders that agents work in: how their paths are
// resolved, whether they are trusted, and the rules that are granted in them.
package workspace

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock-app/paddock/internal/repo"
)

// IsFolder is false also for a current folder that has been removed.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() && filepath.IsAbs(Resolve(path))
}

// Resolve returns a path as a session has it, as far as it still exists.
func Resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// ExpandHome replaces a leading "~", where no shell has done that.
func ExpandHome(path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/"); ok {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	}
	return path
}

// StartFolder returns the folder in which the user started Paddock. It is empty for the
// home folder, and for one that a launcher chose.
func StartFolder() string {
	home, _ := os.UserHomeDir()
	self, _ := os.Executable()
	dir, err := os.Getwd()
	if err != nil || repo.CoversOnlyItself(dir, home) || dir == filepath.Dir(self) {
		return ""
	}
	return dir
}
