package compare

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/wait"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// OwnerCommand is the hidden command that calls [Comparisons.Own].
const OwnerCommand = "own-comparison"

const (
	// startedLine is what a new owner prints. Any other line is an error.
	startedLine = "started"
	// pollEvery is how soon an owner hears a stop, and a stopper hears of the end.
	pollEvery   = 200 * time.Millisecond
	stopTimeout = time.Minute
)

// An Observer is told what the entries do, each from its own goroutine. An entry's next
// step waits for it. Either function may be nil.
type Observer struct {
	// Changed is called when an entry begins a step, and when it has ended.
	Changed func(Entry)
	Event   func(Entry, *runs.Watch, runtimes.Event)
}

// Run carries a plan out in this process, and returns the comparison when it has ended.
// Ending ctx stops every entry, and leaves its work in its worktree.
func (c Comparisons) Run(ctx context.Context, plan Plan, observer Observer) (Comparison, error) {
	plan = c.startFar(ctx, plan)
	if err := c.begin(context.WithoutCancel(ctx), plan.Comparison); err != nil {
		return Comparison{}, errors.Join(err, c.stopFar(context.WithoutCancel(ctx), plan.Comparison))
	}
	return c.conduct(ctx, plan, observer)
}

// Detach carries a plan out in a process of its own, and returns once that has started.
func (c Comparisons) Detach(ctx context.Context, plan Plan) error {
	if c.program.Command == "" {
		return errors.New("a comparison runs in the paddock command, which is not installed beside this program")
	}
	plan = c.startFar(ctx, plan)
	doc, err := json.Marshal(plan)
	if err != nil {
		return err
	}
	line, err := proc.DetachWithInput(ctx, doc, c.program.Command, OwnerCommand)
	if err == nil && line != startedLine {
		err = errors.New(line)
	}
	if err != nil {
		err = errors.Join(err, c.stopFar(context.WithoutCancel(ctx), plan.Comparison))
		return fmt.Errorf("can't start the comparison: %w", err)
	}
	return nil
}

// Own is the other end of [Comparisons.Detach].
func (c Comparisons) Own(ctx context.Context, in io.Reader, out io.WriteCloser) error {
	var plan Plan
	if err := json.NewDecoder(in).Decode(&plan); err != nil {
		return fmt.Errorf("can't read the comparison's plan: %w", err)
	}
	if err := c.begin(ctx, plan.Comparison); err != nil {
		return err
	}
	_, _ = fmt.Fprintln(out, startedLine)
	_ = out.Close()
	news := newAnnouncer(ctx, c.launcher)
	comparison, err := c.conduct(ctx, plan, Observer{Changed: news.noteChange, Event: news.watchRequest})
	news.finish(comparison, err)
	return err
}

func (c Comparisons) begin(ctx context.Context, comparison Comparison) error {
	stored := store.Comparison{
		ID: comparison.ID, Root: comparison.Root, Dir: comparison.Dir, StartedAt: comparison.StartedAt,
	}
	stored.Doc, _ = json.Marshal(comparison.Task)
	for _, entry := range comparison.Entries {
		doc, _ := json.Marshal(entry)
		stored.Entries = append(stored.Entries,
			store.ComparisonEntry{Number: entry.Number, SessionID: entry.SessionID, Doc: doc})
	}
	return c.store.BeginComparison(ctx, stored)
}

func (c Comparisons) conduct(ctx context.Context, plan Plan, observer Observer) (Comparison, error) {
	id := plan.Comparison.ID
	lasting := context.WithoutCancel(ctx)
	ctx, stop := context.WithCancel(ctx)
	var listening, working sync.WaitGroup
	listening.Go(func() {
		c.awaitStopRequest(ctx, id)
		stop()
	})
	errs := make([]error, len(plan.Specs))
	for i, spec := range plan.Specs {
		if entry := plan.Comparison.Entries[i]; entry.Machine != "" {
			working.Go(func() { c.followFar(ctx, id, entry, observer) })
			continue
		}
		e := &entrant{
			Comparisons: c, plan: plan, observer: observer,
			entry: plan.Comparison.Entries[i], spec: spec, budget: spec.Options.BudgetUSD,
		}
		// An owner in a process of its own has only the spec to tell it what another machine brought.
		working.Go(func() { errs[i] = e.compete(saved.WithBrought(ctx, spec.Brought)) })
	}
	working.Wait()
	stop()
	listening.Wait()
	_ = c.changes.Snapshots().Release(lasting, snapshotOwner(id)) // Else the disk limit drops them.
	if err := errors.Join(append(errs, c.store.EndComparison(lasting, id))...); err != nil {
		return Comparison{}, err
	}
	return c.Get(lasting, id)
}

// awaitStopRequest also returns when ctx ends.
func (c Comparisons) awaitStopRequest(ctx context.Context, id string) {
	for wait.Sleep(ctx, pollEvery) {
		requested, err := c.store.ComparisonStopRequested(ctx, id)
		if err != nil {
			slog.Debug("a comparison could not look for a stop", "error", err)
		}
		if requested {
			return
		}
	}
}

// Stop ends a comparison, whoever owns it, and returns it once it has ended.
func (c Comparisons) Stop(ctx context.Context, ref string) (Comparison, error) {
	comparison, err := c.stopOwner(ctx, ref)
	if err != nil {
		return comparison, err
	}
	if err := c.stopFar(ctx, comparison); err != nil {
		return comparison, err
	}
	return c.Get(ctx, comparison.ID)
}

// stopOwner is Stop for the process that owns the comparison here, if there is one.
func (c Comparisons) stopOwner(ctx context.Context, ref string) (Comparison, error) {
	comparison, err := c.find(ctx, ref)
	if err != nil || !comparison.isOwned {
		return c.lookAtFiles(ctx, comparison), err
	}
	if err := c.store.RequestComparisonStop(ctx, comparison.ID); err != nil {
		return comparison, err
	}
	patience, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	for wait.Sleep(patience, pollEvery) {
		comparison, err = c.find(ctx, comparison.ID)
		if err != nil || !comparison.isOwned {
			return c.lookAtFiles(ctx, comparison), err
		}
	}
	return comparison, fmt.Errorf("the Paddock that runs the comparison %s has not stopped it yet", comparison.ID)
}
