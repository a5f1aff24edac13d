package agentcli

import (
	"fmt"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
)

// RequireTrust refuses a run in an untrusted folder that has files which the agent can't
// be kept from running.
func (a Agent) RequireTrust(request runtimes.Request, project runtimes.Project) error {
	if request.Trusted || len(project.Files) == 0 {
		return nil
	}
	const format = "%s can't be kept from running what %s says: trust this folder first"
	return fmt.Errorf(format, a.Name, strings.Join(project.Files, ", "))
}

// RefuseFlags refuses extra arguments that would overrule the run's permission mode.
func (a Agent) RefuseFlags(setup runtimes.Setup, flags ...string) error {
	for _, flag := range flags {
		if ConfigOf(setup).HasFlag(flag) {
			return fmt.Errorf("with %s, %s would not follow the permission mode: give a mode instead", flag, a.Name)
		}
	}
	return nil
}

// InRepository returns those of the names that exist in dir, or above it in its repository.
func InRepository(dir string, names ...string) (found []string) {
	for _, ancestor := range UpToRoot(dir) {
		found = append(found, Existing(dir, ancestor, names...)...)
	}
	return found
}
