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
	if root, ok := readStat(cmd.Process.Pid); ok {
		births.Store(tree, root.started)
	}
	return handle{root: cmd.Process, tree: tree}, nil
}

// startSparingDaemons marks nothing. A daemon leaves the root's process group.
func startSparingDaemons(tree Tree, cmd *exec.Cmd) (handle, error) {
	cmd.SysProcAttr = detached()
	if err := start(cmd); err != nil {
		return handle{}, err
	}
	return handle{root: cmd.Process, tree: tree, wholeGroup: true}, nil
}

// handle reaches the root even if it has shed both marks.
type handle struct {
	root       *os.Process
	tree       Tree
	wholeGroup bool
}

// births holds when the root of each of this process's trees started. No member is older,
// which saves a look at the marks of most processes.
var births sync.Map

func (h handle) kill() {
	if h.wholeGroup {
		_ = unix.Kill(-h.root.Pid, unix.SIGKILL)
	}
	if h.root != nil {
		_ = h.root.Kill()
	}
}

func (h handle) close() { births.Delete(h.tree) }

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

	born, _ := births.Load(t)
	since, _ := born.(uint64)
	var pids []int
	unmarkedChildren := map[int][]int{}
	for _, name := range names {
		pid, err := strconv.Atoi(name)
		if err != nil || pid == os.Getpid() {
			continue
		}
		switch stat, ok := readStat(pid); {
		case !ok || stat.kernel || stat.started < since:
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
	started uint64 // In clock ticks since boot, which setting the clock does not move.
}

// readStat reads /proc/PID/stat as proc(5) lays it out. It fails for a process
// that is gone or a zombie.
func readStat(pid int) (stat, bool) {
	const kernelThread = 0x00200000
	// Each listing reads this for every process, and os.ReadFile takes three times the system calls.
	fd, err := unix.Open(procFile(pid, "stat"), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return stat{}, false
	}
	var buffer [1024]byte
	n, _ := unix.Read(fd, buffer[:])
	_ = unix.Close(fd)
	data := buffer[:max(n, 0)]
	fields := strings.Fields(string(data[bytes.LastIndexByte(data, ')')+1:]))
	if len(fields) < 20 || fields[0] == "Z" && fields[17] == "1" || fields[0] == "X" {
		return stat{}, false
	}
	parent, _ := strconv.Atoi(fields[1])
	flags, _ := strconv.ParseUint(fields[6], 10, 64)
	started, _ := strconv.ParseUint(fields[19], 10, 64)
	return stat{parent: parent, kernel: flags&kernelThread != 0, started: started}, true
}

var bootID = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id))
})

func startTime(pid int) (string, bool) {
	stat, ok := readStat(pid)
	return strconv.FormatUint(stat.started, 10) + "/" + bootID(), ok
}

func procFile(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }
