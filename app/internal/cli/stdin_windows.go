package cli

import (
	"os"
	"strings"
	"unsafe"

	"github.com/mattn/go-isatty"
	"golang.org/x/sys/windows"
)

// isTerminal also knows Git Bash's terminal, which is a pipe that never ends.
func isTerminal(file *os.File) bool {
	return newScreen(file).terminal || isatty.IsCygwinTerminal(file.Fd())
}

// isNodePipe reports whether libuv made the pipe, which Node uses here in place of a socket.
func isNodePipe(file *os.File) bool {
	var info struct { // FILE_NAME_INFO
		length uint32
		name   [windows.MAX_PATH]uint16
	}
	buffer := (*byte)(unsafe.Pointer(&info))
	size := uint32(unsafe.Sizeof(info))
	if windows.GetFileInformationByHandleEx(windows.Handle(file.Fd()), windows.FileNameInfo, buffer, size) != nil {
		return false
	}
	kind, err := windows.GetFileType(windows.Handle(file.Fd()))
	name := windows.UTF16ToString(info.name[:])
	return err == nil && kind == windows.FILE_TYPE_PIPE && strings.HasPrefix(name, `\uv\`)
}

// hasUnread reports whether a pipe or a file has bytes. A pipe's size is what waits in it.
func hasUnread(file *os.File) bool {
	var info windows.ByHandleFileInformation
	return windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info) == nil && info.FileSizeLow > 0
}
