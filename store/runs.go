package store

import (
	"context"
	"time"

	"github.com/paddock-app/paddock/runtimes"
)

// The statuses that only a stored run has.
const (
	StatusRunning runtimes.Status = "running"
	// StatusInterrupted is that of a run whose Paddock died.
	StatusInterrupted runtimes.Status = "interrupted"
)

// A Run is a stored run.
type Run struct {
	ID        string
	SessionID string
	Runtime   string
	Dir       string
	Status    runtimes.Status
	StartedAt time.Time
	Label     string
	// Model, Effort and PermissionMode are as they were asked for.
	Model          string
	Effort         string
	PermissionMode runtimes.PermissionMode
	Usage          runtimes.Usage
	// Trees names the run's process trees that are in the ledger.
	Trees []string
}

// usageOfRun sums the rows of usage of the run r, as JSON.
const usageOfRun = `(SELECT json_object(
	'inputTokens', sum(input), 'outputTokens', sum(output), 'reasoningTokens', sum(reasoning),
	'cacheReadTokens', sum(cache_read), 'cacheWriteTokens', sum(cache_write), 'cacheWrite1hTokens', sum(cache_write_1h),
	'cacheTokens', sum(cache_read + cache_write), 'costUsd', sum(cost_usd), 'costSource', min(cost_source),
	'costPartial', json(iif(count(cost_usd) > 0 AND max(rowid) FILTER (WHERE cost_usd IS NULL AND input + output > 0)
		> coalesce(max(rowid) FILTER (WHERE cost_source = 'reported'), 0), 'true', 'false')),
	'model', (SELECT model FROM usage WHERE run = r.key ORDER BY rowid LIMIT 1)
) FROM usage WHERE run = r.key)`

func (s *Store) runs(ctx context.Context, condition string, args ...any) ([]Run, error) {
	runs, err := query(ctx, s.db, func(r *Run) []any {
		return []any{
			&r.ID, &r.SessionID, &r.Runtime, &r.Dir, &r.Status, millis{&r.StartedAt}, &r.Label,
			&r.Model, &r.Effort, &r.PermissionMode, fromJSON{&r.Usage}, fromJSON{&r.Trees},
		}
	}, `SELECT r.id, s.id, runtime, cwd, status, r.started_at, label, model, effort, permission_mode, `+usageOfRun+`,
		(SELECT json_group_array(name) FROM process_trees WHERE run_id = r.id)
		FROM runs r JOIN sessions s ON s.key = r.session WHERE `+condition+` ORDER BY r.key`, args...)
	return runs, during("read runs", err)
}

// Runs returns a session's runs, oldest first.
func (s *Store) Runs(ctx context.Context, sessionID string) ([]Run, error) {
	return s.runs(ctx, `s.id = ?`, sessionID)
}

// RunsDuring returns the runs of this machine's other sessions that went on at some time during this one.
func (s *Store) RunsDuring(ctx context.Context, runID string) ([]Run, error) {
	return s.runs(ctx, `EXISTS (SELECT 1 FROM runs own WHERE own.id = ? AND own.session != r.session AND s.machine = ''
		AND r.started_at < own.ended_at AND (r.status = 'running' OR r.ended_at > own.started_at))`, runID)
}

// LiveRuns returns the runs of any Paddock that are going on, or whose session
// keeps their background jobs alive. An agent that only waits for the next run does not count.
func (s *Store) LiveRuns(ctx context.Context) ([]Run, error) {
	if err := s.recover(ctx); err != nil {
		return nil, err
	}
	const live = `r.id IN (SELECT id FROM runs WHERE status = 'running'
		UNION SELECT run_id FROM process_trees WHERE NOT warm)`
	if !s.readOnly {
		return s.runs(ctx, live)
	}
	dead, err := s.owners().Dead(ctx, crashLedger{s}) // Their runs could not be marked.
	if err != nil {
		return nil, err
	}
	return s.runs(ctx, live+` AND r.owner NOT IN (SELECT value FROM json_each(?))`, asJSON(dead))
}

// RequestStop asks the Paddock that owns a run to cancel it, and returns at once.
func (s *Store) RequestStop(ctx context.Context, runID string) error {
	return s.exec(ctx, "ask the run to stop", `UPDATE runs SET stop_requested = 1 WHERE id = ?`, runID)
}
