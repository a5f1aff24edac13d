package proc

import "golang.org/x/sys/unix"

// lineage returns a process's parent, and the leader of its session.
func lineage(pid int) (parent, session int, alive bool) {
	stat, alive := readStat(pid)
	session, err := unix.Getsid(pid)
	return stat.parent, session, alive && err == nil
}
