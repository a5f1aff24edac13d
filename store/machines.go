package store

import (
	"context"
	"fmt"
	"strings"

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

// OnOtherMachine is the error for work that needs a session's files, or its agent, on this machine.
func OnOtherMachine(sessionID, machine string) error {
	return refusal{fmt.Errorf("the session %s is on the machine %s, and this works only there", sessionID, machine)}
}

// RequireHere returns [OnOtherMachine] for a session that has come from another machine.
func (s *Store) RequireHere(ctx context.Context, sessionID string) error {
	var machine string
	_, err := scan(ctx, s.db, []any{&machine}, `SELECT machine FROM sessions WHERE id = ?`, sessionID)
	if machine != "" {
		return OnOtherMachine(sessionID, machine)
	}
	return during("find the session's machine", err)
}

// IsGlobalID reports whether another machine's session may keep its id here. A short id may be a
// counter, or the start of another session's id, which is how users name that one.
func IsGlobalID(sessionID string) bool {
	afterRuntime := sessionID[strings.Index(sessionID, ":")+1:]
	return len(afterRuntime) >= shortestGlobalID && !strings.Contains(sessionID, "@")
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
		// One that is kept apart, and has not been synced yet.
		`SELECT name, substr(?1, 1, length(?1) - length(name) - 1) FROM saved
			WHERE kind = '` + MachineKind + `' AND substr(?1, -length(name) - 1) = '@' || name`,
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

// ReceivedID returns the id here of a session that has come from a machine, or "". It may end
// in a name that the machine had earlier.
func (s *Store) ReceivedID(ctx context.Context, machine, farID string) (id string, _ error) {
	_, err := scan(ctx, s.db, []any{&id}, `SELECT id FROM sessions WHERE far_id = ?2 AND far_id != ''
		AND (machine = ?1 OR machine IN (SELECT b.machine
			FROM machine_histories a JOIN machine_histories b USING (identity) WHERE a.machine = ?1))`, machine, farID)
	return id, during("find the machine's session", err)
}

// AreOneMachine reports whether two names are the same, or have led to the same store.
func (s *Store) AreOneMachine(ctx context.Context, a, b string) (bool, error) {
	if a == b {
		return true, nil
	}
	same, err := scan(ctx, s.db, []any{new(int)}, `SELECT 1
		FROM machine_histories a JOIN machine_histories b USING (identity) WHERE a.machine = ? AND b.machine = ?`, a, b)
	return same, during("compare the machines", err)
}

// MachineNames lists the other machines that are saved, or that sessions have come from.
func (s *Store) MachineNames(ctx context.Context) ([]string, error) {
	names, err := query(ctx, s.db, single[string], `SELECT name FROM saved WHERE kind = ?
		UNION SELECT machine FROM sessions WHERE far_id != '' ORDER BY 1`, MachineKind)
	return names, during("list the machines", err)
}

// A peer is another machine's store.
type peer struct {
	identity string
	// name is the one that its sessions get, and names has all that lead to it, as JSON.
	name, names string
}

// find returns 0 for a session that has not come from there.
func (p peer) find(w *script, farID string) (key int64, id string) {
	w.scan([]any{&key, &id}, `SELECT key, id FROM sessions
		WHERE far_id = ? AND far_id != '' AND machine IN (SELECT value FROM json_each(?))`, farID, p.names)
	return key, id
}

// meet notes which store a name leads to. The oldest of a store's names that is still saved
// gets its sessions, so they follow a machine that is added again under another name.
func (s *Store) meet(ctx context.Context, machine, identity string) (peer, error) {
	p := peer{identity: identity}
	err := s.change(ctx, "note the machine", func(w *script) {
		w.exec(`INSERT INTO machine_histories VALUES (?1, ?2, '[]', 0)
			ON CONFLICT DO UPDATE SET identity = ?2 WHERE identity != ?2`, machine, identity)
		w.scan([]any{&p.name, &p.names}, `SELECT machine,
			(SELECT json_group_array(machine) FROM machine_histories WHERE identity = ?1)
			FROM machine_histories WHERE identity = ?1
			AND (machine = ?2 OR machine IN (SELECT name FROM saved WHERE kind = ?3)) ORDER BY rowid LIMIT 1`,
			identity, machine, MachineKind)
		const hasOtherName = `machine != ?1 AND machine IN (SELECT value FROM json_each(?2))`
		if p.names != asJSON([]string{p.name}) {
			w.exec(`UPDATE sessions SET machine = ?1 WHERE far_id != '' AND `+hasOtherName, p.name, p.names)
			w.exec(`UPDATE OR IGNORE far_sessions SET machine = ?1 WHERE `+hasOtherName, p.name, p.names)
		}
	})
	return p, err
}

// forgetTransfer makes the next sync with a session's machine ask for it from its start.
func (s *script) forgetTransfer(session int64) {
	s.exec(`DELETE FROM machine_cursors WHERE far_id = (SELECT far_id FROM sessions WHERE key = ?)`, session)
	s.exec(`UPDATE machine_histories SET digests = '[]'
		WHERE EXISTS (SELECT 1 FROM sessions WHERE key = ? AND far_id != '')`, session)
}
