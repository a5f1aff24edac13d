package desktop

import (
	"context"
	"errors"

	"github.com/paddock-app/paddock/app/internal/workspace/review"
)

// ChangedTurns returns the size of each turn's changes to files.
func (a *API) ChangedTurns(ctx context.Context, sessionID string) (review.Turns, error) {
	return a.services.Reviews.Turns(ctx, sessionID)
}

// ChangedFiles lists what a session or a turn has changed.
func (a *API) ChangedFiles(ctx context.Context, scope review.Scope) (review.ChangedFiles, error) {
	return a.services.Reviews.Files(ctx, scope)
}

// FileDiff returns the change of one of those files.
func (a *API) FileDiff(ctx context.Context, p struct {
	Scope   review.Scope `json:"scope"`
	Version string       `json:"version"`
}) (review.FileDiff, error) {
	return a.services.Reviews.File(ctx, p.Scope, p.Version)
}

// Revert takes back that change, or one of its hunks.
func (a *API) Revert(ctx context.Context, p struct {
	Scope   review.Scope `json:"scope"`
	Version string       `json:"version"`
	Hunk    *int         `json:"hunk,omitempty"`
}) (None, error) {
	return None{}, a.services.Reviews.Revert(ctx, p.Scope, p.Version, p.Hunk)
}

// PreviewStep says what an undo or a redo would do.
func (a *API) PreviewStep(ctx context.Context, step review.FileStep) (review.StepPreview, error) {
	return a.services.Reviews.Preview(ctx, step)
}

// TakeStep does it.
func (a *API) TakeStep(ctx context.Context, step review.FileStep) (None, error) {
	return None{}, a.services.Reviews.Take(ctx, step)
}

// CommentsMessage returns comments on lines as a message for Send.
func (a *API) CommentsMessage(_ context.Context, comments []review.LineComment) (string, error) {
	return review.Message(comments)
}

// PlanCommit says which of the changed files can be committed, and what that would run.
func (a *API) PlanCommit(ctx context.Context, scope review.Scope) (review.CommitPlan, error) {
	return a.services.Reviews.PlanCommit(ctx, scope)
}

// Commit commits some of them.
func (a *API) Commit(ctx context.Context, request review.CommitRequest) (review.Commit, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	a.committing.Store(&cancel)
	return a.services.Reviews.Commit(ctx, request)
}

// StopCommit ends the latest Commit on the machine of a session, since its hooks may never end.
func (a *API) StopCommit(_ context.Context, _ string) (None, error) {
	if cancel := a.committing.Load(); cancel != nil {
		(*cancel)(errors.New("you stopped it"))
	}
	return None{}, nil
}
