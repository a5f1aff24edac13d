package snapshots

import (
	"time"

	"golang.org/x/sys/unix"
)

// createdAt returns a time that a rename keeps, and a copy does not.
func createdAt(path string) (_ time.Time, known bool) {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &stat)
	known = err == nil && stat.Mask&unix.STATX_BTIME != 0 && stat.Btime.Sec != 0
	return time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec)), known
}
