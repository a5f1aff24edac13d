//go:build !windows

package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

func isTerminal(file *os.File) bool { return newScreen(file).terminal }

// isNodePipe is false here, where Node gives its children sockets.
func isNodePipe(*os.File) bool { return false }

// hasUnread reports whether a pipe or a file has bytes that can be read now.
func hasUnread(file *os.File) bool {
	count, err := unix.IoctlGetInt(int(file.Fd()), unix.TIOCINQ)
	return err == nil && count > 0
}
