//go:build !linux

package proc

import "os/exec"

// On Windows, Go already gives a child only the handles that it names.
func start(cmd *exec.Cmd) error { return cmd.Start() }
