//go:build !windows

package objects

import "golang.org/x/sys/unix"

// links counts a file's names.
func links(path string) uint64 {
	var stat unix.Stat_t
	_ = unix.Lstat(path, &stat)
	return uint64(stat.Nlink) //nolint:unconvert // It is narrower on some processors.
}
