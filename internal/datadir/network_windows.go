package datadir

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

// NetworkSystem names the network file system that holds dir, or returns "".
func NetworkSystem(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	// The volume is a drive, which may be mapped, or a share such as \\wsl$\Debian.
	root, err := windows.UTF16PtrFromString(filepath.VolumeName(dir) + `\`)
	if err == nil && windows.GetDriveType(root) == windows.DRIVE_REMOTE {
		return "a share"
	}
	return ""
}
