package machines

import (
	"context"
	"fmt"

	"github.com/paddock-app/paddock/store"
)

// mayName reports whether the machine may speak of a session: no other has one of that id.
func (m *Machine) mayName(ctx context.Context, sessionID string) bool {
	sessions, err := m.machines.store.Sessions(ctx, store.Filter{IDs: []string{sessionID}})
	return err == nil && sessionID != "" && len(sessions) == 0
}

// NoteSession records that a session is on this machine. It fails if another has that id.
func (m *Machine) NoteSession(ctx context.Context, sessionID string) error {
	if !m.mayName(ctx, sessionID) {
		return fmt.Errorf("%s has named a session of another machine as its own", m.Name)
	}
	return nil
}
