package history

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/timeparse"
	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store"
	"github.com/paddock-app/paddock/store/usage"
)

// Usage adds up the tokens and cost of the requests in a filter's sessions and time.
func (h History) Usage(ctx context.Context, filter store.Filter, by usage.Grouping) (usage.Report, error) {
	tallies, err := h.tally(ctx, filter, queryIn(filter, by))
	if err != nil {
		return usage.Report{}, err
	}
	report := tallies[0].Reports()[by]
	report.Unknown, err = h.unknownUsage(ctx, filter)
	return report, err
}

// mayLackTokens holds for a user's own source too.
func (h History) mayLackTokens(runtime string) bool {
	if i := slices.IndexFunc(h.agents, func(agent transcript.Agent) bool { return agent.ID == runtime }); i >= 0 {
		return h.agents[i].MayLackTokens
	}
	_, err := h.registry.Lookup(runtime)
	return err != nil
}

// unknownUsage counts the sessions that a report leaves out, since their tokens are unknown.
func (h History) unknownUsage(ctx context.Context, filter store.Filter) ([]usage.Unknown, error) {
	if err := h.complete(ctx, &filter); err != nil {
		return nil, err
	}
	all, err := h.store.WithoutUsage(ctx, filter)
	return slices.DeleteFunc(all, func(u usage.Unknown) bool { return !h.mayLackTokens(u.Runtime) }), err
}

// Previous is the usage in the period that [timeparse.Before] gives.
type Previous struct {
	Since time.Time   `json:"since"`
	Until time.Time   `json:"until"`
	Total usage.Spend `json:"total"`
}

// A Summary is a report with what puts it in proportion.
type Summary struct {
	usage.Report
	// Previous is nil for a time that has no start.
	Previous *Previous `json:"previous,omitempty"`
	Budget   *Budget   `json:"budget,omitempty"`
}

// Summary is Usage, with the period before and the monthly budget.
func (h History) Summary(ctx context.Context, filter store.Filter, by usage.Grouping) (Summary, error) {
	tallies, previous, err := h.tallyWithPrevious(ctx, filter, queryIn(filter, by))
	if err != nil {
		return Summary{}, err
	}
	summary := Summary{Report: tallies[0].Reports()[by], Previous: previous}
	if summary.Unknown, err = h.unknownUsage(ctx, filter); err != nil {
		return Summary{}, err
	}
	summary.Budget, err = h.Budget(ctx)
	return summary, err
}

// An Overview is the same usage, added up in every way.
type Overview struct {
	// Since and Until are the filter's.
	Since    time.Time   `json:"since,omitzero"`
	Until    time.Time   `json:"until,omitzero"`
	Total    usage.Spend `json:"total"`
	Previous *Previous   `json:"previous,omitempty"`
	Day      []usage.Row `json:"day"`
	Week     []usage.Row `json:"week"`
	Month    []usage.Row `json:"month"`
	Model    []usage.Row `json:"model"`
	Project  []usage.Row `json:"project"`
	Runtime  []usage.Row `json:"runtime"`
	Account  []usage.Row `json:"account"`
	Machine  []usage.Row `json:"machine"`
	// Session has the costliest.
	Session []usage.Row `json:"session"`
	// Calendar has the days of the last year, whatever the filter's time.
	Calendar []usage.Row `json:"calendar"`
	// Unknown counts the sessions that are left out.
	Unknown []usage.Unknown `json:"unknown,omitempty"`
}

// Overview reads the history once.
func (h History) Overview(ctx context.Context, filter store.Filter) (Overview, error) {
	const costliest, calendarDays = 10, 53 * 7
	year := usage.Query{By: []usage.Grouping{usage.ByDay}, Since: time.Now().AddDate(0, 0, -calendarDays)}
	tallies, previous, err := h.tallyWithPrevious(ctx, filter, queryIn(filter, usage.Groupings...), year)
	if err != nil {
		return Overview{}, err
	}
	reports := tallies[0].Reports()
	sessions := reports[usage.BySession]
	sessions.SortByCost()
	unknown, err := h.unknownUsage(ctx, filter)
	return Overview{
		Since: filter.Since, Until: filter.Until, Total: tallies[0].Total(), Previous: previous,
		Day:      reports[usage.ByDay].Rows,
		Week:     reports[usage.ByWeek].Rows,
		Month:    reports[usage.ByMonth].Rows,
		Model:    reports[usage.ByModel].Rows,
		Project:  reports[usage.ByProject].Rows,
		Runtime:  reports[usage.ByRuntime].Rows,
		Account:  reports[usage.ByAccount].Rows,
		Machine:  reports[usage.ByMachine].Rows,
		Session:  sessions.Rows[:min(len(sessions.Rows), costliest)],
		Calendar: tallies[1].Reports()[usage.ByDay].Rows,
		Unknown:  unknown,
	}, err
}

