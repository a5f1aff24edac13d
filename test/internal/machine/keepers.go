package machine

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

// Processes returns the arguments of each living process that has the machine's home, by its id.
func (m *Machine) Processes() map[int][]string {
	found := map[int][]string{}
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		environ, _ := os.ReadFile(filepath.Join(folder, "environ"))
		if !bytes.Contains(append([]byte{0}, environ...), []byte("\x00HOME="+m.Home+"\x00")) {
			continue
		}
		line, _ := os.ReadFile(filepath.Join(folder, "cmdline"))
		pid, _ := strconv.Atoi(filepath.Base(folder))
		for arg := range bytes.SplitSeq(bytes.TrimSuffix(line, []byte{0}), []byte{0}) {
			found[pid] = append(found[pid], string(arg))
		}
	}
	return found
}

// Keepers returns the ids of the machine's keeper processes.
func (m *Machine) Keepers() (pids []int) {
	for pid, args := range m.Processes() {
		if len(args) > 1 && args[1] == "keeper" {
			pids = append(pids, pid)
		}
	}
	return pids
}

// EndKeepers stops the runs that would outlive the test.
func (m *Machine) EndKeepers() {
	for range 500 {
		keepers := m.Keepers()
		if len(keepers) == 0 {
			return
		}
		for _, pid := range keepers {
			if process, err := os.FindProcess(pid); err == nil {
				_ = process.Signal(syscall.SIGTERM)
			}
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// Remove ends the machine's processes, and deletes its folder. It tries again, since a
// process that is just starting can't be recognised, and may write a file afterwards.
func (m *Machine) Remove(root string) (err error) {
	m.EndKeepers()
	for range 500 {
		left := m.Processes()
		delete(left, os.Getpid())
		for pid := range left {
			if process, err := os.FindProcess(pid); err == nil {
				_ = process.Kill()
			}
		}
		if err = os.RemoveAll(root); err == nil && len(left) == 0 {
			return nil
		}
		time.Sleep(20 * time.Millisecond)
	}
	return err
}
