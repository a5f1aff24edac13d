package runtimetest

import (
	"slices"
	"sync"

	"github.com/paddock-app/paddock/internal/proc"
)

// A ledger remembers every tree of a trial.
type ledger struct {
	mu      sync.Mutex
	all     []proc.Tree
	current []proc.Tree
	warm    proc.Tree
}

func (l *ledger) AddTree(_, tree string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.all = append(l.all, proc.Tree(tree))
	l.current = append(l.current, proc.Tree(tree))
	return nil
}

func (l *ledger) MoveTree(_, tree string, warm bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.warm = ""
	if warm {
		l.warm = proc.Tree(tree)
	}
}

func (l *ledger) RemoveTree(tree string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.current = slices.DeleteFunc(l.current, func(listed proc.Tree) bool { return listed == proc.Tree(tree) })
	if l.warm == proc.Tree(tree) {
		l.warm = ""
	}
}

func (l *ledger) listed() []proc.Tree {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.current)
}

func (l *ledger) warmTree() proc.Tree {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.warm
}

// leftOver returns the living processes, other than a warm agent's.
func (l *ledger) leftOver() (pids []int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, tree := range l.all {
		if tree != l.warm {
			pids = append(pids, tree.PIDs()...)
		}
	}
	return pids
}
