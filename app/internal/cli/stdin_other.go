//go:build !windows

package cli

import "os"

func isTerminal(file *os.File) bool { return newScreen(file).terminal }

// isNodePipe is false here, where Node gives its children sockets.
func isNodePipe(*os.File) bool { return false }
