package proc

import (
	"os"
	"strconv"
	"strings"
)

// An Owner identifies one life of a process: its pid and its start time, since
// pids are reused.
type Owner string

// Self identifies this process.
func Self() Owner { return OwnerOf(os.Getpid()) }

// OwnerOf identifies the process that has this pid now.
func OwnerOf(pid int) Owner {
	started, _ := startTime(pid)
	return Owner(strconv.Itoa(pid) + "@" + started)
}

// Alive reports whether that very process is still running. It can tell only
// within one [Namespace]; [Owner.Announced] tells across them.
func (o Owner) Alive() bool {
	number, started, _ := strings.Cut(string(o), "@")
	pid, err := strconv.Atoi(number)
	if err != nil {
		return false
	}
	now, ok := startTime(pid)
	return ok && now == started
}

// A Namespace is the processes that see each other under the same pids. A sandbox
// or a container has its own.
type Namespace string
