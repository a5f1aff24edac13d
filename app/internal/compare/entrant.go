package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
	"github.com/paddock-app/paddock/runtimes"
)

// An entrant takes one entry from its worktree to its verdict.
type entrant struct {
	Comparisons
	plan     Plan
	observer Observer

	entry Entry
	// spec is that of the next run.
	spec runs.Spec
	// budget is for all of the entry's runs.
	budget float64
	// first and latest have the worktree before the first run, and after the last.
	first, latest snapshots.Snapshot
	// usage is the sum of the runs so far, and unpriced is set if one had tokens and no cost.
	usage    runtimes.Usage
	unpriced bool
}

// compete fails only if the entry's end could not be recorded. All else is the entry's own failure.
func (e *entrant) compete(ctx context.Context) error {
	status, err := e.work(ctx)
	switch {
	case ctx.Err() != nil && status != runtimes.StatusCompleted, errors.Is(err, runs.ErrStopped):
		status = runtimes.StatusCancelled
	case err != nil:
		status = runtimes.StatusFailed
		e.entry.Error = problem.Advise(err).Error()
	}
	e.entry.Status = status
	return e.enter(ctx, "")
}

// enter records that a step begins or, with none, that the entry has ended.
func (e *entrant) enter(ctx context.Context, step Step) error {
	e.entry.Step = step
	if step != Paused {
		e.entry.Pause = ""
	}
	err := e.save(ctx, e.plan.Comparison.ID, e.entry)
	if e.observer.Changed != nil {
		e.observer.Changed(e.entry)
	}
	return err
}

// work returns the status of the last run, or none with an error.
func (e *entrant) work(ctx context.Context) (runtimes.Status, error) {
	if err := e.moveIn(ctx); err != nil {
		return "", err
	}
	input := e.plan.Input
	for {
		ending, err := e.run(ctx, input)
		if err != nil {
			return "", err
		}
		status := statusAfter(ending)
		if status != runtimes.StatusCompleted || e.entry.Check == nil {
			return status, nil
		}
		if err := e.check(ctx); err != nil {
			return "", err
		}
		if e.entry.Check.Passed || !e.prepareRetry(ending) {
			return status, nil
		}
		input = runtimes.UserInput{Text: feedback(e.plan.Comparison.CheckCommand, *e.entry.Check)}
	}
}

func statusAfter(ending runs.Ending) runtimes.Status {
	if ending.Next != "" { // The wait for a usage limit to reset was stopped.
		return runtimes.StatusCancelled
	}
	return ending.Result.Status
}

// prepareRetry reports whether the agent gets another turn, and makes the spec that turn's.
func (e *entrant) prepareRetry(last runs.Ending) bool {
	// A shell would run the check's output.
	if e.entry.Check.Attempts > e.plan.Comparison.Retries || !last.Resumable || e.launcher.RunsPrompt(e.spec) {
		return false
	}
	left, spent := runs.BudgetLeft(e.budget, e.usage)
	if spent {
		e.entry.Error = "The budget is spent, so there was no retry."
		return false
	}
	opts := &e.spec.Options
	opts.BudgetUSD = left
	e.spec.Expand = false
	e.spec.Origin = runs.Origin{}
	opts.NativeID, opts.Fork = "", false
	opts.ForkBefore = time.Time{}
	return true
}

// run gives the agent one turn, and adds it to the entry.
func (e *entrant) run(ctx context.Context, input runtimes.UserInput) (runs.Ending, error) {
	watch, err := e.launcher.Start(ctx, e.spec, input)
	if err != nil {
		return runs.Ending{}, err
	}
	e.entry.Runs++
	saveErr := e.enter(ctx, Working)
	// After a stop there is still the run's end to record.
	lasting := context.WithoutCancel(ctx)
	ending, err := e.follow(lasting, watch)
	watch.Close()
	if failure := ending.Error; failure != nil {
		e.entry.Error = strings.TrimSpace(failure.Message + "\n" + failure.Fix)
		e.entry.ErrorCode = failure.Code
	}
	return ending, cmp.Or(err, e.measure(lasting), saveErr)
}

func (e *entrant) follow(ctx context.Context, watch *runs.Watch) (runs.Ending, error) {
	var ending runs.Ending
	var waits waitClock
	reason := "the run ended without a result"
	for step := range watch.Steps(ctx) {
		switch {
		case step.Event != nil:
			e.entry.LastRunID = step.Event.RunID
			waits.note(step.Event.Body, time.Now())
			e.noteStep(ctx, waits.step())
			if e.observer.Event != nil {
				e.observer.Event(e.entry, watch, *step.Event)
			}
		case step.Ending != nil:
			ending = *step.Ending
			e.spend(ending.Usage, ending.Result.DurationMS-waits.total.Milliseconds())
			waits = waitClock{}
			if ending.Next != "" {
				e.entry.Pause = ending.Next
				e.noteStep(ctx, Paused)
			}
		default:
			reason = step.Problem
		}
	}
	if ending.Result.Status == "" {
		return ending, fmt.Errorf("%s: %s", e.entry.Target, reason)
	}
	return ending, nil
}

// noteStep is for the steps within a run, which goes on even if they can't be recorded.
func (e *entrant) noteStep(ctx context.Context, step Step) {
	if step != e.entry.Step {
		_ = e.enter(ctx, step)
	}
}

func (e *entrant) spend(usage runtimes.Usage, milliseconds int64) {
	e.usage = e.usage.Add(usage)
	e.unpriced = e.unpriced || usage.CostUSD == nil && usage.Tokens() > 0
	e.entry.Spent = Spent{
		CostUSD: e.usage.CostUSD, CostSource: e.usage.CostSource, Tokens: e.usage.Tokens(),
		CostPartial: e.usage.CostPartial || e.unpriced && e.usage.CostUSD != nil,
		DurationMS:  e.entry.DurationMS + max(milliseconds, 0),
	}
}

// A waitClock adds up the time in which a run has a request open, which is the user's and not the agent's.
type waitClock struct {
	open  map[string]bool
	since time.Time
	total time.Duration
}

func (w *waitClock) step() Step {
	if len(w.open) > 0 {
		return Waiting
	}
	return Working
}

func (w *waitClock) note(body runtimes.Body, now time.Time) {
	if len(w.open) > 0 {
		w.total += now.Sub(w.since)
	}
	w.since = now
	switch body := body.(type) {
	case runtimes.PermissionRequest:
		if w.open == nil {
			w.open = map[string]bool{}
		}
		w.open[body.ID] = true
	case runtimes.PermissionResolved:
		delete(w.open, body.ID)
	}
}
