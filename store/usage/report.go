package usage

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/paddock-app/paddock/internal/folders"
	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/runtimes"
)

// A Grouping says what the rows of a [Report] stand for.
type Grouping string

// The groupings.
const (
	ByDay     Grouping = "day"  // In local time.
	ByWeek    Grouping = "week" // Its key is its Monday.
	ByMonth   Grouping = "month"
	ByModel   Grouping = "model"
	ByProject Grouping = "project" // The session's root.
	ByRuntime Grouping = "runtime"
	ByAccount Grouping = "account" // By its name, across runtimes.
	ByMachine Grouping = "machine"
	BySession Grouping = "session"
)

// DefaultAccount is the key of the accounts that have no name.
const DefaultAccount = "default"

// ThisMachine is the key of the machine that has the store.
const ThisMachine = "local"

// ProjectKey tells the folders of different machines apart, in the way of scp: "server:/srv/shop".
func ProjectKey(machine, root string) string {
	if machine == "" || root == "" {
		return root
	}
	return machine + ":" + root
}

// Groupings lists them all.
var Groupings = []Grouping{ByDay, ByWeek, ByMonth, ByModel, ByProject, ByRuntime, ByAccount, ByMachine, BySession}

// keyOf returns the key of the row that a request belongs to.
func (g Grouping) keyOf(session *Record, r request) string {
	switch g {
	case ByDay, ByWeek, ByMonth:
		return g.keyAt(r.at)
	case ByModel:
		return r.Model
	case ByProject:
		return ProjectKey(session.Machine, session.Root)
	case ByRuntime:
		return session.Runtime
	case ByAccount:
		return cmp.Or(session.Account, DefaultAccount)
	case ByMachine:
		return cmp.Or(session.Machine, ThisMachine)
	default:
		return session.SessionID
	}
}

// IsTime reports whether the rows are stretches of time.
func (g Grouping) IsTime() bool { return g == ByDay || g == ByWeek || g == ByMonth }

// keyAt is keyOf for those.
func (g Grouping) keyAt(millis int64) string {
	at := time.UnixMilli(millis)
	switch g {
	case ByMonth:
		return at.Format("2006-01")
	case ByWeek:
		sinceMonday := (int(at.Weekday()) + 6) % 7
		at = time.Date(at.Year(), at.Month(), at.Day()-sinceMonday, 12, 0, 0, 0, at.Location())
	}
	return at.Format(time.DateOnly)
}

// splits reports whether a request shares a reported cost with one in another row.
func (g Grouping) splits(r request) bool {
	return g.IsTime() && r.shares != span{} && g.keyAt(r.shares.from) != g.keyAt(r.shares.to)
}

// fold gives the same for every spelling of a row's key.
func (g Grouping) fold(key string) string {
	if g == ByProject {
		return folders.Key(key)
	}
	return key
}

// A Slice is one row of a report. Its zero value stands for all of them.
type Slice struct {
	By  Grouping
	Key string
}

func (s Slice) has(session *Record, r request) bool {
	return s.By == "" || s.By.fold(s.By.keyOf(session, r)) == s.By.fold(s.Key)
}

// A Query picks requests, and says how to add them up.
type Query struct {
	// By has a grouping for each report that is wanted.
	By []Grouping
	// Since and Until, unless they are zero, bound the time of a request.
	Since, Until time.Time
	// Only keeps to what makes up one row of another report.
	Only Slice
}

// A Report has times in order, and other rows with the most tokens first.
type Report struct {
	Rows  []Row `json:"rows"`
	Total Spend `json:"total"`
	// Unknown counts the sessions that are left out.
	Unknown []Unknown `json:"unknown,omitempty"`
}

// Unknown counts the sessions of one tool in which it has kept no token counts.
type Unknown struct {
	Runtime  string `json:"runtime"`
	Sessions int    `json:"sessions"`
}

// SortByCost puts the costliest rows first, and those with no price last.
func (r Report) SortByCost() {
	slices.SortStableFunc(r.Rows, func(a, b Row) int { return cmp.Compare(b.Dollars(), a.Dollars()) })
}

// A Row is one day, week, month, model, project, runtime, account, machine or session.
type Row struct {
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

// Dollars is 0 where nothing has a price.
func (s Spend) Dollars() float64 {
	if s.CostUSD == nil {
		return 0
	}
	return *s.CostUSD
}

func (s *Spend) add(r request) {
	if !r.priced {
		s.UnpricedTokens += r.Tokens()
	}
	s.Usage = s.Add(r.Usage)
	s.Model = ""
	s.CostPartial = s.CostUSD != nil && s.UnpricedTokens > 0
}

// A Tally adds up records for a query.
type Tally struct {
	book   *prices.Book
	only   Slice
	period span
	tables []table
	total  Spend
}

// NewTally returns one that has counted nothing yet.
func NewTally(query Query, book *prices.Book) *Tally {
	t := &Tally{book: book, only: query.Only, period: span{from: query.Since.UnixMilli(), to: math.MaxInt64}}
	if !query.Until.IsZero() {
		t.period.to = query.Until.UnixMilli()
	}
	for _, by := range query.By {
		t.tables = append(t.tables, table{by: by, places: map[string]int{}, rows: []Row{}})
	}
	return t
}

// Add counts a session's requests.
func (t *Tally) Add(session *Record) error { return Tallies{t}.Add(session) }

// Tallies are one or more with the same price book, for which each request is priced once.
type Tallies []*Tally

// Add counts a session's requests in each.
func (all Tallies) Add(session *Record) error {
	return session.each(all[0].book, func(r request) {
		for _, t := range all {
			t.count(session, r)
		}
	})
}

func (t *Tally) count(session *Record, r request) {
	if !t.period.has(r.at) || !t.only.has(session, r) {
		return
	}
	if r.sharesCostOutside(t.period) || t.only.By.splits(r) {
		r.CostSource = runtimes.CostEstimated
	}
	t.total.add(r)
	for i := range t.tables {
		t.tables[i].add(session, r)
	}
}

// Total is all that has been counted.
func (t *Tally) Total() Spend { return t.total }

// Reports returns one for each of the query's groupings.
func (t *Tally) Reports() map[Grouping]Report {
	reports := map[Grouping]Report{}
	for _, table := range t.tables {
		reports[table.by] = Report{Rows: table.sorted(), Total: t.total}
	}
	return reports
}

// A table gathers the rows of one report.
type table struct {
	by     Grouping
	places map[string]int
	rows   []Row
}

func (t *table) add(session *Record, r request) {
	key := t.by.keyOf(session, r)
	folded := t.by.fold(key)
	place, known := t.places[folded]
	if !known {
		place = len(t.rows)
		t.places[folded] = place
		t.rows = append(t.rows, Row{Key: key})
	}
	if t.by.splits(r) {
		r.CostSource = runtimes.CostEstimated
	}
	if t.by == BySession {
		t.rows[place].Title = session.Title
	}
	t.rows[place].add(r)
}

func (t *table) sorted() []Row {
	slices.SortFunc(t.rows, func(a, b Row) int {
		if t.by.IsTime() || a.Tokens() == b.Tokens() {
			return cmp.Compare(a.Key, b.Key)
		}
		return cmp.Compare(b.Tokens(), a.Tokens())
	})
	return t.rows
}
