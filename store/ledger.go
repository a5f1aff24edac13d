package store

import (
	"context"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/store/internal/recovery"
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

func (s *Store) owners() recovery.Owners { return recovery.Owners(s.path + ".owners") }

// announce comes before this process's name is written to any row.
func (s *Store) announce() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.retire == nil {
		s.retire = s.owners().Announce(s.owner)
	}
}

// recover cleans up after the programs that have crashed.
func (s *Store) recover(ctx context.Context) error {
	if s.readOnly {
		return nil
	}
	return during("look for interrupted runs", s.owners().CleanUp(ctx, crashLedger{s}))
}

// crashLedger implements [recovery.Ledger].
type crashLedger struct{ *Store }

func (l crashLedger) Owners(ctx context.Context) ([]proc.Owner, error) {
	return query(ctx, l.db, single[proc.Owner],
		`SELECT owner FROM runs WHERE status = 'running' UNION SELECT owner FROM process_trees`)
}

func (l crashLedger) Trees(ctx context.Context, owner proc.Owner) (map[proc.Tree]proc.Namespace, error) {
	trees := map[proc.Tree]proc.Namespace{}
	var tree proc.Tree
	var namespace proc.Namespace
	err := each(ctx, l.db, []any{&tree, &namespace}, func() bool {
		trees[tree] = namespace
		return true
	}, `SELECT name, namespace FROM process_trees WHERE owner = ?`, owner)
	return trees, err
}

func (l crashLedger) Release(ctx context.Context, owner proc.Owner, ended []proc.Tree) error {
	sessions, err := query(ctx, l.db, func(x *Session) []any { return []any{&x.Runtime, &x.NativeID} },
		`SELECT runtime, native_id FROM runs JOIN sessions s ON s.key = session
		WHERE status = 'running' AND owner = ?`, owner)
	if err != nil || len(ended) == 0 && len(sessions) == 0 {
		return err
	}
	for _, session := range sessions {
		_ = l.cleanChat(session.Runtime, session.NativeID) // That must not keep the store from opening.
	}
	return l.change(ctx, "mark interrupted runs", func(w *script) {
		for _, tree := range ended {
			w.exec(`DELETE FROM process_trees WHERE name = ?`, tree)
		}
		// The agent notes things a moment after it tells of them.
		w.exec(`UPDATE runs SET status = ?, ended_at = min(ended_at + 2000, ?) WHERE status = 'running' AND owner = ?`,
			StatusInterrupted, now(), owner)
	})
}

// Trees lists the process trees of every run that shares the store.
func (s *Store) Trees(ctx context.Context) ([]proc.Tree, error) {
	trees, err := query(ctx, s.db, single[proc.Tree], `SELECT name FROM process_trees`)
	return trees, during("list the runs' processes", err)
}
