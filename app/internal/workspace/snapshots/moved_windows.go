package snapshots

import (
	"os"
	"syscall"
	"time"
)

// createdAt returns a time that a rename keeps, and a copy does not.
func createdAt(path string) (_ time.Time, known bool) {
	info, err := os.Lstat(path)
	if err != nil {
		return time.Time{}, false
	}
	created := info.Sys().(*syscall.Win32FileAttributeData).CreationTime
	return time.Unix(0, created.Nanoseconds()), created != syscall.Filetime{}
}
