package store

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"

	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/pack"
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

// add takes the packed usage of one source.
func (l *ledger) add(packed []byte) {
	stored := pack.AppendRequests(nil, packed)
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
		totals = append(totals, runningTotal{since: u.CountedSince, at: u.At, byModel: map[string]transcript.Usage{}})
	}
	totals[len(totals)-1].byModel[u.Model] = u
	return totals
}

// keepTotals gives the forks of a session that is to be deleted the totals that theirs started from.
func (s *script) keepTotals(doomed string) {
	var forks []string
	var id string
	s.each([]any{&id}, func() { forks = append(forks, id) },
		`SELECT child FROM links WHERE parent = ? AND kind = ?`, doomed, Fork)
	for _, fork := range forks {
		ancestors, err := ancestorsLedger(s.ctx, s.tx, fork)
		s.fail(err)
		var kept []transcript.Usage
		for _, total := range ancestors.totals {
			for _, u := range total.byModel {
				u.Tier = inheritedTier
				kept = append(kept, u)
			}
		}
		var source int64
		var data []byte
		s.scan([]any{&source, &data}, `SELECT o.key, data FROM sessions s JOIN sources o ON session = s.key
			LEFT JOIN requests ON source = o.key WHERE id = ? ORDER BY o.key LIMIT 1`, fork)
		if source != 0 && len(kept) > 0 {
			s.exec(`INSERT OR REPLACE INTO requests VALUES (?, ?)`, source, pack.Requests(pack.AppendRequests(kept, data)))
		}
	}
}

// ancestorsLedger has the requests of the sessions that a session was forked from, and its parent's totals.
func ancestorsLedger(ctx context.Context, db querier, sessionID string) (ledger, error) {
	var all ledger
	var data sql.RawBytes
	var isParent bool
	err := each(ctx, db, []any{&data, &isParent}, func() bool {
		totals := all.totals
		all.add(data)
		if !isParent {
			all.totals = totals
		}
		return true
	}, `WITH RECURSIVE line (id) AS (SELECT ?1 UNION SELECT parent FROM links JOIN line ON child = id WHERE kind = ?2)
		SELECT data, id IN (SELECT parent FROM links WHERE child = ?1)
		FROM line CROSS JOIN sessions s USING (id) JOIN sources ON session = s.key
		JOIN requests ON source = sources.key WHERE id != ?1`, sessionID, Fork)
	return all, err
}

// priced returns the session's requests, each with its share of a total, else with an estimate.
func (l *ledger) priced(book *prices.Book, ancestors func() (ledger, error)) ([]request, error) {
	requests := make([]request, 0, len(l.requests))
	rest := l.requests
	if len(l.totals) > 0 {
		inherited, err := ancestors()
		if err != nil {
			return nil, err
		}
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
		r.CostUSD = new(m.cost * weight(*r) / sum)
		r.CostSource, r.priced, r.shares = runtimes.CostReported, true, shares
	}
	return requests
}

// sharesCostOutside reports whether a period has only a part of the cost that the request shares.
func (r *request) sharesCostOutside(period span) bool {
	return r.shares != span{} && (!period.has(r.shares.from) || !period.has(r.shares.to))
}

func (r *request) sharesCostAcrossDays() bool {
	first, last := time.UnixMilli(r.shares.from), time.UnixMilli(r.shares.to)
	return first.YearDay() != last.YearDay() || first.Year() != last.Year()
}
