package store

import (
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/store/internal/grams"
)

// matchTitles returns the sessions whose title has every word: those that the user has
// named, and those with an agent's title.
func (x *searcher) matchTitles(ctx context.Context, db querier) (named, titled []int64, _ error) {
	condition, args := x.active()
	// An agent's title dates from the session's start, as the prompt that it comes from does.
	wanted := x.wanted()
	// One row of lines is read many times faster than a row for each session.
	const lines = `group_concat(key || ' ' || replace(` + shownTitle + `, char(10), ' '), char(10))`
	var names, titles sql.NullString
	_, err := scan(ctx, db, []any{&names, &titles},
		`SELECT `+lines+` FILTER (WHERE name != ''), `+lines+` FILTER (WHERE name = '') FROM sessions s
		WHERE (name != '' OR started_at BETWEEN ? AND ?) AND `+condition,
		append([]any{wanted.from, wanted.to}, args...)...)
	return x.matchLines(names.String), x.matchLines(titles.String), err
}

// matchLines takes lines of a key and a title, and returns the keys of those that match.
func (x *searcher) matchLines(lines string) (keys []int64) {
	matcher := grams.Matcher{Query: x.query}
	for line := range strings.Lines(lines) {
		number, title, _ := strings.Cut(line, " ")
		if key, err := strconv.ParseInt(number, 10, 64); err == nil && matcher.Match([]byte(title)) {
			keys = append(keys, key)
		}
	}
	return keys
}

// titleHits returns a hit for each of the sessions, the newest first.
func (x *searcher) titleHits(ctx context.Context, db querier, keys []int64, named bool) ([]Hit, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	hits, err := query(ctx, db, func(h *Hit) []any {
		return []any{&h.SessionID, &h.Runtime, &h.Title, &h.Dir, &h.Machine, millis{&h.Timestamp}}
	}, `SELECT `+candidateColumns+`, started_at FROM sessions s WHERE key IN (SELECT value FROM json_each(?))
		ORDER BY started_at DESC, key DESC LIMIT ?`, asJSON(keys), x.mostTitles())
	matcher := grams.Matcher{Query: x.query}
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
	named, titled, err := x.matchTitles(ctx, db)
	if err != nil {
		return err
	}
	titles, err := x.titleHits(ctx, db, titled, false)
	if err != nil {
		return err
	}
	found := map[string]bool{}
	for _, hit := range x.hits {
		found[hit.SessionID] = true
	}
	x.hits = append(x.hits, slices.DeleteFunc(titles, func(hit Hit) bool { return found[hit.SessionID] })...)
	x.sort()
	names, err := x.titleHits(ctx, db, named, true)
	x.hits = slices.Insert(x.hits, 0, names...)
	return err
}
