//go:build !windows

package spool

import "os"

// createUnnamed returns a file that is gone once it is closed, or nil.
func createUnnamed(dir string) *os.File {
	file, err := os.CreateTemp(dir, ".spool-")
	if err != nil {
		return nil
	}
	_ = os.Remove(file.Name())
	return file
}
