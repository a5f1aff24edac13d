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

	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/store/usage"
)

// An entry on another machine is a comparison of one entry there, with an owner of its own,
// so it goes on while this machine is off. It starts from the files that are there, and is
// merged there. Whoever reads the comparison here asks for the entry's state, and stores it.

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
	part.machine, err = c.machines.Get(ctx, target.Machine)
	if err != nil {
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
			// Ctrl+C must not end the call: its answer is needed to stop the entry.
			if err := part.start(context.WithoutCancel(ctx), entry); err != nil {
				entry.fail(err)
			}
		})
	}
	starting.Wait()
	return plan
}

func (p farPart) start(ctx context.Context, entry *Entry) error {
	var started Comparison
	if err := p.call(ctx, startMethod, &started); err != nil {
		return err
	}
	if err := entry.take(started); err != nil {
		return err
	}
	entry.FarComparison = started.ID
	sessionID, err := p.machine.NoteSession(ctx, started.Entries[0].SessionID)
	if err != nil {
		return err
	}
	entry.SessionID = sessionID
	return nil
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
