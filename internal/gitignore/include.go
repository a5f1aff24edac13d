package gitignore

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock-app/paddock/internal/userfile"
)

// Included returns the patterns in a checkout's .worktreeinclude, a line each and as git reads
// them. They name the ignored files that worktrees and snapshots have. The file is optional.
func Included(checkout string) (string, error) {
	path := filepath.Join(checkout, ".worktreeinclude")
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", nil //nolint:nilerr // There is no such file.
	}
	text, err := userfile.Read(path, userfile.Text, maxFile)
	var patterns strings.Builder
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		// Git would take an indent, or a tab at the end, for a part of the name.
		if line = strings.TrimLeft(line, " \t"); !strings.HasSuffix(line, `\ `) {
			line = strings.TrimSpace(line)
		}
		patterns.WriteString(line + "\n")
	}
	return patterns.String(), err
}
