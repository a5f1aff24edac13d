package history

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store"
	"github.com/paddock-app/paddock/store/usage"
)

// Usage adds up the tokens and cost of the requests in a filter's sessions and time.
func (h History) Usage(ctx context.Context, filter store.Filter, by usage.Grouping) (usage.Report, error) {
	reports, err := h.tally(ctx, filter, usage.Query{By: []usage.Grouping{by}})
	if err != nil {
		return usage.Report{}, err
	}
	report := reports[by]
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

// An Overview is the same usage, added up in five ways.
type Overview struct {
	Total   usage.Spend `json:"total"`
	Day     []usage.Row `json:"day"`
	Model   []usage.Row `json:"model"`
	Project []usage.Row `json:"project"`
	Runtime []usage.Row `json:"runtime"`
	Account []usage.Row `json:"account"`
	// Unknown counts the sessions that are left out.
	Unknown []usage.Unknown `json:"unknown,omitempty"`
}

// Overview reads the history once.
func (h History) Overview(ctx context.Context, filter store.Filter) (Overview, error) {
	groupings := []usage.Grouping{usage.ByDay, usage.ByModel, usage.ByProject, usage.ByRuntime, usage.ByAccount}
	reports, err := h.tally(ctx, filter, usage.Query{By: groupings})
	unknown, unknownErr := h.unknownUsage(ctx, filter)
	return Overview{
		Unknown: unknown,
		Total:   reports[usage.ByDay].Total,
		Day:     reports[usage.ByDay].Rows,
		Model:   reports[usage.ByModel].Rows,
		Project: reports[usage.ByProject].Rows,
		Runtime: reports[usage.ByRuntime].Rows,
		Account: reports[usage.ByAccount].Rows,
	}, cmp.Or(err, unknownErr)
}

// TopSessions are those that used most, out of Count.
type TopSessions struct {
	usage.Report
	Count int `json:"count"`
}

// TopSessions returns the sessions behind one row of an overview, each with its share of that row.
func (h History) TopSessions(ctx context.Context, filter store.Filter, row usage.Slice) (TopSessions, error) {
	const mostShown = 100
	reports, err := h.tally(ctx, filter, usage.Query{By: []usage.Grouping{usage.BySession}, Only: row})
	top := TopSessions{Report: reports[usage.BySession]}
	top.Count = len(top.Rows)
	top.Rows = top.Rows[:min(top.Count, mostShown)]
	return top, err
}

// tally takes the query's time from the filter.
func (h History) tally(
	ctx context.Context, filter store.Filter, query usage.Query,
) (map[usage.Grouping]usage.Report, error) {
	err := h.complete(ctx, &filter)
	for _, by := range query.By {
		err = errors.Join(err, problem.Invalid(suggest.Check("grouping", by, usage.Groupings)))
	}
	if err != nil {
		return nil, err
	}
	book, err := h.priceBook()
	if err != nil {
		return nil, problem.Invalid(err)
	}
	query.Since, query.Until = filter.Since, filter.Until
	tally := usage.NewTally(query, book)
	err = h.store.EachUsage(ctx, filter, tally.Add)
	return tally.Reports(), err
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
