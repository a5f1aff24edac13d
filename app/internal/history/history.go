// Package history owns every session's record: syncing it from the agents, searching
// and reading it, usage, prices and quotas, handoffs, exports and backups.
package history

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/app/internal/workspace/changes"
	"github.com/paddock-app/paddock/internal/folders"
	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/sources"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store"
)

// History has every session: those that Paddock ran, and the agents' own.
type History struct {
	store    *store.Store
	registry *runtimes.Registry
	// agents are those whose own history is read.
	agents   []transcript.Agent
	projects Projects
	accounts saved.Accounts
	vault    store.Vault
	// transforms read the user's own sources.
	transforms saved.Transforms
	// machines is nil where no other machine is synced.
	machines Machines
	// only, unless it is nil, keeps an import to these sources.
	only []string
	// isWatched is set where somebody sees the sessions while an import goes on.
	isWatched bool
}

// Projects are the user's saved projects.
type Projects interface {
	List(ctx context.Context) ([]saved.Project, error)
	Get(ctx context.Context, name string) (saved.Project, error)
}

// New returns the history that a store keeps.
func New(db *store.Store, registry *runtimes.Registry, projects Projects) History {
	return History{
		store: db, registry: registry, agents: sources.All(), vault: db.Vault(),
		projects: projects, accounts: saved.NewAccounts(db, registry),
	}
}

// Roles lists them all.
var Roles = []runtimes.Role{
	runtimes.RoleUser, runtimes.RoleAssistant, runtimes.RoleReasoning, runtimes.RoleTool, runtimes.RoleSystem,
}

// reader returns nil for a runtime that keeps no history of its own.
func (h History) reader(id string) transcript.Reader {
	for _, agent := range h.agents {
		if agent.ID == id {
			return agent.Reader
		}
	}
	return nil
}

// runtimeID takes a source by its id, or a runtime by any of its names.
func (h History) runtimeID(name string) (string, error) {
	if h.reader(name) != nil {
		return name, nil
	}
	runtime, err := h.registry.Lookup(name)
	if err != nil {
		return "", err
	}
	return runtime.Describe().ID, nil
}

// complete takes a runtime by any of its names, and a project by its name or path.
func (h History) complete(ctx context.Context, filter *store.Filter) (err error) {
	if err := h.completePlace(ctx, filter); err != nil {
		return err
	}
	if filter.Runtime != "" {
		filter.Runtime, err = h.sourceID(ctx, filter.Runtime)
	}
	return err
}

// projectFolder takes "." and a worktree for their whole repository. A bare name stays as it
// is, and so does a path that is no folder of this machine.
func (h History) projectFolder(ctx context.Context, name string) (folder string, isHere bool) {
	if project, err := h.projects.Get(ctx, name); err == nil {
		return project.Dir, true
	}
	path := workspace.ExpandHome(name)
	isPath := path == "." || path == ".." || filepath.Base(path) != path && exists(path)
	if !isPath {
		return name, false
	}
	dir := workspace.Resolve(path)
	root := store.WorkspaceAt(dir).Root
	switch {
	case exists(filepath.Join(dir, ".git")), path == "." && root != dir:
		return root, true
	case path == ".":
		return h.projectAround(ctx, dir), true
	default:
		return dir, true
	}
}

