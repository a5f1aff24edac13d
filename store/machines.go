package store

import (
	"context"

	"github.com/paddock-app/paddock/store/usage"
)

// ThisMachine names this machine in a [Filter] and in a report. No other machine may have the name.
const ThisMachine = usage.ThisMachine

// MachineKind is that of a saved machine.
const MachineKind = "machine"

// A Location says where a session lives.
type Location struct {
	// Machine is empty for this one.
	Machine string
	// SessionID is the session's id on that machine. It differs from the id here only where
	// two machines have a session with the same id, as after a copy of an agent's folder.
	SessionID string
}

// NoteMachine records where a session was started, for the time until a sync brings it here.
// It changes nothing for a session that is stored or noted already.
func (s *Store) NoteMachine(ctx context.Context, sessionID, machine string) error {
	return s.exec(ctx, "note the session's machine", `INSERT OR REPLACE INTO far_sessions SELECT ?1, ?2, 0
		WHERE NOT EXISTS (SELECT 1 FROM sessions WHERE id = ?1)
		AND NOT EXISTS (SELECT 1 FROM far_sessions WHERE far_id = ?1 AND NOT deleted)`, sessionID, machine)
}

// MachineOf returns where a session lives. It takes what [Store.Session] takes. For a
// text that names no session, it returns this machine and the text itself.
func (s *Store) MachineOf(ctx context.Context, ref string) (Location, error) {
	fields := func(l *Location) []any { return []any{&l.Machine, &l.SessionID} }
	const stored = `SELECT machine, iif(far_id = '', id, far_id) FROM sessions s WHERE `
	const noted = `SELECT machine, far_id FROM far_sessions WHERE NOT deleted AND `
	lookups := []string{
		stored + sessionLookups[0],
		noted + `far_id = ?1`,
		stored + sessionLookups[1],
		stored + sessionLookups[2],
		noted + `?1 != '' AND instr(far_id, ?1) = 1`,
	}
	for _, lookup := range lookups {
		found, err := query(ctx, s.db, fields, lookup, ref)
		if err != nil {
			return Location{}, during("find the session's machine", err)
		}
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 { // Whoever looks the session up reports that.
			break
		}
	}
	return Location{SessionID: ref}, nil
}

// MachineNames lists the other machines that are saved, or that sessions have come from.
func (s *Store) MachineNames(ctx context.Context) ([]string, error) {
	names, err := query(ctx, s.db, single[string], `SELECT name FROM saved WHERE kind = ?
		UNION SELECT machine FROM sessions WHERE far_id != '' ORDER BY 1`, MachineKind)
	return names, during("list the machines", err)
}
