package changes

import (
	"context"
	"slices"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// inherited returns what a new fork has to be told: the undos and reverts that stand in its
// parent. The parent's note may have gone with a turn that the fork leaves out, or not yet at all.
func (c Changes) inherited(ctx context.Context, sessionID string) (untold steps, _ error) {
	links, err := c.store.Links(ctx, sessionID)
	parent := slices.IndexFunc(links, func(link store.Link) bool { return link.Parent && link.Kind == store.Fork })
	if parent < 0 {
		return nil, err
	}
	own, err := c.store.Runs(ctx, sessionID)
	isCompleted := func(run store.Run) bool { return run.Status == runtimes.StatusCompleted }
	if err != nil || slices.ContainsFunc(own, isCompleted) {
		return nil, err
	}
	leftOut, err := c.runsLeftOut(ctx, sessionID, links[parent].SessionID)
	if err != nil {
		return nil, err
	}
	all, err := c.steps(links[parent].SessionID)
	for _, s := range all.standing() {
		concernsFork := len(s.From) == 0 || slices.ContainsFunc(s.From, func(id string) bool { return !leftOut[id] })
		if concernsFork && !s.Aside {
			// It gets a number that no redo of the fork's can have.
			untold = append(untold, step{Label: s.Label, Number: -s.Number, record: s.record})
		}
	}
	return untold, err
}

// runsLeftOut returns the ids of the parent's runs that a fork's conversation lacks.
func (c Changes) runsLeftOut(ctx context.Context, forkID, parentID string) (map[string]bool, error) {
	before, err := c.store.ForkedBefore(ctx, forkID)
	if err != nil {
		return nil, err
	}
	runs, err := c.store.Runs(ctx, parentID)
	leftOut := map[string]bool{}
	for _, run := range runs {
		leftOut[run.ID] = !before.IsZero() && !run.StartedAt.Before(before)
	}
	return leftOut, err
}
