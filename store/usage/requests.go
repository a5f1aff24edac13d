// Package usage prices the model requests that the store has recorded, and adds them
// up. It counts each request once, whether Paddock saw it, the agent wrote it down, or both.
// A cost is what the agent reported, else an estimate at the price of its day.
package usage

import (
	"cmp"
	"math"
	"slices"

	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A Record is all that is stored of one session's usage.
type Record struct {
	SessionID, Runtime, Account, Machine, Root, Title string
	// Runs are those that Paddock made.
	Runs []*Run
	// Imported has the usage in each of the session's transcripts.
	Imported [][]transcript.Usage
	// Ancestors reads that of the sessions that this one was forked from.
	Ancestors func() ([]Ancestor, error)
}

// A Run has the requests that Paddock saw. Times are Unix milliseconds.
type Run struct {
	From, To int64
	Requests []Request
}

// A Request is one call of a model.
type Request struct {
	runtimes.Usage
	At int64
}

// An Ancestor is the usage in one transcript of a session that another was forked from.
type Ancestor struct {
	Usage []transcript.Usage
	// IsParent is set for the nearest such session.
	IsParent bool
}

// A span is a stretch of time, with both its ends.
type span struct{ from, to int64 }

func (s span) has(at int64) bool { return s.from <= at && at <= s.to }

// A request is a Request with what is known of its price.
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

// Total returns the session's usage, with the model of its first request.
func (r *Record) Total(book *prices.Book) (runtimes.Usage, error) {
	var sum Spend
	var model string
	err := r.each(book, func(request request) {
		sum.add(request)
		model = cmp.Or(model, request.Model)
	})
	sum.Model = model
	return sum.Usage, err
}

// each visits each of the session's requests once.
func (r *Record) each(book *prices.Book, visit func(request)) error {
	var stored ledger
	for _, source := range r.Imported {
		stored.add(source)
	}
	imported, err := stored.priced(book, r.Ancestors)
	if err != nil {
		return err
	}
	during := make([][]request, len(r.Runs))
	for _, request := range imported {
		i := slices.IndexFunc(r.Runs, func(run *Run) bool { return run.From <= request.at && request.at <= run.To })
		if i < 0 {
			visit(request.plausible())
		} else {
			during[i] = append(during[i], request)
		}
	}
	for i, run := range r.Runs {
		for _, request := range run.fuller(during[i]) {
			request.reprice(book.Own(request.Model))
			visit(request.plausible())
		}
	}
	return nil
}

// plausible leaves out a count or a cost that can't be true, which would spoil every total.
func (r request) plausible() request {
	const mostTokens, mostUSD = 1e12, 1e6
	counts := []*int64{
		&r.InputTokens, &r.OutputTokens, &r.ReasoningTokens,
		&r.CacheReadTokens, &r.CacheWriteTokens, &r.CacheWrite1hTokens,
	}
	for _, count := range counts {
		if *count < 0 || *count > mostTokens {
			*count = 0
		}
	}
	if usd := r.CostUSD; usd != nil && (math.IsNaN(*usd) || *usd < 0 || *usd > mostUSD) {
		r.CostUSD, r.CostSource, r.priced = nil, "", false
	}
	return r
}

// fuller returns the better of two accounts of a run: Paddock's, or the one that the agent
// wrote down. A run that was cut off may have missed its last requests, and a transcript
// may lack the agent's side calls and its own figure for the cost.
func (run *Run) fuller(written []request) []request {
	var ours, theirs runtimes.Usage
	for _, r := range run.Requests {
		ours = ours.Add(r.Usage)
	}
	for _, r := range written {
		theirs = theirs.Add(r.Usage)
	}
	// A run's own estimate is at the standard rate.
	special := slices.ContainsFunc(written, func(r request) bool { return r.special })
	betterPriced := ours.CostUSD == nil || special && ours.CostSource == runtimes.CostEstimated
	if theirs.Tokens() > ours.Tokens() || theirs.Tokens() == ours.Tokens() && betterPriced {
		return written
	}
	seen := make([]request, len(run.Requests))
	reported := false // A turn's cost covers the requests before it, and none after.
	for i, r := range slices.Backward(run.Requests) {
		reported = reported || r.CostSource == runtimes.CostReported
		seen[i] = request{Usage: r.Usage, at: r.At, priced: r.CostUSD != nil || reported}
	}
	return seen
}

func importedRequest(u transcript.Usage, book *prices.Book) request {
	r := request{at: u.At, Usage: runtimes.Usage{
		Model: u.Model, InputTokens: u.Input, OutputTokens: u.Output, ReasoningTokens: u.Reasoning,
		CacheReadTokens: u.CacheRead, CacheWriteTokens: u.CacheWrite, CacheWrite1hTokens: u.CacheWrite1h,
	}}
	if u.CostUSD != nil {
		r.setCost(*u.CostUSD, runtimes.CostReported)
	}
	if u.Tier == "" {
		r.estimate(book.On(u.Model, u.At))
		return r
	}
	r.Model = prices.TierName(u.Model, u.Tier)
	r.special = true
	r.estimate(book.OnTier(u.Model, u.Tier, u.At, u.Tokens()-u.Output))
	return r
}

// estimate gives a request that has no cost one, if there is a price.
func (r *request) estimate(price *prices.Price) {
	if r.priced || price == nil {
		return
	}
	r.setCost(price.Cost(r.counts()), runtimes.CostEstimated)
}

// reprice applies a price that the user may have given since a run made its estimate, or found no price.
func (r *request) reprice(own *prices.Price) {
	if own != nil && r.CostSource == runtimes.CostEstimated && r.CostUSD != nil {
		// An estimate at this price stays, since it may be for a sum of requests, to which no tier applies.
		r.priced = *r.CostUSD == own.CostOfSum(r.counts())
	}
	r.estimate(own)
}

func (r *request) counts() prices.Tokens {
	return prices.Tokens{
		Input: r.InputTokens, Output: r.OutputTokens,
		CacheRead: r.CacheReadTokens, CacheWrite: r.CacheWriteTokens, CacheWrite1h: r.CacheWrite1hTokens,
	}
}

func (r *request) setCost(usd float64, source runtimes.CostSource) {
	r.CostUSD = &usd
	r.CostSource = source
	r.priced = true
}
