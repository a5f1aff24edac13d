package codex

import (
	"os"
	"path/filepath"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
)

// mountPoints are folders that Codex's sandbox makes in every writable root for
// the length of a command. "exec" leaves them there if it ends first, and an
// empty .git misleads other tools.
type mountPoints []string

// absentMountPoints lists those that are not there before the run.
func absentMountPoints(request runtimes.Request) (absent mountPoints) {
	roots := append([]string{request.Dir, proc.Getenv(request.Environ, "TMPDIR"), "/tmp"}, request.ExtraDirs...)
	for _, root := range roots {
		for _, name := range []string{".git", ".codex", ".agents", ".aws"} {
			path := filepath.Join(root, name)
			if _, err := os.Lstat(path); os.IsNotExist(err) && filepath.IsAbs(path) {
				absent = append(absent, path)
			}
		}
	}
	return absent
}

// remove removes those that are empty folders now.
func (m mountPoints) remove() {
	for _, path := range m {
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			_ = os.Remove(path)
		}
	}
}
