package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A request is one call of a model.
type request struct {
	runtimes.Usage
	at int64
	// priced is set also where a later request of the turn carries the cost.
	priced bool
	// special is set for a tier other than the standard one.
	special bool
	// shares is the time of the requests among which one reported cost was divided.
	shares span
}

// A runTally has a run's requests as Paddock saw them, and as the agent wrote them down.
type runTally struct {
	span
	recorded, native []request
}

// fuller returns the better of the two accounts. A run that was cut off may have
// missed its last requests, and a transcript may lack the agent's side calls
// and its own figure for the cost.
func (t *runTally) fuller() []request {
	var recorded, native runtimes.Usage
	for _, r := range t.recorded {
		recorded = recorded.Add(r.Usage)
	}
	for _, r := range t.native {
		native = native.Add(r.Usage)
	}
	// A run's own estimate is at the standard rate.
	special := slices.ContainsFunc(t.native, func(r request) bool { return r.special })
	betterPriced := recorded.CostUSD == nil || special && recorded.CostSource == runtimes.CostEstimated
	if native.Tokens() > recorded.Tokens() || native.Tokens() == recorded.Tokens() && betterPriced {
		return t.native
	}
	reported := false // A turn's cost covers the requests before it, and none after.
	for i, r := range slices.Backward(t.recorded) {
		reported = reported || r.CostSource == runtimes.CostReported
		t.recorded[i].priced = r.priced || reported
	}
	return t.recorded
}

// spender is what a report needs of the session s.
const spender = `s.key, s.id, s.runtime, s.root, iif(s.name = '', s.title, s.name)`

func spenderFields(s *Session, more ...any) []any {
	return append([]any{&s.key, &s.ID, &s.Runtime, &s.Root, &s.Title}, more...)
}

// eachRequest visits each request of the sessions s that meet a condition, once.
func (s *Store) eachRequest(ctx context.Context, book *prices.Book, condition string, args []any, visit func(*Session, request)) error {
	return s.read(ctx, "read the usage", func(db querier) error {
		ran, tallies, err := recordedRequests(ctx, db, condition, args)
		if err != nil {
			return err
		}
		err = eachImported(ctx, db, book, condition, args, func(session *Session, r request) {
			runs := tallies[session.key]
			if i := slices.IndexFunc(runs, func(t *runTally) bool { return t.has(r.at) }); i >= 0 {
				runs[i].native = append(runs[i].native, r)
			} else {
				visit(session, r)
			}
		})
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

// eachImported visits the requests in transcripts, a session at a time.
func eachImported(
	ctx context.Context, db querier, book *prices.Book, condition string, args []any, visit func(*Session, request),
) error {
	var session, next Session
	var stored ledger
	var failure error
	flush := func() {
		var requests []request
		requests, failure = stored.priced(book, func() (ledger, error) { return ancestorsLedger(ctx, db, session.ID) })
		for _, r := range requests {
			visit(&session, r)
		}
		stored = ledger{requests: stored.requests[:0]}
	}
	var data sql.RawBytes
	err := each(ctx, db, spenderFields(&next, &data), func() bool {
		if next.key != session.key {
			flush()
			session = next
		}
		stored.add(data)
		return failure == nil
	}, `SELECT `+spender+`, data FROM sessions s JOIN sources ON session = s.key JOIN requests ON source = sources.key
		WHERE `+condition+` ORDER BY s.key`, args...)
	if err != nil || failure != nil {
		return cmp.Or(err, failure)
	}
	flush()
	return failure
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
	if u.Tier == "" {
		r.estimate(book.On(u.Model, u.At))
		return r
	}
	r.Model, r.special = prices.TierName(u.Model, u.Tier), true
	r.estimate(book.OnTier(u.Model, u.Tier, u.At, u.Tokens()-u.Output))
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
