package store

import (
	"context"
	"database/sql"
	"sync"

	"github.com/paddock-app/paddock/internal/proc"
)

// AddTree implements [runtimes.Ledger].
func (s *Store) AddTree(runID, tree string) error {
	_, err := s.db.ExecContext(context.Background(), `INSERT INTO process_trees VALUES (?, ?, ?)`, tree, runID, s.owner)
	return err
}

// RemoveTree implements [runtimes.Ledger].
func (s *Store) RemoveTree(tree string) {
	// A row that stays is removed once this process is gone.
	_, _ = s.db.ExecContext(context.Background(), `DELETE FROM process_trees WHERE name = ?`, tree)
}

// recover cleans up after every owner that has died, and after no other.
func (s *Store) recover(ctx context.Context) error {
	owners, err := query(ctx, s.db, single[proc.Owner], `SELECT owner FROM runs WHERE status = 'running' UNION SELECT owner FROM process_trees`)
	for _, owner := range owners {
		if err == nil && !owner.Alive() {
			err = s.cleanUpAfter(ctx, owner)
		}
	}
	return err
}

// cleanUpAfter ends the processes first, so a crash in between forgets none.
func (s *Store) cleanUpAfter(ctx context.Context, owner proc.Owner) error {
	trees, err := query(ctx, s.db, single[proc.Tree], `SELECT name FROM process_trees WHERE owner = ?`, owner)
	if err != nil {
		return err
	}
	var ending sync.WaitGroup
	for _, tree := range trees {
		ending.Go(tree.End)
	}
	ending.Wait()
	return s.write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM process_trees WHERE owner = ?`, owner); err != nil {
			return err
		}
		// The agent notes things a moment after it tells of them.
		_, err := tx.ExecContext(ctx, `UPDATE runs SET status = ?, ended_at = min(ended_at + 2000, ?) WHERE status = 'running' AND owner = ?`, StatusInterrupted, now(), owner)
		return err
	})
}
