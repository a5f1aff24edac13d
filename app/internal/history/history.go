// Package history owns every session's record: syncing it from the agents, searching
// and reading it, usage and prices, handoffs, exports and backups.
package history

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// History has every session: those that Paddock ran, and the agents' own.
type History struct {
	store    *store.Store
	registry *runtimes.Registry
	projects Projects
	vault    store.Vault
}

// Projects are the user's saved projects.
type Projects interface {
	List(ctx context.Context) ([]saved.Project, error)
	Get(ctx context.Context, name string) (saved.Project, error)
}

// New returns the history that a store keeps.
func New(db *store.Store, registry *runtimes.Registry, projects Projects) History {
	return History{store: db, registry: registry, projects: projects, vault: db.Vault()}
}

// A Transcript is a session with what happened in it.
type Transcript struct {
	store.Session
	Links    []store.Link    `json:"links"`
	Runs     []store.Run     `json:"runs"`
	Messages []store.Message `json:"messages"`
}

// Roles lists them all, and Groupings what usage can be added up by.
var (
	Roles     = []runtimes.Role{runtimes.RoleUser, runtimes.RoleAssistant, runtimes.RoleReasoning, runtimes.RoleTool, runtimes.RoleSystem}
	Groupings = []store.Grouping{store.ByDay, store.ByModel, store.ByProject, store.ByRuntime, store.BySession}
)

// complete takes a runtime by any of its names, and a project by its name or path.
func (h History) complete(ctx context.Context, filter *store.Filter) error {
	if filter.Runtime != "" {
		runtime, err := h.registry.Lookup(filter.Runtime)
		if err != nil {
			return err
		}
		filter.Runtime = runtime.Describe().ID
	}
	if filter.Project == "" {
		return nil
	}
	if project, err := h.projects.Get(ctx, filter.Project); err == nil {
		filter.Project = project.Dir
	} else if p := workspace.ExpandHome(filter.Project); p == "." || p == ".." || filepath.Base(p) != p && exists(p) {
		filter.Project = workspace.Resolve(p)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// List returns sessions, the latest first.
func (h History) List(ctx context.Context, filter store.Filter) ([]store.Session, error) {
	if err := h.complete(ctx, &filter); err != nil {
		return nil, err
	}
	return h.store.Sessions(ctx, filter)
}

// Count returns how many sessions List has in all.
func (h History) Count(ctx context.Context, filter store.Filter) (int, error) {
	if err := h.complete(ctx, &filter); err != nil {
		return 0, err
	}
	return h.store.Count(ctx, filter)
}

// Folders lists those in which sessions have worked.
func (h History) Folders(ctx context.Context) ([]string, error) { return h.store.Folders(ctx) }

// Search finds messages.
func (h History) Search(ctx context.Context, search store.Search) (store.Hits, error) {
	err := h.complete(ctx, &search.Filter)
	if search.Role != "" {
		err = errors.Join(err, problem.Invalid(suggest.Check("role", search.Role, Roles)))
	}
	if err != nil {
		return store.Hits{}, err
	}
	return h.store.Search(ctx, search)
}

// Usage adds up tokens and cost.
func (h History) Usage(ctx context.Context, query store.UsageQuery) (store.UsageReport, error) {
	if err := errors.Join(h.complete(ctx, &query.Filter), problem.Invalid(suggest.Check("grouping", query.By, Groupings))); err != nil {
		return store.UsageReport{}, err
	}
	return h.store.Usage(ctx, query)
}

// An Overview is the same usage, added up in four ways.
type Overview struct {
	Total   store.Spend      `json:"total"`
	Day     []store.UsageRow `json:"day"`
	Model   []store.UsageRow `json:"model"`
	Project []store.UsageRow `json:"project"`
	Runtime []store.UsageRow `json:"runtime"`
}

// Overview reads the history once.
func (h History) Overview(ctx context.Context, filter store.Filter) (Overview, error) {
	if err := h.complete(ctx, &filter); err != nil {
		return Overview{}, err
	}
	by, err := h.store.UsageBy(ctx, store.UsageQuery{Filter: filter}, store.ByDay, store.ByModel, store.ByProject, store.ByRuntime)
	return Overview{by[store.ByDay].Total, by[store.ByDay].Rows, by[store.ByModel].Rows, by[store.ByProject].Rows, by[store.ByRuntime].Rows}, err
}

// Find returns the session that ref names.
func (h History) Find(ctx context.Context, ref string) (store.Session, error) {
	return h.store.Session(ctx, h.CanonicalRef(ref))
}

// CanonicalRef replaces a runtime's alias in "<runtime>:<native id>".
func (h History) CanonicalRef(ref string) string {
	if alias, nativeID, ok := strings.Cut(ref, ":"); ok {
		if runtime, err := h.registry.Lookup(alias); err == nil {
			return runtime.Describe().ID + ":" + nativeID
		}
	}
	return ref
}

// Show returns the session that ref names, with its messages.
func (h History) Show(ctx context.Context, ref string, page store.Page) (t Transcript, err error) {
	if t.Session, err = h.Find(ctx, ref); err != nil {
		return t, err
	}
	var linksErr, runsErr error
	t.Links, linksErr = h.store.Links(ctx, t.ID)
	t.Runs, runsErr = h.store.Runs(ctx, t.ID)
	t.Messages, err = h.store.Messages(ctx, t.ID, page)
	return t, errors.Join(linksErr, runsErr, err)
}

// Links returns what a session went on from, and what went on from it.
func (h History) Links(ctx context.Context, id string) ([]store.Link, error) {
	return h.store.Links(ctx, id)
}

// Rename gives a session a title. An empty one restores the agent's.
func (h History) Rename(ctx context.Context, id, title string) error {
	return h.store.Rename(ctx, id, title)
}

// Star marks a session, or takes the mark away.
func (h History) Star(ctx context.Context, id string, starred bool) error {
	return h.store.Star(ctx, id, starred)
}

// Delete removes sessions for good, with whatever else Paddock keeps of them.
func (h History) Delete(ctx context.Context, sessions ...store.Session) error {
	return h.remove(ctx, sessions, h.store.Delete)
}

func (h History) remove(ctx context.Context, sessions []store.Session, fromStore func(context.Context, ...string) error) error {
	var ids []string
	for _, session := range sessions {
		if session.Status == store.StatusRunning {
			return problem.Invalidf("the session %s is running: stop it first", session.ID)
		}
		ids = append(ids, session.ID)
	}
	return fromStore(ctx, ids...)
}
