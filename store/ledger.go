package store

import (
	"context"
	"database/sql"
	"sync"

	"github.com/paddock-app/paddock/internal/proc"
)

// AddTree implements [runtimes.Ledger].
func (s *Store) AddTree(runID, tree string) error {
	s.announce()
	return s.exec(context.Background(), "record a process",
		`INSERT INTO process_trees VALUES (?, ?, ?, ?, 0)`, tree, runID, s.owner, proc.OwnNamespace())
}

// MoveTree implements [runtimes.WarmLedger].
func (s *Store) MoveTree(runID, tree string, warm bool) {
	// The tree stays listed in any case, so a crash still ends it.
	_ = s.exec(context.Background(), "record a process",
		`UPDATE process_trees SET run_id = ?, warm = ? WHERE name = ?`, runID, warm, tree)
}

// RemoveTree implements [runtimes.Ledger].
func (s *Store) RemoveTree(tree string) {
	// A row that stays is removed once this process is gone.
	_ = s.exec(context.Background(), "record a process", `DELETE FROM process_trees WHERE name = ?`, tree)
}

func (s *Store) ownersPath() string { return s.path + ".owners" }

// announce comes before this process's name is written to any row.
func (s *Store) announce() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.retire == nil {
		s.retire = s.owner.Announce(s.ownersPath())
	}
}

// alive also knows an owner that this process can't see, as from inside a sandbox.
func (s *Store) alive(owner proc.Owner) bool {
	return owner.Alive() || owner.Announced(s.ownersPath())
}

func (s *Store) deadOwners(ctx context.Context) (dead []proc.Owner, _ error) {
	owners, err := query(ctx, s.db, single[proc.Owner],
		`SELECT owner FROM runs WHERE status = 'running' UNION SELECT owner FROM process_trees`)
	for _, owner := range owners {
		if !s.alive(owner) {
			dead = append(dead, owner)
		}
	}
	return dead, err
}

// recover cleans up after every owner that has died, and after no other.
func (s *Store) recover(ctx context.Context) error {
	if s.readOnly {
		return nil
	}
	dead, err := s.deadOwners(ctx)
	for _, owner := range dead {
		if err == nil {
			err = s.cleanUpAfter(ctx, owner)
		}
	}
	return err
}

// cleanUpAfter ends the processes first, so a crash in between forgets none.
func (s *Store) cleanUpAfter(ctx context.Context, owner proc.Owner) error {
	trees, err := s.reachableTrees(ctx, owner)
	if err != nil {
		return err
	}
	var ending sync.WaitGroup
	for _, tree := range trees {
		ending.Go(tree.End)
	}
	ending.Wait()
	sessions, err := query(ctx, s.db, func(x *Session) []any { return []any{&x.Runtime, &x.NativeID} },
		`SELECT runtime, native_id FROM runs JOIN sessions s ON s.key = session WHERE status = 'running' AND owner = ?`, owner)
	if err != nil || len(trees)+len(sessions) == 0 {
		return err
	}
	for _, session := range sessions {
		_ = s.cleanChat(session.Runtime, session.NativeID) // That must not keep the store from opening.
	}
	return s.write(ctx, "mark interrupted runs", func(tx *sql.Tx) error {
		w := newScript(ctx, tx)
		for _, tree := range trees {
			w.exec(`DELETE FROM process_trees WHERE name = ?`, tree)
		}
		// The agent notes things a moment after it tells of them.
		w.exec(`UPDATE runs SET status = ?, ended_at = min(ended_at + 2000, ?) WHERE status = 'running' AND owner = ?`,
			StatusInterrupted, now(), owner)
		return w.err
	})
}

// reachableTrees leaves those of another namespace to a Paddock that can see all
// their processes.
func (s *Store) reachableTrees(ctx context.Context, owner proc.Owner) (trees []proc.Tree, _ error) {
	var tree proc.Tree
	var namespace proc.Namespace
	err := each(ctx, s.db, []any{&tree, &namespace}, func() bool {
		if namespace.Reachable() {
			trees = append(trees, tree)
		}
		return true
	}, `SELECT name, namespace FROM process_trees WHERE owner = ?`, owner)
	return trees, err
}
