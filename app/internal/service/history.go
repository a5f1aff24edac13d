package service

import (
	"context"
	"path/filepath"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// History reads stored sessions.
type History struct {
	store    *store.Store
	registry *runtimes.Registry
	projects Projects
}

// A Transcript is a session with what happened in it.
type Transcript struct {
	store.Session
	Runs     []store.Run     `json:"runs"`
	Messages []store.Message `json:"messages"`
}

// List takes a runtime by any of its names, and a project by its name or path.
func (h History) List(ctx context.Context, filter store.Filter) ([]store.Session, error) {
	if filter.Runtime != "" {
		runtime, err := h.registry.Lookup(filter.Runtime)
		if err != nil {
			return nil, err
		}
		filter.Runtime = runtime.Describe().ID
	}
	if project, err := h.projects.Get(ctx, filter.Project); err == nil {
		filter.Project = project.Dir
	} else if p := filter.Project; p == "." || p == ".." || p != "" && filepath.Base(p) != p {
		filter.Project = resolve(p)
	}
	return h.store.Sessions(ctx, filter)
}

// Show returns the session that ref names.
func (h History) Show(ctx context.Context, ref string, page store.Page) (t Transcript, err error) {
	if t.Session, err = h.store.Session(ctx, ref); err != nil {
		return t, err
	}
	if t.Runs, err = h.store.Runs(ctx, t.ID); err != nil {
		return t, err
	}
	t.Messages, err = h.store.Messages(ctx, t.ID, page)
	return t, err
}
