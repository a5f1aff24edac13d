package proc

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"
)

// A Tree names a child and all of its descendants. The name is enough to list
// or end them from another process, also after their owner has died.
type Tree string

func newTree() Tree {
	return Tree(fmt.Sprintf("%016X", 1<<62|rand.Uint64()>>2)) //nolint:gosec // A name, not a secret.
}

// variable marks the tree's members. The mark is in the variable's name, so a
// Paddock that runs inside a tree adds its own mark beside it.
func (t Tree) variable() string { return "PADDOCK_TREE_" + string(t) + "=1" }

// IsTransient reports whether a NAME=value belongs to one process and not to the
// user: the mark of some tree, or what a shell keeps about itself.
func IsTransient(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return strings.HasPrefix(name, "PADDOCK_TREE_") || slices.Contains([]string{"PWD", "OLDPWD", "SHLVL", "_"}, name)
}

// PIDs lists the tree's living processes.
func (t Tree) PIDs() []int { return t.members() }

// Has reports whether a process is a member. It also knows of this one, which PIDs may leave out.
func (t Tree) Has(pid int) bool {
	members := t.members()
	if pid == os.Getpid() && (t.marks(pid) || slices.Contains(members, os.Getppid())) {
		return true
	}
	return slices.Contains(members, pid)
}

const (
	// patience is how long members have between the request to exit and the kill.
	patience = 500 * time.Millisecond
	// giveUp bounds the wait for a process that cannot be killed.
	giveUp = 3 * time.Second
)

// End asks every member to exit, kills those that don't, and waits for them.
func (t Tree) End() {
	started := time.Now()
	pids := t.members()
	t.terminate(pids)
	pause := time.Millisecond
	for len(pids) > 0 && time.Since(started) < giveUp {
		if time.Since(started) > patience {
			t.kill(pids)
		}
		time.Sleep(pause)
		pause = min(2*pause, 25*time.Millisecond)
		pids = t.members()
	}
}
