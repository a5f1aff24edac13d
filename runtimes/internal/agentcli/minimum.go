package agentcli

import (
	"context"
	"fmt"

	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/runtimes"
)

// Outdated returns the failure of a run on this version of the agent, or nil if the
// version is new enough or unknown.
func (a Agent) Outdated(version string) *runtimes.Error {
	if a.Minimum == "" || version == "" || !locate.Newer(a.Minimum, version) {
		return nil
	}
	return &runtimes.Error{
		Code:    runtimes.CodeProcessError,
		Message: fmt.Sprintf("%s %s is too old: Paddock needs %s or later.", a.Name, version, a.Minimum),
		Fix:     "Update it: `" + a.Install + "`.",
	}
}

// BlameVersion returns [Agent.Outdated] for an agent that is too old, and else err. It
// starts the program, so call it only after a failure that an old version would explain.
func (a Agent) BlameVersion(ctx context.Context, setup runtimes.Setup, err error) error {
	if a.Minimum == "" || ctx.Err() != nil {
		return err
	}
	survey, _ := locate.Look(ctx, a.query(setup), setup.Environ)
	for _, install := range survey.Installs {
		if failure := a.Outdated(install.Version); failure != nil && install.Selected {
			return failure
		}
	}
	return err
}
