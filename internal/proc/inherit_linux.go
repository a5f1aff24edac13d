package proc

import (
	"os"
	"os/exec"
	"strconv"

	"golang.org/x/sys/unix"
)

// start starts a child that inherits its three standard streams and nothing else.
//
// Go closes only what was opened close-on-exec. Wails serves each file of the page
// through a pipe that is not, and the file would not load while a child held that pipe.
func start(cmd *exec.Cmd) error {
	const meanwhile = 64 // Room for what other threads open before the child starts.
	open, _ := os.ReadDir("/proc/self/fd")
	var highest uint64
	for _, entry := range open {
		fd, _ := strconv.ParseUint(entry.Name(), 10, 64)
		highest = max(highest, fd)
	}
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &limit)
	// The child closes each nil entry. Go needs a free number above them all.
	cmd.ExtraFiles = make([]*os.File, min(highest+meanwhile, limit.Cur/2))
	return cmd.Start()
}
