package transcript

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
)

// stamps holds the state of the files that are looked at in turn, by path.
type stamps map[string]Stamp

// splitSingleFiles takes out the patterns that name one file, such as a chat in a
// project's folder, and returns those files as they are now.
func splitSingleFiles(patterns []Pattern) (rest []Pattern, files stamps) {
	files = stamps{}
	for _, pattern := range patterns {
		if strings.ContainsAny(pattern.Glob, "*?[/") {
			rest = append(rest, pattern)
		} else if filepath.IsAbs(pattern.Dir) {
			files[filepath.Join(pattern.Dir, pattern.Glob)] = Stamp{}
		}
	}
	files.refresh()
	return rest, files
}

// refresh reports whether any file was made, written to or removed since the last call.
func (s stamps) refresh() (changed bool) {
	before := maps.Clone(s)
	for path := range s {
		s[path] = Stamp{}
		if info, err := os.Stat(path); err == nil {
			s[path] = Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
		}
	}
	return !maps.Equal(before, s)
}
