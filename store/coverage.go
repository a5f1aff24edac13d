package store

import (
	"context"
	"slices"

	"github.com/paddock-app/paddock/store/internal/importer"
)

// Coverage says how much of one runtime's own history is in the store.
type Coverage struct {
	Runtime  string `json:"runtime"`
	Sessions int    `json:"sessions"`
	// Outlived counts the sessions of which the agent has no transcript any more.
	Outlived int `json:"outlived"`
	// UnreadableLines were skipped. UnreadableFiles could not be listed, opened or
	// parsed, or have nothing in a known format.
	UnreadableLines int `json:"unreadableLines"`
	UnreadableFiles int `json:"unreadableFiles"`
	// Example is one of the files with a fault.
	Example string `json:"example,omitempty"`
	// Problems are the first of the UnreadableFiles.
	Problems []Problem `json:"problems,omitempty"`
}

// A Problem is a file that could not be read, or a listing that failed.
type Problem struct {
	Path  string `json:"path"`
	Cause string `json:"cause"`
}

const maxProblems = 20

// Coverage reports on each runtime of which any transcript has been seen.
func (s *Store) Coverage(ctx context.Context) ([]Coverage, error) {
	return s.coverage(ctx, `runtime != ?1`, "")
}

// CoverageOf reports on one runtime, and returns nil if none of its transcripts has been seen.
func (s *Store) CoverageOf(ctx context.Context, runtime string) (*Coverage, error) {
	all, err := s.coverage(ctx, `runtime = ?1`, runtime)
	if len(all) == 0 {
		return nil, err
	}
	return &all[0], err
}

// coverage counts the sources that meet a condition with one parameter.
func (s *Store) coverage(ctx context.Context, condition, parameter string) ([]Coverage, error) {
	all, err := query(ctx, s.db, func(c *Coverage) []any {
		return []any{&c.Runtime, &c.Sessions, &c.Outlived, &c.UnreadableLines, &c.Example}
	}, `SELECT runtime, count(DISTINCT session),
		count(DISTINCT session) - count(DISTINCT iif(path != '', session, NULL)),
		sum(iif(path != '', unreadable, 0)), coalesce(max(iif(unreadable > 0, nullif(path, ''), NULL)), '')
		FROM sources WHERE `+condition+`
		AND (path != '' OR session IS NULL OR session NOT IN (SELECT key FROM sessions WHERE far_id != ''))
		GROUP BY runtime`, parameter)
	if err != nil {
		return nil, during("count the imported transcripts", err)
	}
	var runtime string
	var problem Problem
	err = each(ctx, s.db, []any{&runtime, &problem.Path, &problem.Cause}, func() bool {
		if i := slices.IndexFunc(all, func(c Coverage) bool { return c.Runtime == runtime }); i >= 0 {
			all[i].add(problem)
		}
		return true
	}, `SELECT * FROM (
			SELECT runtime, path, iif(problem = '' AND NOT understood AND size > 0, ?2, problem) AS cause FROM sources
			UNION ALL SELECT runtime, c.path, c.problem FROM copies c JOIN sources ON key = source
		) WHERE `+condition+` AND path != '' AND cause NOT IN ('', ?3) ORDER BY path != ?4, path`,
		parameter, notUnderstood, excludedMark, importer.Listing)
	return all, during("count the imported transcripts", err)
}

func (c *Coverage) add(problem Problem) {
	c.UnreadableFiles++
	if len(c.Problems) < maxProblems {
		c.Problems = append(c.Problems, problem)
	}
	c.Example = c.Problems[0].Path
}