// projectAround is for a folder in no repository. It returns the nearest one, from there
// upwards, that a session has as its root. The home folder is no project.
func (h History) projectAround(ctx context.Context, dir string) string {
	roots, _ := h.store.Roots(ctx) // The caller reads the store next.
	if slices.ContainsFunc(roots, func(root string) bool { return folders.Within(root, []string{dir}) }) {
		return dir
	}
	home, _ := os.UserHomeDir()
	for above := dir; !repo.CoversOnlyItself(above, home); above = filepath.Dir(above) {
		if slices.ContainsFunc(roots, func(root string) bool { return folders.Key(root) == folders.Key(above) }) {
			return above
		}
	}
	return dir
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// List returns sessions, the latest first.
func (h History) List(ctx context.Context, filter store.Filter) ([]Session, error) {
	if err := h.complete(ctx, &filter); err != nil {
		return nil, err
	}
	stored, err := h.store.Sessions(ctx, filter)
	if err != nil {
		return nil, err
	}
	return h.withUsage(ctx, stored)
}

// Continuable lists the sessions that a run can continue in a folder's repository, or else in
// the folder, the latest first. Those of saved agents count only if the filter names the agent.
func (h History) Continuable(ctx context.Context, filter store.Filter, dir string) ([]Session, error) {
	if err := h.complete(ctx, &filter); err != nil {
		return nil, err
	}
	filter.Root = store.WorkspaceAt(workspace.Resolve(dir)).Root
	stored, err := h.store.Continuable(ctx, filter)
	if err != nil {
		return nil, err
	}
	return h.withUsage(ctx, stored)
}

// Count returns how many sessions List has in all.
func (h History) Count(ctx context.Context, filter store.Filter) (int, error) {
	if err := h.complete(ctx, &filter); err != nil {
		return 0, err
	}
	return h.store.Count(ctx, filter)
}

// Roots lists those in which sessions have worked, each in one spelling.
func (h History) Roots(ctx context.Context) ([]string, error) {
	roots, err := h.store.Roots(ctx)
	seen := map[string]bool{}
	return slices.DeleteFunc(roots, func(root string) bool {
		key := folders.Key(root)
		repeated := seen[key]
		seen[key] = true
		return repeated
	}), err
}

// Search finds messages.
func (h History) Search(ctx context.Context, search store.Search) (Hits, error) {
	err := h.complete(ctx, &search.Filter)
	search.Session = h.CanonicalRef(search.Session)
	if search.Role != "" {
		err = errors.Join(err, problem.Invalid(suggest.Check("role", search.Role, Roles)))
	}
	if err != nil {
		return Hits{}, err
	}
	found, err := h.store.Search(ctx, search)
	return Hits{Hits: viewsOf(found.Hits, hitOf), More: found.More, Damaged: found.Damaged}, err
}

// Find returns the session that ref names.
func (h History) Find(ctx context.Context, ref string) (Session, error) {
	stored, err := h.store.Session(ctx, h.CanonicalRef(ref))
	if err != nil {
		return Session{}, err
	}
	sessions, err := h.withUsage(ctx, []store.Session{stored})
	return sessions[0], err
}

// CanonicalRef replaces a runtime's alias in "<runtime>:<native id>".
func (h History) CanonicalRef(ref string) string {
	if alias, nativeID, ok := strings.Cut(ref, ":"); ok {
		if id, err := h.runtimeID(alias); err == nil {
			return id + ":" + nativeID
		}
	}
	return ref
}

// Show returns the session that ref names, with its messages.
func (h History) Show(ctx context.Context, ref string, page store.Page) (Transcript, error) {
	session, err := h.Find(ctx, ref)
	if err != nil {
		return Transcript{}, err
	}
	links, linksErr := h.Links(ctx, session.ID)
	runs, runsErr := h.store.Runs(ctx, session.ID)
	messages, err := h.store.Messages(ctx, session.ID, page)
	t := Transcript{Session: session, Links: links, Runs: viewsOf(runs, runOf), Messages: withTodos(messages)}
	return t, errors.Join(linksErr, runsErr, err)
}

// Links returns what a session went on from, and what went on from it.
func (h History) Links(ctx context.Context, id string) ([]Link, error) {
	links, err := h.store.Links(ctx, id)
	return viewsOf(links, linkOf), err
}

// Rename gives a session a title. An empty one restores the agent's.
func (h History) Rename(ctx context.Context, id, title string) error {
	return h.store.Rename(ctx, id, title)
}

// Star marks a session, or takes the mark away.
func (h History) Star(ctx context.Context, id string, starred bool) error {
	return h.store.Star(ctx, id, starred)
}

// Archive takes a session out of the sidebar, or puts it back.
func (h History) Archive(ctx context.Context, id string, archived bool) error {
	return h.store.Archive(ctx, id, archived)
}

// MarkRead notes that the user has seen the session's runs so far.
func (h History) MarkRead(ctx context.Context, id string) error { return h.store.MarkRead(ctx, id) }

// Delete removes sessions for good, with whatever else Paddock keeps of them.
func (h History) Delete(ctx context.Context, sessions ...Session) error {
	ids, err := idsToRemove(sessions)
	if err != nil {
		return err
	}
	return h.remove(ctx, h.store.Delete, ids)
}

// remove also deletes the snapshots, unless the sessions are still there.
func (h History) remove(ctx context.Context, fromStore func(context.Context, ...string) error, ids []string) error {
	err := fromStore(ctx, ids...)
	if err != nil {
		ids = slices.DeleteFunc(ids, func(id string) bool {
			runs, err := h.store.Runs(context.WithoutCancel(ctx), id)
			return err != nil || len(runs) > 0
		})
	}
	return errors.Join(err, changes.New(h.store).Forget(ctx, ids...))
}

func idsToRemove(sessions []Session) (ids []string, _ error) {
	for _, session := range sessions {
		if session.Status == store.StatusRunning {
			return nil, problem.Invalidf("the session %s is running: stop it first", session.ID)
		}
		ids = append(ids, session.ID)
	}
	return ids, nil
}
