//go:build !linux && !windows

package proc

import (
	"os/exec"
	"strconv"
	"syscall"

	"github.com/shirou/gopsutil/v3/process"
)

// Paddock does not support these systems. So that the library still works on
// them, a tree is the child's process group, and only its owner can end it.

type handle struct{ group int }

func startSparingDaemons(tree Tree, cmd *exec.Cmd) (handle, error) { return startIn(tree, cmd) }

func startIn(_ Tree, cmd *exec.Cmd) (handle, error) {
	cmd.SysProcAttr = detached()
	if err := cmd.Start(); err != nil {
		return handle{}, err
	}
	return handle{cmd.Process.Pid}, nil
}

func (h handle) kill() {
	if h.group != 0 {
		_ = syscall.Kill(-h.group, syscall.SIGKILL)
	}
}

func (handle) close()        {}
func (Tree) marks(int) bool  { return false }
func (Tree) members() []int  { return nil }
func (Tree) terminate([]int) {}
func (Tree) kill([]int)      {}

func startTime(pid int) (string, bool) {
	created, err := (&process.Process{Pid: int32(pid)}).CreateTime()
	return strconv.FormatInt(created, 10), err == nil
}
