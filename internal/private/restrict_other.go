//go:build !windows

package private

import "os"

// Restrict leaves a file, or a folder with what is later put in it, to its owner alone. It does
// nothing where the file system has no permissions, or the file is another user's.
func Restrict(path string) {
	if info, err := os.Stat(path); err == nil {
		_ = os.Chmod(path, info.Mode().Perm()&0o700)
	}
}
