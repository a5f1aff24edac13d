package history

import (
	"context"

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
