package spool

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// createUnnamed returns a file that is gone once it is closed, or nil.
func createUnnamed(dir string) *os.File {
	const flags = os.O_RDWR | os.O_CREATE | os.O_EXCL | windows.O_FILE_FLAG_DELETE_ON_CLOSE
	file, err := os.OpenFile(filepath.Join(dir, ".spool-"+rand.Text()), flags, 0o600)
	if err != nil {
		return nil
	}
	return file
}
