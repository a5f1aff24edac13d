// Package private keeps files from the other users of a computer. On Windows a file's mode does
// not do that.
package private

import (
	"errors"
	"os"
)

// WriteFile writes a file that only its owner can read, where the file system has permissions.
func WriteFile(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		Restrict(path)
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
