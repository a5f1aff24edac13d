package store

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/runtimes"
)

// A Grouping says what the rows of a [UsageReport] stand for.
type Grouping string

// The groupings.
const (
	ByDay     Grouping = "day" // In local time.
	ByModel   Grouping = "model"
	ByProject Grouping = "project" // The session's folder.
	ByRuntime Grouping = "runtime"
	BySession Grouping = "session"
)

// A UsageQuery picks model requests, and says how to add them up.
type UsageQuery struct {
	By Grouping
	// Only, if its By is set, keeps to what makes up one row of another report.
	Only struct {
		By  Grouping
		Key string
	}
	// Filter's Limit and Offset are not used.
	Filter
}

// A UsageReport has days in order, and other rows with the most tokens first.
type UsageReport struct {
	Rows  []UsageRow `json:"rows"`
	Total Spend      `json:"total"`
}

// A UsageRow is one day, model, folder, runtime or session.
type UsageRow struct {
	Key string `json:"key"`
	// Title is set for a session.
	Title string `json:"title,omitempty"`
	Spend
}

// Spend is usage whose cost leaves out the tokens that have no price.
type Spend struct {
	runtimes.Usage
	UnpricedTokens int64 `json:"unpricedTokens"`
}

func (s *Spend) add(r request) {
	if r.Model = ""; !r.priced {
		s.UnpricedTokens += r.Tokens()
	}
	s.Usage = s.Add(r.Usage)
}

// Usage counts each model request once. Its cost is what the agent reported, else
// an estimate at the price of its day, from the prices.json beside the database or
// the built-in table.
func (s *Store) Usage(ctx context.Context, q UsageQuery) (UsageReport, error) {
	keyOf, err := keyFunc(q.By)
	if err != nil {
		return UsageReport{}, err
	}
	onlyKeyOf, err := keyFunc(cmp.Or(q.Only.By, q.By))
	if err != nil {
		return UsageReport{}, err
	}
	book, err := prices.OpenBook(filepath.Dir(s.path))
	if err != nil {
		return UsageReport{}, fmt.Errorf("%w: %w", runtimes.ErrInvalid, err)
	}
	report, places, span := UsageReport{Rows: []UsageRow{}}, map[string]int{}, q.span()
	condition, args := q.where()
	err = s.eachRequest(ctx, book, condition, args, func(session *Session, r request) {
		if !span.has(r.at) || q.Only.By != "" && onlyKeyOf(session, r) != q.Only.Key {
			return
		}
		key := keyOf(session, r)
		place, known := places[key]
		if !known {
			place, places[key], report.Rows = len(report.Rows), len(report.Rows), append(report.Rows, UsageRow{Key: key})
		}
		if q.By == BySession {
			report.Rows[place].Title = session.Title
		}
		report.Rows[place].add(r)
		report.Total.add(r)
	})
	slices.SortFunc(report.Rows, func(a, b UsageRow) int {
		if q.By == ByDay || a.Tokens() == b.Tokens() {
			return cmp.Compare(a.Key, b.Key)
		}
		return cmp.Compare(b.Tokens(), a.Tokens())
	})
	return report, err
}

func keyFunc(by Grouping) (func(*Session, request) string, error) {
	switch by {
	case ByDay:
		return func(_ *Session, r request) string { return time.UnixMilli(r.at).Format(time.DateOnly) }, nil
	case ByModel:
		return func(_ *Session, r request) string { return r.Model }, nil
	case ByProject:
		return func(s *Session, _ request) string { return s.Dir }, nil
	case ByRuntime:
		return func(s *Session, _ request) string { return s.Runtime }, nil
	case BySession:
		return func(s *Session, _ request) string { return s.ID }, nil
	default:
		return nil, fmt.Errorf("%w: usage can't be grouped by %q", runtimes.ErrInvalid, by)
	}
}

// addUsage fills in the sessions' usage.
func (s *Store) addUsage(ctx context.Context, sessions []Session) error {
	keys, byKey := make([]int64, len(sessions)), make(map[int64]*Session, len(sessions))
	for i := range sessions {
		keys[i], byKey[sessions[i].key] = sessions[i].key, &sessions[i]
	}
	book, _ := prices.OpenBook(filepath.Dir(s.path)) // A broken file is for Usage to report.
	return s.eachRequest(ctx, book, `s.key IN (SELECT value FROM json_each(?))`, []any{asJSON(keys)}, func(session *Session, r request) {
		byKey[session.key].Usage = byKey[session.key].Usage.Add(r.Usage)
	})
}
