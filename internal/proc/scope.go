package proc

import (
	"context"
	"maps"
	"os"
	"slices"
	"sync"
	"time"
)

// A Scope owns the trees that are started under its context.
type Scope struct {
	// Keep leaves a child's descendants running after it exits, until Close. A tree
	// whose last member exits leaves the scope within a second or so.
	Keep bool
	// Adding is told of a tree before its root starts, and Removed when it is
	// gone. Together they let a ledger find what a crash leaves behind.
	Adding  func(Tree) error
	Removed func(Tree)
	// Moved is told of a tree that has come from another scope.
	Moved func(Tree)

	mu    sync.Mutex
	trees map[*liveTree]bool
}

type scopeKey struct{}

// Context returns a context under which Start adds to this scope.
func (s *Scope) Context(ctx context.Context) context.Context {
	return context.WithValue(ctx, scopeKey{}, s)
}

func scopeOf(ctx context.Context) *Scope {
	if s, ok := ctx.Value(scopeKey{}).(*Scope); ok {
		return s
	}
	return &Scope{}
}

// Empty reports whether the scope holds no tree.
func (s *Scope) Empty() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.trees) == 0
}

// Close ends every tree that is left.
func (s *Scope) Close() {
	s.mu.Lock()
	trees := slices.Collect(maps.Keys(s.trees))
	s.mu.Unlock()
	for _, tree := range trees {
		tree.end()
		s.release(tree)
	}
}

// A liveTree is a tree that this process started, with what it holds open.
type liveTree struct {
	name   Tree
	handle handle
	pipes  []*os.File
	// released is closed when it has left its last scope.
	released  chan struct{}
	releasing sync.Once
}

func (t *liveTree) end() {
	t.name.End()
	t.handle.kill()
}

func (s *Scope) newTree() (*liveTree, error) {
	tree := &liveTree{name: newTree(), released: make(chan struct{})}
	if s.Adding != nil {
		if err := s.Adding(tree.name); err != nil {
			return nil, err
		}
	}
	guardTree(tree.name)
	s.add(tree)
	return tree, nil
}

func (s *Scope) add(tree *liveTree) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.trees == nil {
		s.trees = map[*liveTree]bool{}
	}
	s.trees[tree] = true
}

// remove reports whether the scope held the tree.
func (s *Scope) remove(tree *liveTree) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := s.trees[tree]
	delete(s.trees, tree)
	return held
}

func (s *Scope) handOver(tree *liveTree, next *Scope) {
	if !s.remove(tree) {
		return
	}
	next.add(tree)
	if next.Moved != nil {
		next.Moved(tree.name)
	}
}

// sweepInterval is how often a kept tree is looked at.
const sweepInterval = 500 * time.Millisecond

// releaseOnceEmpty watches the members that it knows, since listing them reads all processes.
func (s *Scope) releaseOnceEmpty(tree *liveTree) {
	var members []int
	alive := func(pid int) bool {
		_, ok := startTime(pid)
		return ok
	}
	// A daemon that forks and exits can slip through one listing.
	for emptyListings := 0; emptyListings < 2; {
		select {
		case <-tree.released:
			return
		case <-time.After(sweepInterval):
		}
		if slices.ContainsFunc(members, alive) {
			continue
		}
		members = tree.name.PIDs()
		if len(members) == 0 {
			emptyListings++
		} else {
			emptyListings = 0
		}
	}
	s.release(tree)
}

// release returns only when the tree is out of the ledger, whoever releases it.
func (s *Scope) release(tree *liveTree) {
	tree.releasing.Do(func() {
		s.free(tree)
		s.remove(tree)
		close(tree.released)
	})
}

func (s *Scope) free(tree *liveTree) {
	unguardTree(tree.name)
	tree.handle.close()
	for _, pipe := range tree.pipes {
		_ = pipe.Close()
	}
	if s.Removed != nil {
		s.Removed(tree.name)
	}
}
