//go:build !linux

package proc

import "github.com/shirou/gopsutil/v3/process"

// lineage returns a process's parent. Its session is 0, for unknown.
func lineage(pid int) (parent, session int, alive bool) {
	id, err := (&process.Process{Pid: int32(pid)}).Ppid() //nolint:gosec // Pids fit.
	return int(id), 0, err == nil
}
