//go:build !windows

package install

import (
	"io/fs"
	"os"
)

func makeLink(target, path string, _ fs.FileMode) error { return os.Symlink(target, path) }
