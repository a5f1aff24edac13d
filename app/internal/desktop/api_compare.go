package desktop

import (
	"context"
	"errors"
	"strings"

	"github.com/paddock-app/paddock/app/internal/compare"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/runtimes"
)

const listedComparisons = 50

// StartComparison returns the id of a comparison that outlives the window.
func (a *API) StartComparison(ctx context.Context, p struct {
	Targets []compare.Target `json:"targets"`
	Dir     string           `json:"dir"`
	Prompt  string           `json:"prompt"`
	// ReplayOf is a run's id, which takes the place of the folder and the prompt.
	ReplayOf       string                  `json:"replayOf,omitempty"`
	Check          string                  `json:"check"`
	Retries        int                     `json:"retries"`
	PermissionMode runtimes.PermissionMode `json:"permissionMode,omitempty"`
	// BudgetUSD bounds each entry's cost, unless it is 0.
	BudgetUSD float64 `json:"budgetUsd,omitempty"`
}) (string, error) {
	request := compare.Request{
		Targets: p.Targets, Input: runtimes.UserInput{Text: p.Prompt}, Check: &p.Check, Retries: p.Retries,
		Spec: runs.Spec{
			OnPermission: runs.Ask, Expand: true,
			Options: runtimes.Options{
				Dir: workspace.ExpandHome(p.Dir), PermissionMode: p.PermissionMode, BudgetUSD: p.BudgetUSD,
			},
		},
	}
	if p.ReplayOf != "" {
		past, err := a.services.Launcher.PastRun(ctx, p.ReplayOf, 0)
		if err != nil {
			return "", err
		}
		request.Replay = &past
	} else if p.Dir == "" {
		return "", problem.Invalidf("choose a folder")
	}
	plan, err := a.services.Comparisons.Prepare(ctx, request)
	if err != nil {
		return "", err
	}
	return plan.Comparison.ID, a.services.Comparisons.Detach(ctx, plan)
}

// ReplayedTurn is what a replay's form shows of its run.
type ReplayedTurn struct {
	Dir    string `json:"dir"`
	Prompt string `json:"prompt"`
}

// TurnToReplay takes a run's id.
func (a *API) TurnToReplay(ctx context.Context, runID string) (ReplayedTurn, error) {
	past, err := a.services.Launcher.PastRun(ctx, runID, 0)
	if err != nil {
		return ReplayedTurn{}, err
	}
	dir, err := a.services.Comparisons.FolderOf(ctx, past)
	return ReplayedTurn{Dir: dir, Prompt: past.Input.Text}, err
}

// ProjectCheck returns the check command of a folder's saved project, or "".
func (a *API) ProjectCheck(ctx context.Context, dir string) (string, error) {
	return a.services.Comparisons.ProjectCheck(ctx, dir)
}

// Comparisons lists the latest, of every repository.
func (a *API) Comparisons(ctx context.Context, _ None) ([]compare.Comparison, error) {
	return a.services.Comparisons.List(ctx, "", listedComparisons)
}

// Comparison returns one as it is now.
func (a *API) Comparison(ctx context.Context, id string) (compare.Comparison, error) {
	return a.services.Comparisons.Get(ctx, id)
}

// Scoreboard adds up the comparisons of a folder's repository.
func (a *API) Scoreboard(ctx context.Context, dir string) ([]compare.Score, error) {
	return a.services.Comparisons.Scoreboard(ctx, dir)
}

// StopComparison returns once every entry has ended.
func (a *API) StopComparison(ctx context.Context, id string) (compare.Comparison, error) {
	return a.services.Comparisons.Stop(ctx, id)
}

// An EntryRef names an entry of a comparison.
type EntryRef struct {
	ID    string `json:"id"`
	Entry string `json:"entry"`
}

// PreviewPick returns what PickEntry would merge, or the conflict that it would meet.
func (a *API) PreviewPick(ctx context.Context, p EntryRef) (MergeOutcome, error) {
	return mergeOutcome(a.services.Comparisons.PreviewPick(ctx, p.ID, p.Entry))
}

// PickEntry merges an entry, and puts the worktrees away.
func (a *API) PickEntry(ctx context.Context, p EntryRef) (compare.Picked, error) {
	return a.services.Comparisons.Pick(ctx, p.ID, p.Entry)
}

// RestoreEntry brings an entry's worktree back.
func (a *API) RestoreEntry(ctx context.Context, p EntryRef) (None, error) {
	return None{}, a.services.Comparisons.Restore(ctx, p.ID, p.Entry)
}

// DeleteComparison forgets the results, unless a worktree can't be removed.
func (a *API) DeleteComparison(ctx context.Context, id string) (None, error) {
	kept, err := a.services.Comparisons.Discard(ctx, id)
	if err != nil {
		return None{}, err
	}
	if len(kept) > 0 {
		return None{}, errors.New(strings.Join(kept, "\n"))
	}
	_, err = a.services.Comparisons.Delete(ctx, id)
	return None{}, err
}

// DiscardComparison puts the worktrees away, and returns why any has stayed.
func (a *API) DiscardComparison(ctx context.Context, id string) ([]string, error) {
	return a.services.Comparisons.Discard(ctx, id)
}
