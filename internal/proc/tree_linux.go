package proc

import (
	"bytes"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// A process belongs to a tree if it carries one of two inherited marks, or
// descends from one that does. The first is a variable. The second is for
// daemons that clear their environment: the soft RLIMIT_LOCKS, which Linux has
// not enforced since 2.4.25, holds the tree's name as a number.

func startIn(tree Tree, cmd *exec.Cmd) (handle, error) {
	// A session of its own keeps the terminal's Ctrl-C from the child, so that
	// Paddock can stop it in order.
	cmd.SysProcAttr = detached()
	if err := start(cmd); err != nil {
		return handle{}, err
	}
	_ = unix.Prlimit(cmd.Process.Pid, unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: tree.number(), Max: unix.RLIM_INFINITY}, nil)
	return handle{cmd.Process}, nil
}

// handle reaches the root even if it has shed both marks.
type handle struct{ root *os.Process }

func (h handle) kill() {
	if h.root != nil {
		_ = h.root.Kill()
	}
}

func (handle) close() {}

func (t Tree) number() uint64 {
	n, _ := strconv.ParseUint(string(t), 16, 64)
	return n
}

func (t Tree) marks(pid int) bool {
	var limit unix.Rlimit
	if unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) == nil && limit.Cur == t.number() && limit.Cur != 0 {
		return true
	}
	environ, _ := os.ReadFile(procFile(pid, "environ"))
	return bytes.Contains(environ, []byte(t.variable()+"\x00"))
}

func (t Tree) members() []int {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1)

	var pids []int
	unmarkedChildren := map[int][]int{}
	for _, name := range names {
		pid, err := strconv.Atoi(name)
		if err != nil || pid == os.Getpid() {
			continue
		}
		switch stat, ok := readStat(pid); {
		case !ok || stat.kernel:
		case t.marks(pid):
			pids = append(pids, pid)
		default:
			unmarkedChildren[stat.parent] = append(unmarkedChildren[stat.parent], pid)
		}
	}
	for i := 0; i < len(pids); i++ {
		pids = append(pids, unmarkedChildren[pids[i]]...)
	}
	return pids
}

func (Tree) terminate(pids []int) { signalAll(pids, unix.SIGTERM) }
func (Tree) kill(pids []int)      { signalAll(pids, unix.SIGKILL) }

func signalAll(pids []int, signal unix.Signal) {
	for _, pid := range pids {
		_ = unix.Kill(pid, signal)
	}
}

type stat struct {
	parent  int
	kernel  bool
	started string // In clock ticks since boot, which setting the clock does not move.
}

// readStat reads /proc/PID/stat as proc(5) lays it out. It fails for a process
// that is gone or a zombie.
func readStat(pid int) (stat, bool) {
	const kernelThread = 0x00200000
	data, _ := os.ReadFile(procFile(pid, "stat"))
	fields := strings.Fields(string(data[bytes.LastIndexByte(data, ')')+1:]))
	if len(fields) < 20 || fields[0] == "Z" && fields[17] == "1" || fields[0] == "X" {
		return stat{}, false
	}
	parent, _ := strconv.Atoi(fields[1])
	flags, _ := strconv.ParseUint(fields[6], 10, 64)
	return stat{parent: parent, kernel: flags&kernelThread != 0, started: fields[19]}, true
}

var bootID = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id))
})

func startTime(pid int) (string, bool) {
	stat, ok := readStat(pid)
	return stat.started + "/" + bootID(), ok
}

func procFile(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }
