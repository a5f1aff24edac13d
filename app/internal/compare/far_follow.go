package compare

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/wait"
	"github.com/paddock-app/paddock/store"
)

const (
	// farPatience is how long a reader waits for a machine, and listPatience a list of comparisons.
	farPatience  = 5 * time.Second
	listPatience = 2 * time.Second
	// farPollEvery is how often an owner asks for the state of its entries on other machines.
	farPollEvery = 500 * time.Millisecond
)

// callFar calls a method with the id of an entry's comparison on its machine.
func (c Comparisons) callFar(ctx context.Context, entry Entry, method string, result any) error {
	machine, err := c.machines.Get(ctx, entry.Machine)
	if err != nil {
		return err
	}
	return machine.Call(ctx, method, result, entry.FarComparison)
}

// refresh stores an entry's present state. One that its machine no longer has, or whose
// machine was removed, has been interrupted.
func (c Comparisons) refresh(ctx context.Context, id string, entry *Entry, method string) error {
	var theirs Comparison
	err := c.callFar(ctx, *entry, method, &theirs)
	if err == nil {
		err = problem.Invalid(entry.take(theirs))
	}
	if isGone := problem.IsInvalid(err); isGone && entry.Status == store.StatusRunning {
		entry.Status, entry.Step, entry.Error = store.StatusInterrupted, "", err.Error()
	} else if err != nil {
		return err
	}
	if c.store.ReadOnly() {
		return nil
	}
	return c.save(ctx, id, *entry)
}

func (e Entry) runsFar() bool { return e.Machine != "" && e.Status == store.StatusRunning }

// refreshAll asks for the entries that were running on other machines, side by side.
func (c Comparisons) refreshAll(ctx context.Context, comparisons []Comparison, patience time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var asking sync.WaitGroup
	for _, comparison := range comparisons {
		for i := range comparison.Entries {
			entry := &comparison.Entries[i]
			if !entry.runsFar() {
				continue
			}
			asking.Go(func() {
				if c.refresh(ctx, comparison.ID, entry, getMethod) != nil {
					entry.Error = entry.Machine + " does not answer, so this is the last that is known of the entry."
				}
			})
		}
	}
	asking.Wait()
	for i, comparison := range comparisons {
		comparisons[i].Status = statusOf(comparison.Entries, comparison.isOwned)
	}
}

// followFar tells an observer of an entry's steps until it ends, or its machine is given up.
// Ending ctx stops it.
func (c Comparisons) followFar(ctx context.Context, id string, entry Entry, observer Observer) {
	var told Entry
	tell := func() {
		isNews := entry.Step != told.Step || entry.Status != told.Status
		if isNews && entry.Step != Preparing && observer.Changed != nil {
			observer.Changed(entry)
		}
		told = entry
	}
	tell()
	machine, err := c.machines.Get(ctx, entry.Machine)
	for err == nil && entry.runsFar() && wait.Sleep(ctx, farPollEvery) {
		if c.refresh(ctx, id, &entry, getMethod) != nil {
			err = machine.Await(ctx, getMethod, nil, entry.FarComparison) // This waits out a dropped connection.
		}
		tell()
	}
	if ctx.Err() != nil && entry.runsFar() {
		_ = c.refresh(context.WithoutCancel(ctx), id, &entry, stopMethod) // Else it is shown as running.
		tell()
	}
}

// stopFar stops the entries that run on other machines.
func (c Comparisons) stopFar(ctx context.Context, comparison Comparison) error {
	errs := make([]error, len(comparison.Entries))
	var stopping sync.WaitGroup
	for i, entry := range comparison.Entries {
		if entry.runsFar() {
			stopping.Go(func() {
				if err := c.refresh(ctx, comparison.ID, &entry, stopMethod); err != nil {
					errs[i] = fmt.Errorf("entry %d was not stopped: %w", entry.Number, err)
				}
			})
		}
	}
	stopping.Wait()
	return errors.Join(errs...)
}

// MachinesOf lists the other machines that a comparison has entries on, and asks none of them.
func (c Comparisons) MachinesOf(ctx context.Context, ref string) (names []string, _ error) {
	comparison, err := c.find(ctx, ref)
	for _, entry := range comparison.Entries {
		if entry.Machine != "" && !slices.Contains(names, entry.Machine) {
			names = append(names, entry.Machine)
		}
	}
	return names, err
}
