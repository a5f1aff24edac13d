//go:build !windows

package instance

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Claim makes this process the window of dir, and calls launched for each later
// launch, with the token that lets it take the focus. The claim is a lock on a
// named pipe, which needs no session bus and which other users can't reach.
func Claim(dir, token string, launched func(token string)) (release func(), err error) {
	path := filepath.Join(dir, "window.pipe")
	if err := unix.Mkfifo(path, 0o600); err != nil && !errors.Is(err, unix.EEXIST) {
		return nil, fmt.Errorf("make %s: %w", path, err)
	}
	fd, err := unix.Open(path, unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	pipe := os.NewFile(uintptr(fd), path)
	if err := unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB); err != nil {
		defer pipe.Close()
		if !errors.Is(err, unix.EWOULDBLOCK) {
			return nil, fmt.Errorf("lock %s: %w", path, err)
		}
		_, _ = unix.Write(fd, []byte(token+"\n")) // The pipe is full only if the window hangs.
		return nil, ErrRunning
	}
	go func() {
		for lines := bufio.NewScanner(pipe); lines.Scan(); {
			launched(lines.Text())
		}
	}()
	return func() { _ = pipe.Close() }, nil
}
