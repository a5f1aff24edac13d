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
	ByProject Grouping = "project" // The session's root.
	ByRuntime Grouping = "runtime"
	BySession Grouping = "session"
)

// fold gives the same for every spelling of a row's key.
func (g Grouping) fold(key string) string {
	if g == ByProject {
		return FolderKey(key)
	}
	return key
}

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
	if !r.priced {
		s.UnpricedTokens += r.Tokens()
	}
	s.Usage = s.Add(r.Usage)
	s.Model = ""
	s.CostPartial = s.CostUSD != nil && s.UnpricedTokens > 0
}

// Usage counts each model request once. Its cost is what the agent reported, else
// an estimate at the price of its day, from the prices.json beside the database or
// the built-in table.
func (s *Store) Usage(ctx context.Context, q UsageQuery) (UsageReport, error) {
	reports, err := s.UsageBy(ctx, q, q.By)
	return reports[q.By], err
}

// UsageBy gives a report for each grouping, from one pass. The query's By is not used.
func (s *Store) UsageBy(ctx context.Context, q UsageQuery, groupings ...Grouping) (map[Grouping]UsageReport, error) {
	tallies := make([]tally, len(groupings))
	for i, by := range groupings {
		keyOf, err := keyFunc(by)
		if err != nil {
			return nil, err
		}
		tallies[i] = tally{by, keyOf, map[string]int{}, []UsageRow{}}
	}
	onlyKeyOf, err := keyFunc(cmp.Or(q.Only.By, BySession))
	if err != nil {
		return nil, err
	}
	book, err := prices.OpenBook(filepath.Dir(s.path))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", runtimes.ErrInvalid, err)
	}
	var total Spend
	span := q.span()
	condition, args := q.where()
	err = s.eachRequest(ctx, book, condition, args, func(session *Session, r request) {
		if !span.has(r.at) || q.Only.By != "" && q.Only.By.fold(onlyKeyOf(session, r)) != q.Only.By.fold(q.Only.Key) {
			return
		}
		if r.sharesCostOutside(span) || q.Only.By == ByDay && r.sharesCostAcrossDays() {
			r.CostSource = runtimes.CostEstimated
		}
		total.add(r)
		for i := range tallies {
			tallies[i].add(session, r)
		}
	})
	reports := map[Grouping]UsageReport{}
	for _, t := range tallies {
		reports[t.by] = UsageReport{t.sorted(), total}
	}
	return reports, err
}

// A tally gathers the rows of one report.
type tally struct {
	by     Grouping
	keyOf  func(*Session, request) string
	places map[string]int
	rows   []UsageRow
}

func (t *tally) add(session *Session, r request) {
	key := t.keyOf(session, r)
	folded := t.by.fold(key)
	place, known := t.places[folded]
	if !known {
		place = len(t.rows)
		t.places[folded] = place
		t.rows = append(t.rows, UsageRow{Key: key})
	}
	if t.by == ByDay && r.sharesCostAcrossDays() {
		r.CostSource = runtimes.CostEstimated
	}
	if t.by == BySession {
		t.rows[place].Title = session.Title
	}
	t.rows[place].add(r)
}

func (t *tally) sorted() []UsageRow {
	slices.SortFunc(t.rows, func(a, b UsageRow) int {
		if t.by == ByDay || a.Tokens() == b.Tokens() {
			return cmp.Compare(a.Key, b.Key)
		}
		return cmp.Compare(b.Tokens(), a.Tokens())
	})
	return t.rows
}

func keyFunc(by Grouping) (func(*Session, request) string, error) {
	switch by {
	case ByDay:
		return func(_ *Session, r request) string { return time.UnixMilli(r.at).Format(time.DateOnly) }, nil
	case ByModel:
		return func(_ *Session, r request) string { return r.Model }, nil
	case ByProject:
		return func(s *Session, _ request) string { return s.Root }, nil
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
	keys, spent := make([]int64, len(sessions)), make(map[int64]*Spend, len(sessions))
	for i := range sessions {
		keys[i], spent[sessions[i].key] = sessions[i].key, &Spend{}
	}
	book, _ := prices.OpenBook(filepath.Dir(s.path)) // A broken file is for Usage to report.
	condition := `s.key IN (SELECT value FROM json_each(?))`
	err := s.eachRequest(ctx, book, condition, []any{asJSON(keys)}, func(session *Session, r request) {
		sum := spent[session.key]
		model := cmp.Or(sum.Model, r.Model)
		sum.add(r)
		sum.Model = model
	})
	for i := range sessions {
		sessions[i].Usage = spent[sessions[i].key].Usage
	}
	return err
}
