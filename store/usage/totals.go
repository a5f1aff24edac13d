package usage

import (
	"cmp"
	"maps"
	"slices"

	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A ledger is what a session's transcripts say of its usage. Claude Code prices no
// request, but writes a running total when it exits. What a total has gained since the
// one before is the cost of the requests between them, and of side calls that no
// transcript shows.
type ledger struct {
	requests []ledgerEntry
	totals   []runningTotal
	// inherited has the totals of a parent that was deleted.
	inherited []runningTotal
}

// inheritedTier marks such a total among a fork's own.
const inheritedTier = "inherited"

type ledgerEntry struct {
	transcript.Usage
	// isMain is set in the transcript that has the totals, and so not for a subagent.
	isMain bool
}

type runningTotal struct {
	since, at int64
	byModel   map[string]transcript.Usage
}

// add takes the usage of one source.
func (l *ledger) add(stored []transcript.Usage) {
	l.requests = slices.Grow(l.requests, len(stored))
	isMain := slices.ContainsFunc(stored, func(u transcript.Usage) bool { return u.CountedSince != 0 })
	for _, u := range stored {
		if u.CountedSince == 0 {
			l.requests = append(l.requests, ledgerEntry{Usage: u, isMain: isMain})
			continue
		}
		if u.Tier == inheritedTier {
			l.inherited = appendTotal(l.inherited, u)
		} else {
			l.totals = appendTotal(l.totals, u)
		}
	}
}

func appendTotal(totals []runningTotal, u transcript.Usage) []runningTotal {
	if n := len(totals); n == 0 || totals[n-1].since != u.CountedSince || totals[n-1].at != u.At {
		total := runningTotal{since: u.CountedSince, at: u.At, byModel: map[string]transcript.Usage{}}
		totals = append(totals, total)
	}
	totals[len(totals)-1].byModel[u.Model] = u
	return totals
}

// InheritedTotals returns what a fork must keep among its own usage when its parent is
// deleted: the running totals that its own started from.
func InheritedTotals(ancestors []Ancestor) (kept []transcript.Usage) {
	for _, total := range ledgerOf(ancestors).totals {
		for _, u := range total.byModel {
			u.Tier = inheritedTier
			kept = append(kept, u)
		}
	}
	return kept
}

// ledgerOf has the requests of all of a session's ancestors, and its parent's totals.
func ledgerOf(ancestors []Ancestor) (all ledger) {
	for _, ancestor := range ancestors {
		totals := all.totals
		all.add(ancestor.Usage)
		if !ancestor.IsParent {
			all.totals = totals
		}
	}
	return all
}

// priced returns the session's requests, each with its share of a total, else with an estimate.
func (l *ledger) priced(book *prices.Book, readAncestors func() ([]Ancestor, error)) ([]request, error) {
	requests := make([]request, 0, len(l.requests))
	rest := l.requests
	if len(l.totals) > 0 {
		ancestors, err := readAncestors()
		if err != nil {
			return nil, err
		}
		inherited := ledgerOf(ancestors)
		slices.SortStableFunc(rest, func(a, b ledgerEntry) int { return cmp.Compare(a.At, b.At) })
		slices.SortStableFunc(l.totals, func(a, b runningTotal) int { return cmp.Compare(a.at, b.at) })
		for i, total := range l.totals {
			if before, known := l.totalBefore(i, &inherited); known {
				requests, rest = total.gainSince(before).settle(requests, rest, book)
			}
		}
	}
	for _, entry := range rest {
		requests = append(requests, importedRequest(entry.Usage, book))
	}
	return requests, nil
}

// totalBefore returns what a total started from: the session's last one, else the one that a fork
// took over, else nothing. That is not known where it includes a parent's requests that have no total.
func (l *ledger) totalBefore(i int, ancestors *ledger) (before runningTotal, known bool) {
	total := l.totals[i]
	for _, earlier := range slices.Backward(l.totals[:i]) {
		if total.continues(earlier) {
			return earlier, true
		}
	}
	forked := total.at
	if len(l.requests) > 0 {
		forked = min(forked, l.requests[0].At)
	}
	for _, earlier := range slices.Concat(ancestors.totals, l.inherited) {
		if earlier.at <= forked && earlier.at >= before.at && total.continues(earlier) {
			before = earlier
		}
	}
	isCounted := func(r ledgerEntry) bool { return total.since <= r.At && r.At <= forked }
	return before, before.since != 0 || !slices.ContainsFunc(ancestors.requests, isCounted)
}

func (t runningTotal) continues(earlier runningTotal) bool {
	for model, was := range earlier.byModel {
		if !holds(t.byModel[model], was) {
			return false
		}
	}
	return t.since == earlier.since
}

func holds(whole, part transcript.Usage) bool {
	return whole.Input >= part.Input && whole.Output >= part.Output &&
		whole.CacheRead >= part.CacheRead && whole.CacheWrite >= part.CacheWrite
}

func subtract(whole *transcript.Usage, part transcript.Usage) {
	whole.Input -= part.Input
	whole.Output -= part.Output
	whole.CacheRead -= part.CacheRead
	whole.CacheWrite -= part.CacheWrite
	whole.CacheWrite1h = max(0, min(whole.CacheWrite1h-part.CacheWrite1h, whole.CacheWrite))
	whole.Reasoning = max(0, min(whole.Reasoning-part.Reasoning, whole.Output))
}

// A gain is what was spent between two totals.
type gain struct {
	span
	models []*modelGain
	// baseNames caches [prices.BaseName].
	baseNames map[string]string
}

type modelGain struct {
	// name is the model's base name.
	name string
	cost float64
	// left has the tokens that none of the requests accounts for.
	left     transcript.Usage
	requests []transcript.Usage
}

func (t runningTotal) gainSince(before runningTotal) gain {
	g := gain{span: span{from: max(t.since, before.at), to: t.at}, baseNames: map[string]string{}}
	for _, model := range slices.Sorted(maps.Keys(t.byModel)) {
		now, was := t.byModel[model], before.byModel[model]
		cost := *cmp.Or(now.CostUSD, new(0.0)) - *cmp.Or(was.CostUSD, new(0.0))
		subtract(&now, was)
		now.CostUSD = nil
		g.models = append(g.models, &modelGain{name: prices.BaseName(model), cost: max(0, cost), left: now})
	}
	return g
}

// settle prices the waiting requests up to the gain's end, and returns the later ones.
func (g gain) settle(done []request, waiting []ledgerEntry, book *prices.Book) ([]request, []ledgerEntry) {
	due := 0
	for due < len(waiting) && waiting[due].At <= g.to {
		due++
	}
	// A process that was killed wrote no total, so it is the oldest requests that may not be covered.
	for _, entry := range slices.Backward(waiting[:due]) {
		if entry.At < g.from || !g.cover(entry.Usage) {
			done = append(done, importedRequest(entry.Usage, book))
		}
	}
	// A total is dated by the line before it, and a subagent may have worked on after that.
	for due < len(waiting) && !waiting[due].isMain && g.cover(waiting[due].Usage) {
		due++
	}
	for _, model := range g.models {
		done = append(done, model.divide(book)...)
	}
	return done, waiting[due:]
}

// cover counts a request against its model's gain. A gateway may answer under a name
// that the total does not have, and then any model's will do.
func (g gain) cover(u transcript.Usage) bool {
	if g.baseNames[u.Model] == "" {
		g.baseNames[u.Model] = prices.BaseName(u.Model)
	}
	name := g.baseNames[u.Model]
	isNamed := slices.ContainsFunc(g.models, func(m *modelGain) bool { return m.name == name })
	for _, m := range g.models {
		if (m.name == name || !isNamed) && holds(m.left, u) {
			subtract(&m.left, u)
			m.requests = append(m.requests, u)
			return true
		}
	}
	return false
}

// divide shares the cost out by what each request is estimated at, else by its tokens.
func (m *modelGain) divide(book *prices.Book) []request {
	slices.Reverse(m.requests)
	if m.left.Tokens() > 0 {
		if len(m.requests) > 0 {
			m.left.Model = m.requests[0].Model
		}
		m.requests = append(m.requests, m.left)
	}
	requests := make([]request, len(m.requests))
	shares := span{from: m.left.At, to: 0}
	for i, u := range m.requests {
		requests[i] = importedRequest(u, book)
		shares = span{from: min(shares.from, u.At), to: max(shares.to, u.At)}
	}
	weight := func(r request) float64 { return *r.CostUSD }
	if slices.ContainsFunc(requests, func(r request) bool { return !r.priced || *r.CostUSD == 0 }) {
		weight = func(r request) float64 { return float64(r.Tokens()) }
	}
	var sum float64
	for _, r := range requests {
		sum += weight(r)
	}
	for i := range requests {
		r := &requests[i]
		r.setCost(m.cost*weight(*r)/sum, runtimes.CostReported)
		r.shares = shares
	}
	return requests
}

// sharesCostOutside reports whether a period has only a part of the cost that the request shares.
func (r *request) sharesCostOutside(period span) bool {
	return r.shares != span{} && (!period.has(r.shares.from) || !period.has(r.shares.to))
}
