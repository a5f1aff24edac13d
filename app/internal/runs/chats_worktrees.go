package runs

import (
	"context"

	"github.com/paddock-app/paddock/app/internal/workspace/worktrees"
	"github.com/paddock-app/paddock/runtimes"
)

// A NewWorktree asks that a new chat get a worktree of its own.
type NewWorktree struct {
	// WithChanges copies the folder's uncommitted files into it.
	WithChanges bool `json:"withChanges"`
}

// SendInWorktree starts a new chat in a worktree that is named after its message, and returns its id.
func (c *Chats) SendInWorktree(
	ctx context.Context, settings Settings, wanted NewWorktree, input runtimes.UserInput,
) (string, error) {
	trees := c.launcher.Worktrees()
	spec := c.specFor(settings, true)
	name, err := trees.FreeName(ctx, spec.Options.Dir, input.Text)
	if err != nil {
		return "", err
	}
	spec.Worktree = name
	spec.WorktreeStart = worktrees.Start{Changes: wanted.WithChanges}
	input.ID = ""
	id, err := c.send(ctx, "", spec, input)
	if err != nil {
		c.discardUnused(context.WithoutCancel(ctx), spec.Options.Dir, name)
	}
	return id, err
}

// discardUnused keeps each attempt at a chat that can't start from leaving a worktree.
func (c *Chats) discardUnused(ctx context.Context, dir, name string) {
	trees := c.launcher.Worktrees()
	tree, err := trees.Get(ctx, dir, name)
	if err != nil {
		return
	}
	if sessions, err := trees.Sessions(ctx, tree); err != nil || len(sessions) > 0 {
		return
	}
	if _, err := trees.Remove(ctx, dir, name); err == nil {
		_ = trees.Purge(ctx, dir, name) // It is listed if it stays.
	}
}

// enterWorktree ends with [ErrStopped] if stopped ends first, as during a long set-up.
func (c *Chats) enterWorktree(ctx, stopped context.Context, spec Spec) (Spec, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(stopped, cancel)()
	spec, err := c.launcher.EnterWorktree(ctx, spec, nil)
	if err != nil && stopped.Err() != nil {
		return spec, ErrStopped
	}
	return spec, err
}

// ResolveConflicts asks the latest agent of a worktree to resolve its merge's conflicts, with
// the settings that its chat has. It returns the chat's id.
func (c *Chats) ResolveConflicts(ctx context.Context, dir, name string) (string, error) {
	spec, input, err := c.launcher.PrepareResolution(ctx, dir, name)
	if err != nil {
		return "", err
	}
	snapshot, err := c.Snapshot(ctx, spec.Resume)
	if err != nil {
		return "", err
	}
	return c.Send(ctx, spec.Resume, snapshot.Settings, input)
}
