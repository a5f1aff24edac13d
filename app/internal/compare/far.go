package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/internal/wait"
	"github.com/paddock-app/paddock/store"
	"github.com/paddock-app/paddock/store/usage"
)

// An entry on another machine is a comparison of one entry there, with an owner of its own,
// so it goes on while this machine is off. It starts from the files that are there, and is
// merged there. Whoever reads the comparison here asks for the entry's state, and stores it.

const (
	// farPatience is how long a reader waits for a machine, and listPatience a list of comparisons.
	farPatience  = 5 * time.Second
	listPatience = 2 * time.Second
	// farPollEvery is how often an owner asks for the state of its entries on other machines.
	farPollEvery = 500 * time.Millisecond
)

// WithMachines returns comparisons whose entries can run on other machines.
func (c Comparisons) WithMachines(all *machines.Machines) Comparisons {
	c.machines = all
	return c
}

// A FarTrustError means that the user should be asked about the folder of a request's
// target on another machine. Then prepare again, with that target's Trust or without its AskTrust.
type FarTrustError struct {
	Target  Target
	Message string
}

func (e *FarTrustError) Error() string { return "on " + e.Target.Machine + ", " + e.Message }

// A farPart is an entry that is ready to start on another machine.
type farPart struct {
	machine *machines.Machine
	request Request
	need    saved.Need
}

func (p farPart) call(ctx context.Context, method string, result any) error {
	ctx, err := p.machine.BringFor(ctx, p.need)
	if err != nil {
		return err
	}
	return p.machine.Call(ctx, method, result, p.request)
}

// prepareFar has the target's machine check its part. Dir and check are those that were settled here.
func (c Comparisons) prepareFar(
	ctx context.Context, r Request, target Target, dir, check string,
) (part farPart, checked farCheck, err error) {
	if r.Replay != nil {
		return part, checked, problem.Invalidf("%s: a replay runs only on the machine that has the run's files", target)
	}
	if part.machine, err = c.machines.Get(ctx, target.Machine); err != nil {
		return part, checked, err
	}
	r.Targets = []Target{{Name: target.Name, Model: target.Model}}
	r.Check = &check
	spec := &r.Spec
	spec.Project, spec.Origin.SessionID = "", ""
	spec.Trust, spec.AskTrust = target.Trust, target.AskTrust
	spec.Options.Dir = cmp.Or(target.Dir, sameFolderThere(dir))
	part.request = r
	part.need = c.launcher.NeedOf(ctx, runs.Spec{Target: target.Name, Options: spec.Options})

	err = part.call(ctx, checkMethod, &checked)
	if untrusted, ok := errors.AsType[*runs.TrustError](err); ok && target.AskTrust {
		return part, checked, &FarTrustError{Target: target, Message: untrusted.Error()}
	}
	if problem.IsInvalid(err) { // It loses its type, since no other question of that machine is for the user.
		return part, checked, problem.Invalidf("on %s: %s", part.machine.Name, err.Error())
	}
	if err != nil {
		return part, checked, fmt.Errorf("on %s: %s", part.machine.Name, err.Error())
	}
	part.request.Spec.Trust, part.request.Spec.AskTrust = false, false
	part.request.Spec.CheckModel = false
	return part, checked, nil
}

// sameFolderThere keeps a folder's place below the home, whose own path may differ.
func sameFolderThere(dir string) string {
	home, _ := os.UserHomeDir()
	if resolved, err := filepath.EvalSymlinks(home); err == nil {
		home = resolved
	}
	if below, err := filepath.Rel(home, dir); err == nil && filepath.IsLocal(below) {
		return "~/" + filepath.ToSlash(below)
	}
	return dir
}

// startFar returns the plan with the state of its entries on other machines. One that can't start has failed.
func (c Comparisons) startFar(ctx context.Context, plan Plan) Plan {
	plan.Comparison.Entries = slices.Clone(plan.Comparison.Entries)
	var starting sync.WaitGroup
	for i, part := range plan.far {
		starting.Go(func() {
			entry := &plan.Comparison.Entries[i]
			var started Comparison
			// Once it is asked for, the answer is needed to stop it.
			err := part.call(context.WithoutCancel(ctx), startMethod, &started)
			if err == nil {
				err = entry.take(started)
			}
			if err == nil {
				entry.FarComparison = started.ID
				var sessionID string
				sessionID, err = part.machine.NoteSession(context.WithoutCancel(ctx), started.Entries[0].SessionID)
				entry.SessionID = cmp.Or(sessionID, entry.SessionID)
			}
			if err != nil {
				entry.fail(err)
			}
		})
	}
	starting.Wait()
	return plan
}

// take copies an entry's state from its comparison on the other machine. Who the entry is, and
// what this side has noted of it, stays.
func (e *Entry) take(theirs Comparison) error {
	if len(theirs.Entries) != 1 {
		return fmt.Errorf("%s no longer has the entry", e.Machine)
	}
	state := theirs.Entries[0]
	if (state.Check == nil) != (e.Check == nil) {
		return fmt.Errorf("%s has sent an invalid entry", e.Machine)
	}
	state.Number, state.Target, state.SessionID = e.Number, e.Target, e.SessionID
	state.Machine, state.FarComparison, state.OtherFiles = e.Machine, e.FarComparison, e.OtherFiles
	state.Path = usage.ProjectKey(e.Machine, state.Path) // It must not pass for a folder here.
	*e = state
	return nil
}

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
	machine, err := c.machines.Get(ctx, entry.Machine)
	for tell(); err == nil && entry.runsFar() && wait.Sleep(ctx, farPollEvery); tell() {
		// This waits out a dropped connection.
		if err = c.refresh(ctx, id, &entry, getMethod); err != nil {
			err = machine.Await(ctx, getMethod, nil, entry.FarComparison)
		}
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
