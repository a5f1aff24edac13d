//go:build !windows

package snapshots

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/objects"
)

// openFlags keep a link or a pipe that has just replaced a file from being read.
const openFlags = os.O_RDONLY | unix.O_NOFOLLOW | unix.O_NONBLOCK

// readFolder follows no link.
func readFolder(path string) ([]item, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	folder := os.NewFile(uintptr(fd), path)
	defer folder.Close()
	names, err := folder.Readdirnames(-1)
	items := make([]item, len(names))
	for i, name := range names {
		items[i] = itemAt(fd, name)
	}
	return items, err
}

func itemAt(folder int, name string) item {
	var stat unix.Stat_t
	err := unix.Fstatat(folder, name, &stat, unix.AT_SYMLINK_NOFOLLOW)
	it := item{name: name}
	it.stamp = stamp{size: stat.Size, modified: stat.Mtim.Nano(), changed: stat.Ctim.Nano(), inode: stat.Ino}
	switch mode := objects.Mode(stat.Mode); {
	case errors.Is(err, unix.ENOENT):
	case err != nil:
		it.skip(modeUnreadable)
	case mode.Type() == objects.File:
		it.mode = objects.File | mode&0o777
	case mode.Type() == objects.Folder || mode.Type() == objects.Link:
		it.mode = mode.Type()
	default:
		it.skip(modeSpecial)
	}
	return it
}
