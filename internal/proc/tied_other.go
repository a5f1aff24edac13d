//go:build !linux

package proc

import "os/exec"

// startTied relies on the tree: on Windows, a job ends with its owner.
func startTied(cmd *exec.Cmd) (handle, error) { return startIn(newTree(), cmd) }
