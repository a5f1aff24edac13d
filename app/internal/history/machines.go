package history

import (
	"context"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/store"
)

// MachineOf returns where the session that ref names lives. If it names none, that is this machine.
func (h History) MachineOf(ctx context.Context, ref string) (store.Location, error) {
	return h.store.MachineOf(ctx, h.CanonicalRef(ref))
}

// NoteMachine records that a session was started on another machine.
func (h History) NoteMachine(ctx context.Context, sessionID, machine string) error {
	return h.store.NoteMachine(ctx, sessionID, machine)
}

// LinkHandoff records that a session, on any machine, began with a digest of another.
func (h History) LinkHandoff(ctx context.Context, sessionID, originID string) error {
	return h.store.Link(ctx, sessionID, originID, store.Handoff)
}

// Machines lists the other machines that are saved, or that sessions have come from.
func (h History) Machines(ctx context.Context) ([]string, error) { return h.store.MachineNames(ctx) }

// completePlace settles a filter's machine and project. A saved project, or a folder that
// is here, is this machine's alone. Another machine's is "NAME:PATH", or comes with the machine.
func (h History) completePlace(ctx context.Context, filter *store.Filter) error {
	prefix, path, hasPrefix := strings.Cut(filter.Project, ":")
	if filter.Machine != "" || hasPrefix {
		names, err := h.store.MachineNames(ctx)
		if err != nil {
			return err
		}
		if hasPrefix && slices.Contains(names, prefix) && !exists(filter.Project) {
			filter.Machine, filter.Project = prefix, path
		}
		names = append(names, store.ThisMachine)
		isNamed := func(name string) bool { return strings.EqualFold(name, filter.Machine) }
		if filter.Machine != "" && !slices.ContainsFunc(names, isNamed) {
			return problem.Invalid(suggest.Check("machine", filter.Machine, names))
		}
	}
	mayBeHere := filter.Machine == "" || strings.EqualFold(filter.Machine, store.ThisMachine)
	if filter.Project == "" || !mayBeHere {
		return nil
	}
	var isHere bool
	if filter.Project, isHere = h.projectFolder(ctx, filter.Project); isHere {
		filter.Machine = store.ThisMachine
	}
	return nil
}
