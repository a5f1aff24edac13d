package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/machines/link"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/store"
)

var completeHistoryMachines = completer(func(ctx context.Context, s *service.Services) ([]string, error) {
	names, err := s.History.Machines(ctx)
	return append(names, store.ThisMachine), err
}, func(name string) (string, string) { return name, "" })

// A machineSync is the result of syncing one machine.
type machineSync struct {
	Name string `json:"name"`
	history.Update
	// Problem says why it was not synced to its end.
	Problem string `json:"problem,omitempty"`

	err error
}

// syncQuietly asks the user nothing.
func syncQuietly(
	ctx context.Context, s *service.Services, machine *machines.Machine, progress func(store.Progress),
) machineSync {
	result := machineSync{Name: machine.Name}
	result.err = connectQuietly(ctx, s, machine)
	if result.err == nil {
		result.Update, result.err = s.History.SyncMachine(ctx, machine.Name, progress)
	}
	return result
}

// syncPatiently asks for a passphrase if there is a terminal, and waits as long as ssh does.
func (c *cli) syncPatiently(ctx context.Context, s *service.Services, machine *machines.Machine) machineSync {
	result := machineSync{Name: machine.Name}
	var dialogue machines.Dialogue
	if c.err.terminal {
		dialogue.Prompter = link.Terminal
	}
	result.err = machine.Connect(ctx, dialogue)
	if result.err != nil {
		return result
	}
	forgetPace(ctx, s, machine.Name) // It may have become slower.
	update := func(ctx context.Context, progress func(store.Progress)) (history.Update, error) {
		return s.History.SyncMachine(ctx, machine.Name, progress)
	}
	result.Update, result.err = c.update(ctx, update)
	return result
}

// needsAnswer reports whether a connection failed only since nobody was asked.
func (c *cli) needsAnswer(err error) bool {
	cause, ok := errors.AsType[*link.Error](err)
	return ok && cause.Reason == link.NeedsAnswer && c.err.terminal
}

// catchUpWith syncs a machine, if one of that name is saved. What is stored of one that is
// out of reach can still be shown.
func (c *cli) catchUpWith(ctx context.Context, s *service.Services, name string) {
	if name == "" {
		return
	}
	machine, err := s.Machines.Get(ctx, name)
	if err != nil {
		return
	}
	result := syncQuietly(ctx, s, machine, nil)
	c.warn(result.Warning)
	if c.needsAnswer(result.err) {
		result = c.syncPatiently(ctx, s, machine)
	}
	if result.err != nil && ctx.Err() == nil {
		c.warn("This shows what is stored already: " + result.err.Error())
	}
}

// syncAll syncs this machine and the others side by side, or only the one that is named.
func (c *cli) syncAll(ctx context.Context, s *service.Services, only string) (report syncReport, err error) {
	var others []*machines.Machine
	var listErr error // It does not keep this machine from being synced.
	switch {
	case only == "":
		others, listErr = s.Machines.All(ctx)
	case !strings.EqualFold(only, store.ThisMachine):
		return c.syncOne(ctx, s, only)
	}
	report.Machines = make([]machineSync, len(others))
	update := func(ctx context.Context, progress func(store.Progress)) (history.Update, error) {
		var syncs sync.WaitGroup
		defer syncs.Wait()
		for i, machine := range others {
			syncs.Go(func() { report.Machines[i] = syncQuietly(ctx, s, machine, progress) })
		}
		return s.History.SyncFully(ctx, progress)
	}
	report.Update, err = c.update(ctx, update)
	if err := cmp.Or(err, listErr, ctx.Err()); err != nil || len(others) == 0 {
		return report, err
	}
	for i, machine := range others {
		result := &report.Machines[i]
		c.warn(result.Warning)
		if c.needsAnswer(result.err) {
			*result = c.syncPatiently(ctx, s, machine)
		}
		if result.err != nil {
			result.Problem = result.err.Error()
			c.warn(result.Problem)
		}
	}
	_, err = c.update(ctx, s.History.Index)
	return report, err
}

func (c *cli) syncOne(ctx context.Context, s *service.Services, name string) (syncReport, error) {
	machine, err := s.Machines.Get(ctx, name)
	if err != nil {
		return syncReport{}, err
	}
	result := c.syncPatiently(ctx, s, machine)
	if result.err != nil {
		return syncReport{}, result.err
	}
	_, err = c.update(ctx, s.History.Index)
	return syncReport{Machines: []machineSync{result}}, err
}
