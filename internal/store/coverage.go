package store

import "context"

// Coverage says how much of one runtime's own history is in the store.
type Coverage struct {
	Runtime  string `json:"runtime"`
	Sessions int    `json:"sessions"`
	// Outlived counts the sessions of which the agent has no transcript any more.
	Outlived int `json:"outlived"`
	// UnreadableLines were skipped. UnreadableFiles could not be opened or parsed,
	// or are large and yet have no message in a known format.
	UnreadableLines int `json:"unreadableLines"`
	UnreadableFiles int `json:"unreadableFiles"`
	// Example is one of the files with a fault.
	Example string `json:"example,omitempty"`
}

// Coverage reports on each runtime of which any transcript has been seen.
func (s *Store) Coverage(ctx context.Context) ([]Coverage, error) {
	return query(ctx, s.db, func(c *Coverage) []any {
		return []any{&c.Runtime, &c.Sessions, &c.Outlived, &c.UnreadableLines, &c.UnreadableFiles, &c.Example}
	}, `SELECT runtime, count(DISTINCT session), count(DISTINCT session) - count(DISTINCT iif(path != '', session, NULL)),
		sum(iif(path != '', unreadable, 0)), sum(failed), coalesce(max(iif(failed OR unreadable > 0, nullif(path, ''), NULL)), '')
		FROM (SELECT *, path != '' AND (problem NOT IN ('', ?1) OR problem = '' AND session IS NULL AND size > 65536 AND key IN (SELECT source FROM cursors)) AS failed FROM sources)
		GROUP BY runtime`, excludedMark)
}
