package store

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/store/internal/grams"
)

// searchTitles returns a hit for each session whose title has every word, the newest
// first. With named it takes the titles that the user gave, and else the agents'.
func (x *searcher) searchTitles(ctx context.Context, db querier, named bool) ([]Hit, error) {
	condition, args := x.active()
	if named {
		condition += ` AND name != ''`
	} else {
		// An agent's title dates from the session's start, as the prompt that it comes from does.
		wanted := x.wanted()
		condition += ` AND name = '' AND started_at BETWEEN ? AND ?`
		args = append(args, wanted.from, wanted.to)
	}
	// One row of lines is read many times faster than a row for each session.
	const line = `key || ' ' || replace(` + shownTitle + `, char(10), ' ')`
	lines, err := query(ctx, db, single[string],
		`SELECT coalesce(group_concat(`+line+`, char(10)), '') FROM sessions s WHERE `+condition, args...)
	if err != nil {
		return nil, err
	}
	matcher := grams.Matcher{Query: x.query}
	var keys []int64
	for line := range strings.Lines(lines[0]) {
		number, title, _ := strings.Cut(line, " ")
		if key, err := strconv.ParseInt(number, 10, 64); err == nil && matcher.Match([]byte(title)) {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return nil, nil
	}
	hits, err := query(ctx, db, func(h *Hit) []any {
		return []any{&h.SessionID, &h.Runtime, &h.Title, &h.Dir, &h.Machine, millis{&h.Timestamp}}
	}, `SELECT `+candidateColumns+`, started_at FROM sessions s WHERE key IN (SELECT value FROM json_each(?))
		ORDER BY started_at DESC, key DESC LIMIT ?`, asJSON(keys), x.mostTitles())
	for i := range hits {
		if title := []byte(hits[i].Title); matcher.Match(title) {
			hits[i].Snippet, hits[i].Marks = matcher.Snippet(title)
		}
		hits[i].InTitle = true
		hits[i].isName = named
	}
	return hits, err
}

// mostTitles leaves enough to fill the limit, once those of the sessions with other hits are dropped.
func (x *searcher) mostTitles() int {
	if x.Limit <= 0 {
		return -1
	}
	return 2 * (x.Limit + 1)
}

// addTitles adds the hits in titles to the sorted ones in messages.
// A name that the user gave comes first. An agent's title, which is mostly the first
// prompt again, counts only for a session with no other hit.
func (x *searcher) addTitles(ctx context.Context, db querier) error {
	if x.Role != "" {
		return nil
	}
	titles, err := x.searchTitles(ctx, db, false)
	if err != nil {
		return err
	}
	found := map[string]bool{}
	for _, hit := range x.hits {
		found[hit.SessionID] = true
	}
	x.hits = append(x.hits, slices.DeleteFunc(titles, func(hit Hit) bool { return found[hit.SessionID] })...)
	x.sort()
	names, err := x.searchTitles(ctx, db, true)
	x.hits = slices.Insert(x.hits, 0, names...)
	return err
}
