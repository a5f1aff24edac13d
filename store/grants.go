package store

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/paddock-app/paddock/runtimes"
)

// A Grant is a standing decision of a session or, if SessionID is empty, of a project.
type Grant struct {
	Rule string
	Kind runtimes.OptionKind
	// Dir is the project's folder, or the session's.
	Dir       string
	SessionID string
	Title     string
}

// projectRules is the kind under which a folder's rules are saved, by its path.
const projectRules = "rules"

// ProjectGrants lists the rules of every project.
func (s *Store) ProjectGrants(ctx context.Context) ([]Grant, error) {
	folders, err := ListSaved[[]string](ctx, s, projectRules)
	var grants []Grant
	for _, folder := range folders {
		for _, rule := range folder.Value {
			grants = append(grants, Grant{Rule: rule, Kind: runtimes.AllowAlways, Dir: folder.Name})
		}
	}
	return grants, err
}

// SessionGrants lists the standing decisions of every session, the latest session first.
func (s *Store) SessionGrants(ctx context.Context) ([]Grant, error) {
	fields := func(g *Grant) []any { return []any{&g.Rule, &g.Kind, &g.Dir, &g.SessionID, &g.Title} }
	grants, err := query(ctx, s.db, fields, `
		SELECT rule.key, rule.value, s.cwd, s.id, `+shownTitle+`
		FROM sessions s, json_each(s.standing) rule
		WHERE s.standing NOT IN ('{}', 'null') ORDER BY s.updated_at DESC, s.key, rule.key`)
	return grants, during("read the sessions' rules", err)
}

// AddProjectGrant allows a rule in a project's folder. Only the new rule is checked for
// secrets, since an earlier one may hold a variable that has become known since.
func (s *Store) AddProjectGrant(ctx context.Context, dir, rule string) error {
	return changeSaved(ctx, s, projectRules, dir, func(rules *[]string) (*[]string, error) {
		if rules == nil {
			rules = new([]string)
		}
		if !slices.Contains(*rules, rule) {
			*rules = append(*rules, rule)
		}
		return rules, nil
	}, func([]byte) bool { return s.known.Holds(dir) || s.known.Holds(rule) })
}

// RemoveGrant revokes one that was listed.
func (s *Store) RemoveGrant(ctx context.Context, grant Grant) error {
	if grant.SessionID != "" {
		return s.removeSessionGrant(ctx, grant)
	}
	return changeSaved(ctx, s, projectRules, grant.Dir, func(rules *[]string) (*[]string, error) {
		if rules == nil {
			return nil, nil
		}
		rest := slices.DeleteFunc(*rules, func(rule string) bool { return rule == grant.Rule })
		if len(rest) == 0 {
			return nil, nil
		}
		return &rest, nil
	}, func([]byte) bool { return false })
}

func (s *Store) removeSessionGrant(ctx context.Context, grant Grant) error {
	removal, _ := json.Marshal(map[string]any{grant.Rule: nil})
	return s.exec(ctx, "revoke the rule",
		`UPDATE sessions SET standing = json_patch(standing, ?) WHERE id = ?`, string(removal), grant.SessionID)
}
