package runs

import (
	"context"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/workspace"
)

// NeedOf names what a run on another machine needs from this one. It may name files, so the
// spec must be the user's own, and never one that a machine has sent.
func (l Launcher) NeedOf(ctx context.Context, spec Spec) saved.Need {
	need := saved.Need{Options: spec.Options}
	for _, target := range []string{spec.Target, spec.OnLimit} {
		if l.IsFile(ctx, target) {
			need.Files = append(need.Files, target)
		} else {
			need.Targets = append(need.Targets, target)
		}
	}
	return need
}

// ExpandHome makes "~" mean this machine's home folder, in a spec that came from another.
func (s *Spec) ExpandHome() {
	s.Options.Dir = workspace.ExpandHome(s.Options.Dir)
	for i, dir := range s.Options.ExtraDirs {
		s.Options.ExtraDirs[i] = workspace.ExpandHome(dir)
	}
}