// TopSessions are those that used most, out of Count.
type TopSessions struct {
	usage.Report
	Count int `json:"count"`
}

// TopSessions returns the sessions behind one row of an overview, each with its share of that row.
func (h History) TopSessions(ctx context.Context, filter store.Filter, row usage.Slice) (TopSessions, error) {
	const mostShown = 100
	query := queryIn(filter, usage.BySession)
	query.Only = row
	tallies, err := h.tally(ctx, filter, query)
	if err != nil {
		return TopSessions{}, err
	}
	top := TopSessions{Report: tallies[0].Reports()[usage.BySession]}
	top.Count = len(top.Rows)
	top.Rows = top.Rows[:min(top.Count, mostShown)]
	return top, nil
}

// A ToolUse says how often a tool was called, and how often that failed.
type ToolUse struct {
	Tool     string `json:"tool"`
	Calls    int    `json:"calls"`
	Failures int    `json:"failures"`
}

// Tools lists those that were called in a filter's sessions and time, the most failures first.
func (h History) Tools(ctx context.Context, filter store.Filter) ([]ToolUse, error) {
	if err := h.complete(ctx, &filter); err != nil {
		return nil, err
	}
	uses, err := h.store.ToolUses(ctx, filter)
	return viewsOf(uses, func(use store.ToolUse) ToolUse { return ToolUse(use) }), err
}

func queryIn(filter store.Filter, by ...usage.Grouping) usage.Query {
	return usage.Query{By: by, Since: filter.Since, Until: filter.Until}
}

func (h History) tallyWithPrevious(
	ctx context.Context, filter store.Filter, queries ...usage.Query,
) (usage.Tallies, *Previous, error) {
	if filter.Since.IsZero() {
		tallies, err := h.tally(ctx, filter, queries...)
		return tallies, nil, err
	}
	since, until := timeparse.Before(filter.Since, filter.Until, time.Now())
	tallies, err := h.tally(ctx, filter, append(queries, usage.Query{Since: since, Until: until})...)
	if err != nil {
		return nil, nil, err
	}
	return tallies, &Previous{Since: since, Until: until, Total: tallies[len(queries)].Total()}, nil
}

// tally reads the filter's sessions once, for all the queries. Each has its own time.
func (h History) tally(ctx context.Context, filter store.Filter, queries ...usage.Query) (usage.Tallies, error) {
	err := h.complete(ctx, &filter)
	for _, by := range queries[0].By {
		err = errors.Join(err, problem.Invalid(suggest.Check("grouping", by, usage.Groupings)))
	}
	if err != nil {
		return nil, err
	}
	book, err := h.priceBook()
	if err != nil {
		return nil, problem.Invalid(err)
	}
	var tallies usage.Tallies
	for _, query := range queries {
		tallies = append(tallies, usage.NewTally(query, book))
	}
	return tallies, h.store.EachUsage(ctx, filter, tallies.Add)
}

// priceBook has the user's prices.json beside the database, and the built-in table.
func (h History) priceBook() (*prices.Book, error) {
	return prices.OpenBook(filepath.Dir(h.store.Path()))
}

// withUsage returns the sessions as they are shown, also with an error.
func (h History) withUsage(ctx context.Context, stored []store.Session) ([]Session, error) {
	sessions := viewsOf(stored, sessionOf)
	if len(sessions) == 0 {
		return sessions, nil
	}
	var filter store.Filter
	byID := make(map[string]*Session, len(sessions))
	for i := range sessions {
		filter.IDs = append(filter.IDs, sessions[i].ID)
		byID[sessions[i].ID] = &sessions[i]
	}
	book, _ := h.priceBook() // A broken file is for Usage to report.
	err := h.store.EachUsage(ctx, filter, func(record *usage.Record) (err error) {
		byID[record.SessionID].Usage, err = record.Total(book)
		return err
	})
	for i, session := range sessions {
		sessions[i].TokensUnknown = session.Usage.Tokens() == 0 && h.mayLackTokens(session.Runtime)
	}
	return sessions, err
}
