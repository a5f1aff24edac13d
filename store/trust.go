package store

import "context"

// Trust returns the user's decisions about this machine's folders, by path: true for
// one that is trusted, and false for one where trust was refused.
func (s *Store) Trust(ctx context.Context) (map[string]bool, error) {
	decisions := map[string]bool{}
	var path string
	var trusted bool
	err := each(ctx, s.db, []any{&path, &trusted}, func() bool {
		decisions[path] = trusted
		return true
	}, `SELECT path, trusted FROM trust WHERE machine = ''`)
	return decisions, during("read the trusted folders", err)
}

// SetTrust trusts a folder, or refuses to.
func (s *Store) SetTrust(ctx context.Context, dir string, trusted bool) error {
	return s.exec(ctx, "save the folder's trust", `INSERT OR REPLACE INTO trust VALUES ('', ?, ?)`, dir, trusted)
}

// ForgetTrust removes the decision about a folder, whichever it was.
func (s *Store) ForgetTrust(ctx context.Context, dir string) error {
	return s.exec(ctx, "save the folder's trust", `DELETE FROM trust WHERE machine = '' AND path = ?`, dir)
}
