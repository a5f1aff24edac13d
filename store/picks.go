package store

import (
	"context"
	"encoding/json"

	"github.com/paddock-app/paddock/runtimes"
)

// Picks are what the user has chosen for a session's next run. An empty field stands for the default.
type Picks struct {
	// Agent is the name of a saved agent.
	Agent string
	// Dir is the folder to run in, which may differ from that of the last run.
	Dir    string
	Model  string
	Effort string
	// PermissionMode is never stored as a bypass, which must be chosen each time.
	PermissionMode runtimes.PermissionMode
	// APIs names saved APIs.
	APIs []string
	// History gives the agent the tools that read earlier sessions.
	History bool
}

// Picks returns a session's. Where none were set, they are those of its last run, or empty.
func (s *Store) Picks(ctx context.Context, sessionID string) (Picks, error) {
	fields := func(p *Picks) []any {
		return []any{&p.Agent, &p.Dir, &p.Model, &p.Effort, &p.PermissionMode, fromJSON{&p.APIs}, &p.History}
	}
	found, err := query(ctx, s.db, fields,
		`SELECT agent, dir, model, effort, permission_mode, apis, history FROM picks WHERE session_id = ?`, sessionID)
	if err == nil && len(found) == 0 {
		found, err = query(ctx, s.db, fields, `SELECT '', '', model, effort,
			iif(permission_mode = ?, '', permission_mode), '[]', 0
			FROM runs WHERE session = (SELECT key FROM sessions WHERE id = ?) ORDER BY number DESC LIMIT 1`,
			runtimes.ModeBypass, sessionID)
	}
	if err != nil || len(found) == 0 {
		return Picks{}, during("read the session's settings", err)
	}
	picks := found[0]
	if len(picks.APIs) == 0 {
		picks.APIs = nil
	}
	return picks, nil
}

// SetPicks replaces a session's. The session need not have run yet.
func (s *Store) SetPicks(ctx context.Context, sessionID string, picks Picks) error {
	if picks.PermissionMode == runtimes.ModeBypass {
		picks.PermissionMode = ""
	}
	apis, _ := json.Marshal(append([]string{}, picks.APIs...))
	return s.change(ctx, "save the session's settings", func(w *script) {
		w.exec(`INSERT OR REPLACE INTO picks VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
			sessionID, s.known.mask(picks.Agent), picks.Dir, s.known.mask(picks.Model), s.known.mask(picks.Effort),
			picks.PermissionMode, string(s.known.MaskJSON(apis)), picks.History)
	})
}
