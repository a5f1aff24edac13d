package store

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"github.com/paddock-app/paddock/store/internal/pack"
	"github.com/paddock-app/paddock/store/usage"
)

// EachUsage visits what is stored of the usage of each session that a filter picks, at
// any time and without a limit. A record is valid only during its visit.
func (s *Store) EachUsage(ctx context.Context, filter Filter, visit func(*usage.Record) error) error {
	return s.read(ctx, "read the usage", func(db querier) error {
		r := &usageReader{ctx: ctx, db: db, where: filter.clause(), withRuns: map[int64]*usage.Record{}}
		if err := r.readRuns(); err != nil {
			return err
		}
		if err := r.eachImported(visit); err != nil {
			return err
		}
		for _, key := range slices.Sorted(maps.Keys(r.withRuns)) {
			if err := visit(r.withRuns[key]); err != nil {
				return err
			}
		}
		return nil
	})
}

// WithoutUsage counts, by runtime, the sessions in a filter's time that have no request.
func (s *Store) WithoutUsage(ctx context.Context, filter Filter) ([]usage.Unknown, error) {
	condition, args := filter.active()
	counts, err := query(ctx, s.db, func(u *usage.Unknown) []any { return []any{&u.Runtime, &u.Sessions} },
		`SELECT s.runtime, count(*) FROM sessions s WHERE `+condition+` AND s.key NOT IN (
			SELECT session FROM sources JOIN requests ON source = key WHERE session NOT NULL AND length(data) > 0
			UNION SELECT session FROM usage
		) GROUP BY 1 ORDER BY 2 DESC, 1`, args...)
	return counts, during("count the sessions without usage", err)
}

type usageReader struct {
	ctx   context.Context
	db    querier
	where clause
	// withRuns has the sessions that have runs and have not been visited yet, by key.
	withRuns map[int64]*usage.Record
}

// recordColumns are what a record has of the session s.
const recordColumns = `s.key, s.id, s.runtime, s.account, s.machine, s.root, iif(s.name = '', s.title, s.name)`

func recordFields(key *int64, r *usage.Record, more ...any) []any {
	return append([]any{key, &r.SessionID, &r.Runtime, &r.Account, &r.Machine, &r.Root, &r.Title}, more...)
}

func (r *usageReader) readRuns() error {
	var sessionKey, runKey int64
	var session usage.Record
	var run usage.Run
	runs := map[int64]*usage.Run{}
	err := each(r.ctx, r.db, recordFields(&sessionKey, &session, &runKey, &run.From, &run.To), func() bool {
		if r.withRuns[sessionKey] == nil {
			r.withRuns[sessionKey] = new(session)
		}
		runs[runKey] = new(run)
		r.withRuns[sessionKey].Runs = append(r.withRuns[sessionKey].Runs, runs[runKey])
		return true
	}, `SELECT `+recordColumns+`, r.key, r.started_at, `+endOfRun+`
		FROM runs r JOIN sessions s ON s.key = r.session WHERE `+r.where.sql+` ORDER BY r.key`, r.where.args...)
	if err != nil {
		return err
	}
	var u usage.Request
	fields := []any{
		&runKey, &u.At, &u.Model, &u.InputTokens, &u.OutputTokens, &u.CacheReadTokens, &u.CacheWriteTokens,
		&u.CacheWrite1hTokens, &u.ReasoningTokens, &u.CostUSD, &u.CostSource,
	}
	return each(r.ctx, r.db, fields, func() bool {
		runs[runKey].Requests = append(runs[runKey].Requests, u)
		return true
	}, `SELECT run, at, model, input, output, cache_read, cache_write, cache_write_1h, reasoning,
		cost_usd, coalesce(cost_source, '')
		FROM usage u JOIN sessions s ON s.key = u.session WHERE `+r.where.sql+` ORDER BY u.rowid`, r.where.args...)
}

// eachImported visits the sessions whose transcripts have usage, each with its runs.
func (r *usageReader) eachImported(visit func(*usage.Record) error) error {
	var key, nextKey int64
	var session, next usage.Record
	finish := func() error {
		if key == 0 {
			return nil
		}
		if ran := r.withRuns[key]; ran != nil {
			session.Runs = ran.Runs
			delete(r.withRuns, key)
		}
		session.Ancestors = func() ([]usage.Ancestor, error) { return ancestorsUsage(r.ctx, r.db, session.SessionID) }
		return visit(&session)
	}
	var data sql.RawBytes
	var visitErr error
	err := each(r.ctx, r.db, recordFields(&nextKey, &next, &data), func() bool {
		if nextKey != key {
			visitErr = finish()
			key = nextKey
			session = next
		}
		session.Imported = append(session.Imported, pack.AppendRequests(nil, data))
		return visitErr == nil
	}, `SELECT `+recordColumns+`, data
		FROM sessions s JOIN sources ON session = s.key JOIN requests ON source = sources.key
		WHERE `+r.where.sql+` ORDER BY s.key`, r.where.args...)
	if err != nil {
		return err
	}
	if visitErr != nil {
		return visitErr
	}
	return finish()
}

func ancestorsUsage(ctx context.Context, db querier, sessionID string) ([]usage.Ancestor, error) {
	var ancestors []usage.Ancestor
	var data sql.RawBytes
	var isParent bool
	err := each(ctx, db, []any{&data, &isParent}, func() bool {
		ancestors = append(ancestors, usage.Ancestor{Usage: pack.AppendRequests(nil, data), IsParent: isParent})
		return true
	}, `WITH RECURSIVE line (id) AS (SELECT ?1 UNION SELECT parent FROM links JOIN line ON child = id WHERE kind = ?2)
		SELECT data, id IN (SELECT parent FROM links WHERE child = ?1)
		FROM line CROSS JOIN sessions s USING (id) JOIN sources ON session = s.key
		JOIN requests ON source = sources.key WHERE id != ?1`, sessionID, Fork)
	return ancestors, err
}

// keepTotals gives the forks of a session that is to be deleted the totals that theirs started from.
func (s *script) keepTotals(parentID string) {
	forks, err := query(s.ctx, s.tx, single[string],
		`SELECT child FROM links WHERE parent = ? AND kind = ?`, parentID, Fork)
	s.fail(err)
	for _, fork := range forks {
		ancestors, err := ancestorsUsage(s.ctx, s.tx, fork)
		s.fail(err)
		kept := usage.InheritedTotals(ancestors)
		var source int64
		var data []byte
		s.scan([]any{&source, &data}, `SELECT o.key, data FROM sessions s JOIN sources o ON session = s.key
			LEFT JOIN requests ON source = o.key WHERE id = ? ORDER BY o.key LIMIT 1`, fork)
		if source != 0 && len(kept) > 0 {
			s.saveRequests(source, pack.AppendRequests(kept, data))
		}
	}
}
