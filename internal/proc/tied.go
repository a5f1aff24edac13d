package proc

import (
	"errors"
	"os"
	"os/exec"

	"github.com/shirou/gopsutil/v3/process"
)

// A Tied is a worker of Paddock's own, which starts nothing itself. It has an
// empty environment, and the system kills it if this process dies.
type Tied struct {
	Stdin, Stdout *os.File

	cmd    *exec.Cmd
	handle handle
}

// StartTied starts a worker. Its standard error is dropped.
func StartTied(path string, args ...string) (*Tied, error) {
	inRead, inWrite, inErr := os.Pipe()
	outRead, outWrite, outErr := os.Pipe()
	defer inRead.Close()
	defer outWrite.Close()
	t := &Tied{Stdin: inWrite, Stdout: outRead, cmd: exec.Command(path, args...)} //nolint:noctx // Kill ends it.
	t.cmd.Env = []string{}
	t.cmd.Stdin, t.cmd.Stdout = inRead, outWrite
	err := errors.Join(inErr, outErr)
	if err == nil {
		t.handle, err = startTied(t.cmd)
	}
	if err != nil {
		t.release()
		return nil, err
	}
	return t, nil
}

// PID returns the worker's process id.
func (t *Tied) PID() int { return t.cmd.Process.Pid }

// Kill ends the worker. It does not wait, since giving memory back takes time.
func (t *Tied) Kill() {
	_ = t.cmd.Process.Kill()
	go func() {
		_ = t.cmd.Wait()
		t.release()
	}()
}

func (t *Tied) release() {
	_ = t.Stdin.Close()
	_ = t.Stdout.Close()
	t.handle.close()
}

// Resident returns the bytes of memory that a process holds, or 0 if it is gone.
func Resident(pid int) int64 {
	memory, err := (&process.Process{Pid: int32(pid)}).MemoryInfo() //nolint:gosec // Pids fit.
	if err != nil {
		return 0
	}
	return int64(memory.RSS) //nolint:gosec // So do sizes.
}
