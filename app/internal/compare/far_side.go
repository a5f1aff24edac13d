package compare

import (
	"context"
	"errors"
	"strings"

	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/app/internal/workspace/worktrees"
)

// The methods by which another machine runs one entry of its comparison here.
const (
	checkMethod   = "compare.check"
	startMethod   = "compare.start"
	getMethod     = "compare.get"
	stopMethod    = "compare.stop"
	previewMethod = "compare.preview"
	pickMethod    = "compare.pick"
	putAwayMethod = "compare.putAway"
	restoreMethod = "compare.restore"
)

// onlyEntry names the entry of such a comparison.
const onlyEntry = "1"

// A farCheck says that an entry could start.
type farCheck struct {
	Entry Entry
	// Files is the hash of those that it would start from.
	Files string
}

// FarMethods returns what this machine serves to the comparisons of another.
func (c Comparisons) FarMethods() machines.Methods {
	return machines.Methods{
		checkMethod: c.checkForOther, startMethod: c.startForOther, getMethod: c.Get, stopMethod: c.Stop,
		previewMethod: func(ctx context.Context, id string) (worktrees.Merged, error) {
			return c.PreviewPick(ctx, id, onlyEntry)
		},
		pickMethod: func(ctx context.Context, id string) (Picked, error) { return c.Pick(ctx, id, onlyEntry) },
		putAwayMethod: func(ctx context.Context, id string) (Comparison, error) {
			kept, err := c.Discard(ctx, id)
			if err == nil && len(kept) > 0 {
				err = errors.New(strings.TrimSuffix(kept[0], "."))
			}
			if err != nil {
				return Comparison{}, err
			}
			return c.Get(ctx, id)
		},
		restoreMethod: func(ctx context.Context, id string) (Comparison, error) {
			if err := c.Restore(ctx, id, onlyEntry); err != nil {
				return Comparison{}, err
			}
			return c.Get(ctx, id)
		},
	}
}

func (c Comparisons) prepareForOther(ctx context.Context, r Request) (Plan, error) {
	r.Spec.ExpandHome()
	if dir := r.Spec.Options.Dir; !workspace.IsFolder(dir) {
		return Plan{}, problem.Invalidf("there is no folder %s: choose the one that has the repository there", dir)
	}
	return c.Prepare(ctx, r)
}

func (c Comparisons) checkForOther(ctx context.Context, r Request) (farCheck, error) {
	plan, err := c.prepareForOther(ctx, r)
	if err != nil {
		return farCheck{}, err
	}
	files, err := c.hashOfFiles(ctx, plan.Start)
	_ = c.changes.Snapshots().Release(ctx, snapshotOwner(plan.Comparison.ID)) // Else the disk limit drops it.
	return farCheck{Entry: plan.Comparison.Entries[0], Files: files}, err
}

func (c Comparisons) startForOther(ctx context.Context, r Request) (Comparison, error) {
	plan, err := c.prepareForOther(ctx, r)
	if err != nil {
		return Comparison{}, err
	}
	return plan.Comparison, c.Detach(ctx, plan)
}
