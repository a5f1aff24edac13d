package service

import (
	"context"
	"errors"

	"github.com/paddock-app/paddock/app/internal/machines"
)

// historyMachines implements history.Machines.
type historyMachines struct{ all *machines.Machines }

func (h historyMachines) Names(ctx context.Context) (names []string, _ error) {
	all, err := h.all.All(ctx)
	for _, machine := range all {
		names = append(names, machine.Name)
	}
	return names, err
}

func (h historyMachines) Call(ctx context.Context, name, method string, result any, args ...any) error {
	machine, err := h.all.Get(ctx, name)
	if err != nil {
		return err
	}
	return machine.Call(ctx, method, result, args...)
}

func (historyMachines) IsUnreachable(err error) bool {
	_, is := errors.AsType[*machines.UnreachableError](err)
	return is
}
