package proc

import (
	"errors"
	"hash/fnv"
	"io/fs"
	"os"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// lock is one byte of a file, which the owner's name picks.
func (o Owner) lock(kind int16) *unix.Flock_t {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(o))
	return &unix.Flock_t{Type: kind, Start: int64(hash.Sum64() >> 2), Len: 1}
}

// Announce holds a lock in the file at path, until retire is called or the process
// dies. On a file system without locks it does nothing.
func (o Owner) Announce(path string) (retire func()) {
	file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return func() {}
	}
	_ = unix.FcntlFlock(file.Fd(), unix.F_OFD_SETLK, o.lock(unix.F_RDLCK))
	return func() { _ = file.Close() }
}

// Announced reports whether the owner holds its lock. It takes none itself, and
// needs only to read the file. If it may not, it takes the owner for alive.
func (o Owner) Announced(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	defer file.Close()
	lock := o.lock(unix.F_WRLCK)
	return unix.FcntlFlock(file.Fd(), unix.F_OFD_GETLK, lock) == nil && lock.Type != unix.F_UNLCK
}

var ownNamespace = sync.OnceValue(func() Namespace {
	name, _ := os.Readlink("/proc/self/ns/pid")
	return Namespace(bootID() + " " + name)
})

// OwnNamespace returns this process's.
func OwnNamespace() Namespace { return ownNamespace() }

// Reachable reports whether this process can see all that is left of the namespace's
// processes. That is so in the namespace itself, in the machine's first, which has all
// others inside it, and after a restart.
func (n Namespace) Reachable() bool {
	const first = " pid:[4026531836]" // The kernel's PROC_PID_INIT_INO.
	own := OwnNamespace()
	return n == own || strings.HasSuffix(string(own), first) || !strings.HasPrefix(string(n), bootID()+" ")
}
