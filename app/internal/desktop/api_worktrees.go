package desktop

import (
	"context"
	"errors"

	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/app/internal/workspace/worktrees"
	"github.com/paddock-app/paddock/runtimes"
)

// Checkout is what a chat shows of its folder.
type Checkout struct {
	// Worktree is set if the folder is in one that Paddock made.
	Worktree *worktrees.Worktree `json:"worktree,omitempty"`
	// Repository is set if worktrees can be made of it.
	Repository bool `json:"repository"`
}

// Checkout describes a folder.
func (a *API) Checkout(ctx context.Context, dir string) (Checkout, error) {
	dir = workspace.Resolve(workspace.ExpandHome(dir))
	tree, found := worktrees.At(dir)
	if !found {
		return Checkout{Repository: a.services.Worktrees.Check(ctx, dir) == nil}, nil
	}
	tree, err := a.services.Worktrees.Get(ctx, dir, tree.Name)
	return Checkout{Worktree: &tree, Repository: true}, err
}

// Neighbours returns the other sessions that have a run in the same checkout.
func (a *API) Neighbours(ctx context.Context, p struct {
	Dir       string `json:"dir"`
	SessionID string `json:"sessionId"`
}) ([]string, error) {
	others, err := a.services.Launcher.Neighbours(ctx, workspace.Resolve(workspace.ExpandHome(p.Dir)), p.SessionID)
	ids := []string{}
	for _, run := range others {
		ids = append(ids, run.SessionID)
	}
	return ids, err
}

// SendInWorktree is Send for a new chat that gets a worktree of its own.
func (a *API) SendInWorktree(ctx context.Context, p struct {
	Settings runs.Settings    `json:"settings"`
	Worktree runs.NewWorktree `json:"worktree"`
	runtimes.UserInput
}) (string, error) {
	a.newChatOn.Store(&p.Settings.Machine)
	chats, err := a.chatsOf(ctx, "", p.Settings.Machine)
	if err != nil {
		return "", err
	}
	return unlessStopped(chats.SendInWorktree(ctx, p.Settings, p.Worktree, p.UserInput))
}

// WorktreeRef names a worktree by a folder of its repository.
type WorktreeRef struct {
	Dir  string `json:"dir"`
	Name string `json:"name"`
}

// WorktreeCommit adds the message for a worktree's uncommitted work.
type WorktreeCommit struct {
	WorktreeRef
	Message string `json:"message"`
}

// MergeOutcome has one of its fields.
type MergeOutcome struct {
	Merged   *worktrees.Merged        `json:"merged,omitempty"`
	Conflict *worktrees.ConflictError `json:"conflict,omitempty"`
}

func mergeOutcome(merged worktrees.Merged, err error) (MergeOutcome, error) {
	if conflict, ok := errors.AsType[*worktrees.ConflictError](err); ok {
		return MergeOutcome{Conflict: conflict}, nil
	}
	return MergeOutcome{Merged: &merged}, err
}

// Worktrees lists those of a folder's repository, with the removed ones.
func (a *API) Worktrees(ctx context.Context, dir string) ([]worktrees.Worktree, error) {
	return a.services.Worktrees.List(ctx, workspace.ExpandHome(dir))
}

// WorktreeSession returns the latest session of a worktree, or "".
func (a *API) WorktreeSession(ctx context.Context, tree worktrees.Worktree) (string, error) {
	sessions, err := a.services.Worktrees.Sessions(ctx, tree)
	if len(sessions) == 0 {
		return "", err
	}
	return sessions[0].ID, err
}

// PreviewWorktreeMerge changes nothing.
func (a *API) PreviewWorktreeMerge(ctx context.Context, p WorktreeRef) (MergeOutcome, error) {
	return mergeOutcome(a.services.Worktrees.PreviewMerge(ctx, p.Dir, p.Name))
}

// MergeWorktree brings its work into the checkout that it was made from.
func (a *API) MergeWorktree(ctx context.Context, p WorktreeCommit) (MergeOutcome, error) {
	return mergeOutcome(a.services.Worktrees.Merge(ctx, p.Dir, p.Name, p.Message))
}

// ResolveWorktree asks its agent to resolve the conflicts, and returns that session's id.
func (a *API) ResolveWorktree(ctx context.Context, p struct {
	WorktreeRef
	Machine string `json:"machine,omitempty"`
}) (string, error) {
	chats, err := a.chatsOf(ctx, "", p.Machine)
	if err != nil {
		return "", err
	}
	return unlessStopped(chats.ResolveConflicts(ctx, p.Dir, p.Name))
}

// PreviewPullRequest changes nothing.
func (a *API) PreviewPullRequest(ctx context.Context, p WorktreeRef) (worktrees.PullRequest, error) {
	return a.services.Worktrees.PreviewPullRequest(ctx, p.Dir, p.Name)
}

// OpenPullRequest commits and pushes a worktree's work, and opens a pull request.
func (a *API) OpenPullRequest(ctx context.Context, p WorktreeCommit) (worktrees.PullRequest, error) {
	return a.services.Worktrees.OpenPullRequest(ctx, p.Dir, p.Name, p.Message)
}

// PreviewWorktreeRemoval changes nothing.
func (a *API) PreviewWorktreeRemoval(ctx context.Context, p WorktreeRef) (worktrees.Removal, error) {
	return a.services.Worktrees.PreviewRemoval(ctx, p.Dir, p.Name)
}

// RemoveWorktree can be undone with RestoreWorktree.
func (a *API) RemoveWorktree(ctx context.Context, p WorktreeRef) (worktrees.Removal, error) {
	return a.services.Worktrees.Remove(ctx, p.Dir, p.Name)
}

// RestoreWorktree brings back one that was removed.
func (a *API) RestoreWorktree(ctx context.Context, p WorktreeRef) (worktrees.Worktree, error) {
	return a.services.Worktrees.Restore(ctx, p.Dir, p.Name)
}

// PurgeWorktree deletes for good one that was removed.
func (a *API) PurgeWorktree(ctx context.Context, p WorktreeRef) (None, error) {
	return None{}, a.services.Worktrees.Purge(ctx, p.Dir, p.Name)
}
