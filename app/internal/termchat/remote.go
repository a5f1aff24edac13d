package termchat

import (
	"context"
	"slices"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/app/internal/workspace/review"
	"github.com/paddock-app/paddock/internal/filesearch"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// Remote is the [Library], the [Changes] and the [Files] of another machine.
type Remote struct {
	Machine *machines.Machine
	// Services are this machine's.
	Services *service.Services
}

// FarFace serves a [Remote].
func FarFace(far service.Far) (machines.Methods, func()) {
	s := far.Services
	library := Stored{Services: s}
	takeIn := func(ctx context.Context) error {
		_, err := s.History.Import(ctx, func(store.Progress) {})
		return err
	}
	return machines.Methods{
		"library.sessions": func(ctx context.Context, runtimeID, dir string) ([]history.Session, error) {
			if err := takeIn(ctx); err != nil {
				return nil, err
			}
			return library.Sessions(ctx, runtimeID, workspace.Resolve(workspace.ExpandHome(dir)))
		},
		"library.find": func(ctx context.Context, ref string) (history.Session, error) {
			if err := takeIn(ctx); err != nil {
				return history.Session{}, err
			}
			return library.Find(ctx, ref)
		},
		"library.targets": library.Targets, "library.prompts": library.Prompts,
		"library.markRead": library.MarkRead, "library.quota": library.Quota,
		"changes.turns": s.Reviews.Turns, "changes.patch": s.Reviews.Patch,
		"changes.preview": s.Reviews.Preview, "changes.take": s.Reviews.Take,
		"files.search": new(filesearch.Finder).Search,
	}, func() {}
}

// Targets lists the agents that are ready there, and the saved agents of both machines.
func (r Remote) Targets(ctx context.Context) ([]Target, error) {
	agents, err := r.Services.Agents.List(ctx)
	if err != nil {
		return nil, err
	}
	var runtimeIDs []string
	for _, subject := range r.Services.Doctor.Subjects(ctx) {
		runtimeIDs = append(runtimeIDs, subject.ID)
	}
	ctx, err = r.Machine.Bring(ctx, runtimeIDs...)
	if err != nil {
		return nil, err
	}
	targets, err := machines.Ask[[]Target](ctx, r.Machine, "library.targets")
	for _, agent := range agents {
		targets = slices.DeleteFunc(targets, func(t Target) bool { return t.Name == agent.Name })
		targets = append(targets, savedTarget(agent))
	}
	return targets, err
}

// Sessions is [Stored.Sessions], for a folder as the user typed it.
func (r Remote) Sessions(ctx context.Context, runtimeID, dir string) ([]history.Session, error) {
	return machines.Ask[[]history.Session](ctx, r.Machine, "library.sessions", runtimeID, dir)
}

// Find is [Stored.Find].
func (r Remote) Find(ctx context.Context, ref string) (history.Session, error) {
	return machines.Ask[history.Session](ctx, r.Machine, "library.find", ref)
}

// Prompts is [Stored.Prompts].
func (r Remote) Prompts(ctx context.Context, dir string) ([]string, error) {
	return machines.Ask[[]string](ctx, r.Machine, "library.prompts", dir)
}

// MarkRead is [Stored.MarkRead].
func (r Remote) MarkRead(ctx context.Context, id string) error {
	return r.Machine.Call(ctx, "library.markRead", nil, r.Machine.FarID(id))
}

// Quota is [Stored.Quota].
func (r Remote) Quota(ctx context.Context, runtimeID, account string) (runtimes.Quota, error) {
	return machines.Ask[runtimes.Quota](ctx, r.Machine, "library.quota", runtimeID, account)
}

// Turns is [review.Reviews.Turns].
func (r Remote) Turns(ctx context.Context, sessionID string) (review.Turns, error) {
	return machines.Ask[review.Turns](ctx, r.Machine, "changes.turns", r.Machine.FarID(sessionID))
}

// Patch is [review.Reviews.Patch].
func (r Remote) Patch(ctx context.Context, scope review.Scope) (string, error) {
	scope.SessionID = r.Machine.FarID(scope.SessionID)
	return machines.Ask[string](ctx, r.Machine, "changes.patch", scope)
}

// Preview is [review.Reviews.Preview].
func (r Remote) Preview(ctx context.Context, step review.FileStep) (review.StepPreview, error) {
	step.SessionID = r.Machine.FarID(step.SessionID)
	return machines.Ask[review.StepPreview](ctx, r.Machine, "changes.preview", step)
}

// Take is [review.Reviews.Take].
func (r Remote) Take(ctx context.Context, step review.FileStep) error {
	step.SessionID = r.Machine.FarID(step.SessionID)
	return r.Machine.Call(ctx, "changes.take", nil, step)
}

// Search is [filesearch.Finder.Search].
func (r Remote) Search(ctx context.Context, dir, query string, limit int) ([]string, error) {
	return machines.Ask[[]string](ctx, r.Machine, "files.search", dir, query, limit)
}
