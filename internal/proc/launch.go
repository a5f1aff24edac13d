package proc

import "os/exec"

// Launch starts a program for the user, such as the window, and lets go of it.
func Launch(path string, args ...string) error {
	cmd := exec.Command(path, args...) //nolint:noctx // It is meant to outlive this process.
	cmd.SysProcAttr = detached()
	if err := start(cmd); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}
