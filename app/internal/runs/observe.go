package runs

import (
	"context"

	"github.com/paddock-app/paddock/app/internal/workspace/changes"
)

// observe has snapshots taken around the runs of a coding agent: a runtime that works in a
// folder, and holds a conversation. Scripts are spared the time.
func (l Launcher) observe(ctx context.Context, plan *Plan) error {
	can, wanted := plan.can, plan.spec.RecordChanges
	if !can.Workspace || !wanted && !can.SessionResume && !can.HistorySeed {
		return nil
	}
	on, limit, err := l.settings.Snapshots(ctx)
	plan.Options.Observer = changes.New(l.store).WithDiskLimit(limit).Observer(on || wanted)
	return err
}
