package store

import (
	"context"
	"database/sql"
	"slices"

	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/internal/store/internal/pack"
	"github.com/paddock-app/paddock/internal/transcript"
	"github.com/paddock-app/paddock/runtimes"
)

// A request is one call of a model.
type request struct {
	runtimes.Usage
	at int64
	// priced is set also where a later request of the turn carries the cost.
	priced bool
}

// A runTally has a run's requests as Paddock saw them, and as the agent wrote them down.
type runTally struct {
	span
	recorded, native []request
}

// fuller returns the better of the two accounts. A run that was cut off may have
// missed its last requests, and a transcript has neither the agent's side calls
// nor its own figure for the cost.
func (t *runTally) fuller() []request {
	var recorded, native runtimes.Usage
	for _, r := range t.recorded {
		recorded = recorded.Add(r.Usage)
	}
	for _, r := range t.native {
		native = native.Add(r.Usage)
	}
	if native.Tokens() > recorded.Tokens() || native.Tokens() == recorded.Tokens() && recorded.CostUSD == nil {
		return t.native
	}
	for i := range t.recorded {
		t.recorded[i].priced = t.recorded[i].priced || recorded.CostSource == runtimes.CostReported
	}
	return t.recorded
}

// spender is what a report needs of the session s.
const spender = `s.key, s.id, s.runtime, s.cwd, iif(s.name = '', s.title, s.name)`

func spenderFields(s *Session, more ...any) []any {
	return append([]any{&s.key, &s.ID, &s.Runtime, &s.Dir, &s.Title}, more...)
}

// eachRequest visits each request of the sessions s that meet a condition, once.
func (s *Store) eachRequest(ctx context.Context, book *prices.Book, condition string, args []any, visit func(*Session, request)) error {
	return s.read(ctx, func(db querier) error {
		ran, tallies, err := recordedRequests(ctx, db, condition, args)
		if err != nil {
			return err
		}
		var session Session
		var data sql.RawBytes
		var stored []transcript.Usage
		err = each(ctx, db, spenderFields(&session, &data), func() bool {
			runs := tallies[session.key]
			stored = pack.AppendRequests(stored[:0], data)
			for _, u := range stored {
				r := importedRequest(u, book)
				if i := slices.IndexFunc(runs, func(t *runTally) bool { return t.has(r.at) }); i >= 0 {
					runs[i].native = append(runs[i].native, r)
				} else {
					visit(&session, r)
				}
			}
			return true
		}, `SELECT `+spender+`, data FROM sessions s JOIN sources ON session = s.key JOIN requests ON source = sources.key WHERE `+condition, args...)
		for i := range ran {
			for _, tally := range tallies[ran[i].key] {
				for _, r := range tally.fuller() {
					// The run found no price in the table, but the user may have given one since.
					r.estimate(book.Own(r.Model))
					visit(&ran[i], r)
				}
			}
		}
		return err
	})
}

// recordedRequests returns the sessions that have runs, and the runs by session.
func recordedRequests(ctx context.Context, db querier, condition string, args []any) (ran []Session, bySession map[int64][]*runTally, _ error) {
	var session Session
	var run int64
	var took span
	byRun, bySession := map[int64]*runTally{}, map[int64][]*runTally{}
	if err := each(ctx, db, spenderFields(&session, &run, &took.from, &took.to), func() bool {
		if bySession[session.key] == nil {
			ran = append(ran, session)
		}
		byRun[run] = &runTally{span: took}
		bySession[session.key] = append(bySession[session.key], byRun[run])
		return true
	}, `SELECT `+spender+`, r.key, r.started_at, `+endOfRun+` FROM runs r JOIN sessions s ON s.key = r.session WHERE `+condition+` ORDER BY r.key`, args...); err != nil {
		return nil, nil, err
	}
	var r request
	err := each(ctx, db, []any{
		&run, &r.at, &r.Model, &r.InputTokens, &r.OutputTokens, &r.CacheReadTokens, &r.CacheWriteTokens, &r.CacheWrite1hTokens, &r.ReasoningTokens, &r.CostUSD, &r.CostSource,
	}, func() bool {
		r.priced = r.CostUSD != nil
		byRun[run].recorded = append(byRun[run].recorded, r)
		return true
	}, `SELECT run, at, model, input, output, cache_read, cache_write, cache_write_1h, reasoning, cost_usd, coalesce(cost_source, '')
		FROM usage u JOIN sessions s ON s.key = u.session WHERE `+condition+` ORDER BY u.rowid`, args...)
	return ran, bySession, err
}

func importedRequest(u transcript.Usage, book *prices.Book) request {
	r := request{at: u.At, Usage: runtimes.Usage{
		Model: u.Model, InputTokens: u.Input, OutputTokens: u.Output, ReasoningTokens: u.Reasoning,
		CacheReadTokens: u.CacheRead, CacheWriteTokens: u.CacheWrite, CacheWrite1hTokens: u.CacheWrite1h,
	}}
	if u.CostUSD != nil {
		r.CostUSD, r.CostSource, r.priced = u.CostUSD, runtimes.CostReported, true
	}
	r.estimate(book.On(u.Model, u.At))
	return r
}

// estimate gives a request that has no cost one, if there is a price.
func (r *request) estimate(price *prices.Price) {
	if !r.priced && price != nil {
		r.priced, r.CostSource, r.CostUSD = true, runtimes.CostEstimated, new(price.Cost(prices.Tokens{
			Input: r.InputTokens, Output: r.OutputTokens, CacheRead: r.CacheReadTokens, CacheWrite: r.CacheWriteTokens, CacheWrite1h: r.CacheWrite1hTokens,
		}))
	}
}
