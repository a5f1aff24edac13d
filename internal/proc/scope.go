package proc

import (
	"context"
	"maps"
	"os"
	"slices"
	"sync"
)

// A Scope owns the trees that are started under its context.
type Scope struct {
	// Keep leaves a child's descendants running after it exits, until Close.
	Keep bool
	// Adding is told of a tree before its root starts, and Removed when it is
	// gone. Together they let a ledger find what a crash leaves behind.
	Adding  func(Tree) error
	Removed func(Tree)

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
}

func (t *liveTree) end() {
	t.name.End()
	t.handle.kill()
}

func (s *Scope) newTree() (*liveTree, error) {
	tree := &liveTree{name: newTree()}
	if s.Adding != nil {
		if err := s.Adding(tree.name); err != nil {
			return nil, err
		}
	}
	guardTree(tree.name)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.trees == nil {
		s.trees = map[*liveTree]bool{}
	}
	s.trees[tree] = true
	return tree, nil
}

func (s *Scope) release(tree *liveTree) {
	s.mu.Lock()
	held := s.trees[tree]
	delete(s.trees, tree)
	s.mu.Unlock()
	if !held {
		return
	}
	unguardTree(tree.name)
	tree.handle.close()
	for _, pipe := range tree.pipes {
		_ = pipe.Close()
	}
	if s.Removed != nil {
		s.Removed(tree.name)
	}
}
