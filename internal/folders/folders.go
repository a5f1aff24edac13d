// Package folders compares the paths of folders that may come from any system, as those
// in transcripts do. The path itself tells whether letter case counts.
package folders

import (
	"slices"
	"strings"
)

// Key is the same for every spelling of one folder.
func Key(path string) string {
	key := WithSlashes(path)
	if IgnoresCase(path) {
		return strings.ToLower(key)
	}
	return key
}

// IgnoresCase reports whether a path is one of Windows'. WSL's shares hold Linux's files.
func IgnoresCase(path string) bool {
	path = WithSlashes(path)
	if IsShare(path) {
		return !strings.HasPrefix(strings.ToLower(path), "//wsl")
	}
	return len(path) > 2 && path[1:3] == ":/"
}

// IsShare reports whether a path starts with a host's name.
func IsShare(path string) bool { return strings.HasPrefix(WithSlashes(path), "//") }

// WithSlashes returns a folder's path with forward slashes, and one at the end.
func WithSlashes(path string) string {
	return strings.TrimSuffix(strings.ReplaceAll(path, `\`, "/"), "/") + "/"
}

// Within reports whether a path is one of the folders, or below one.
func Within(path string, folders []string) bool {
	return path != "" && slices.ContainsFunc(folders, func(folder string) bool {
		return strings.HasPrefix(Key(path), Key(folder))
	})
}
