package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"slices"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// Grants lists and revokes what the user has answered with "always".
type Grants struct{ store *store.Store }

// NewGrants returns the grants that a store keeps.
func NewGrants(db *store.Store) Grants { return Grants{store: db} }

// A Grant is one standing rule.
type Grant struct {
	ID    string              `json:"id"`
	Rule  string              `json:"rule"`
	Kind  runtimes.OptionKind `json:"kind"`
	Scope runtimes.Scope      `json:"scope"`
	// Dir is the project's folder, or the session's.
	Dir       string `json:"folder"`
	SessionID string `json:"sessionId,omitempty"`
	Title     string `json:"title,omitempty"`

	stored store.Grant
}

// List returns the projects' rules, and then the sessions'.
func (g Grants) List(ctx context.Context) ([]Grant, error) {
	ofProjects, projectsErr := g.store.ProjectGrants(ctx)
	ofSessions, sessionsErr := g.store.SessionGrants(ctx)
	grants := []Grant{}
	for _, stored := range slices.Concat(ofProjects, ofSessions) {
		owner, scope := stored.Dir, runtimes.ScopeProject
		if stored.SessionID != "" {
			owner, scope = stored.SessionID, runtimes.ScopeSession
		}
		sum := sha256.Sum256([]byte(owner + "\n" + stored.Rule))
		grants = append(grants, Grant{
			ID: hex.EncodeToString(sum[:4]), Rule: stored.Rule, Kind: stored.Kind, Scope: scope,
			Dir: stored.Dir, SessionID: stored.SessionID, Title: stored.Title, stored: stored,
		})
	}
	return grants, errors.Join(projectsErr, sessionsErr)
}

// Remove revokes the grant with this id, or every grant of this rule. It returns what it revoked.
func (g Grants) Remove(ctx context.Context, idOrRule string) ([]Grant, error) {
	grants, err := g.List(ctx)
	if err != nil {
		return nil, err
	}
	grants = slices.DeleteFunc(grants, func(grant Grant) bool { return grant.ID != idOrRule && grant.Rule != idOrRule })
	if len(grants) == 0 {
		return nil, problem.Invalidf(`no grant has the id or the rule %q: see "paddock grants list"`, idOrRule)
	}
	for _, grant := range grants {
		if err := g.store.RemoveGrant(ctx, grant.stored); err != nil {
			return nil, err
		}
	}
	return grants, nil
}

// In gives a session the rules of the project that its folder is in. They reach as
// far as trust does.
func (g Grants) In(dir string) runtimes.ProjectRules { return projectRules{store: g.store, dir: dir} }

type projectRules struct {
	store *store.Store
	dir   string
}

func (p projectRules) Rules(ctx context.Context) ([]string, error) {
	grants, err := p.store.ProjectGrants(ctx)
	home, _ := os.UserHomeDir()
	var rules []string
	for _, grant := range grants {
		if repo.Covers(grant.Dir, p.dir, home) {
			rules = append(rules, grant.Rule)
		}
	}
	return rules, err
}

// Grant keeps a rule for the folder's repository, unless that is the whole home folder.
func (p projectRules) Grant(ctx context.Context, rule string) error {
	home, _ := os.UserHomeDir()
	folder := store.WorkspaceAt(p.dir).Root
	if !repo.Covers(folder, p.dir, home) {
		folder = p.dir
	}
	return p.store.AddProjectGrant(ctx, folder, rule)
}
