// Package recovery ends the processes that a program which crashed has left running.
package recovery

import (
	"context"
	"sync"

	"github.com/paddock-app/paddock/internal/proc"
)

// A Ledger knows which programs have runs or processes.
type Ledger interface {
	// Owners lists those programs.
	Owners(ctx context.Context) ([]proc.Owner, error)
	// Trees returns an owner's process trees, each with the PID namespace that it was started in.
	Trees(ctx context.Context, owner proc.Owner) (map[proc.Tree]proc.Namespace, error)
	// Release forgets the trees that have been ended, and marks the owner's runs as interrupted.
	Release(ctx context.Context, owner proc.Owner, ended []proc.Tree) error
}

// Owners is the path of the file in which each program holds a lock while it lives.
type Owners string

// Announce takes a program's lock, and returns what gives it up.
func (o Owners) Announce(owner proc.Owner) (retire func()) { return owner.Announce(string(o)) }

// Alive also knows an owner that this process can't see, as from inside a sandbox.
func (o Owners) Alive(owner proc.Owner) bool { return owner.Alive() || owner.Announced(string(o)) }

// Dead lists the ledger's owners that have died.
func (o Owners) Dead(ctx context.Context, ledger Ledger) ([]proc.Owner, error) {
	owners, err := ledger.Owners(ctx)
	dead := []proc.Owner{}
	for _, owner := range owners {
		if !o.Alive(owner) {
			dead = append(dead, owner)
		}
	}
	return dead, err
}

// CleanUp deals with every owner that has died, and with no other.
func (o Owners) CleanUp(ctx context.Context, ledger Ledger) error {
	dead, err := o.Dead(ctx, ledger)
	if err != nil {
		return err
	}
	for _, owner := range dead {
		trees, err := ledger.Trees(ctx, owner)
		if err != nil {
			return err
		}
		// The processes end first, so a crash in between forgets none.
		if err := ledger.Release(ctx, owner, endReachable(trees)); err != nil {
			return err
		}
	}
	return nil
}

// endReachable leaves the trees of another namespace to a program that can see all their processes.
func endReachable(trees map[proc.Tree]proc.Namespace) (ended []proc.Tree) {
	var ending sync.WaitGroup
	for tree, namespace := range trees {
		if namespace.Reachable() {
			ending.Go(tree.End)
			ended = append(ended, tree)
		}
	}
	ending.Wait()
	return ended
}
