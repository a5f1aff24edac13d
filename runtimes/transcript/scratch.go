package transcript

import (
	"os"
	"path/filepath"
	"strings"
)

const scratchPrefix = "paddock-probe-"

// Scratch makes a temporary folder for a probe or a trial. The agent may keep a
// transcript of what it does there, which is no part of the user's history.
func Scratch() (string, error) { return os.MkdirTemp("", scratchPrefix) }

// IsScratch reports whether Scratch made a folder.
func IsScratch(dir string) bool { return strings.HasPrefix(filepath.Base(dir), scratchPrefix) }
