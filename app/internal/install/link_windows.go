package install

import (
	"errors"
	"io/fs"
	"os"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

// makeLink makes a link of the kind that the mode says. pnpm's are junctions, since only
// those need no privilege.
func makeLink(target, path string, mode fs.FileMode) error {
	if mode&fs.ModeSymlink != 0 {
		return os.Symlink(target, path)
	}
	if err := os.Mkdir(path, 0o700); err != nil {
		return err
	}
	folder, err := winio.OpenForBackup(path, windows.GENERIC_WRITE, 0, windows.OPEN_EXISTING)
	if err != nil {
		return err
	}
	junction := winio.EncodeReparsePoint(&winio.ReparsePoint{Target: target, IsMountPoint: true})
	size := uint32(len(junction)) //nolint:gosec // It holds one path.
	err = windows.DeviceIoControl(
		windows.Handle(folder.Fd()), windows.FSCTL_SET_REPARSE_POINT, &junction[0], size, nil, 0, new(uint32), nil)
	return errors.Join(err, folder.Close())
}
